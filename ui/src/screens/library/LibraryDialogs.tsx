// The library's dialogs that can open over any screen.

import { useEditing } from "../editing/actions";
import { EditorDialog } from "../editing/EditorDialog";
import { NewDialog } from "../editing/NewDialog";
import { LinkDialog, useLinking } from "../organise/LinkDialog";
import { TagDialog, useTagging } from "../organise/TagDialog";
import { useSources } from "../sources/actions";
import { AdoptionDialog } from "../sources/AdoptionDialog";
import { UpdatesDialog } from "../sources/UpdatesDialog";
import "../editing/editing.css";

export function LibraryDialogs() {
  const editing = useEditing().open;
  const sources = useSources().open;
  const tagging = useTagging().capabilities;
  const linking = useLinking().skills;
  return (
    <>
      {editing?.name === "new" && <NewDialog from={editing.from} />}
      {editing?.name === "edit" && (
        <EditorDialog path={editing.path} title={editing.title} file={editing.file} />
      )}
      {sources?.name === "updates" && <UpdatesDialog updates={sources.updates} />}
      {sources?.name === "adoption" && <AdoptionDialog />}
      {linking && <LinkDialog skills={linking} />}
      {tagging && <TagDialog capabilities={tagging} />}
    </>
  );
}

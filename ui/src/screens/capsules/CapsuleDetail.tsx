// One capsule: its text as a reader sees it, a box to add to it, and its revisions.

import { ArchiveRestore, Layers, Copy, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { type CapsuleSummary, type CapsuleView, rpc, useAction, useCommand } from "../../api";
import {
  Badge,
  Button,
  Callout,
  count,
  CopyButton,
  DetailHeader,
  Facts,
  IconButton,
  Loaded,
  Markdown,
  Menu,
  notify,
  Page,
  Select,
  Tabs,
  TextArea,
  Time,
} from "../../components";
import { copyText, purge, remove, restore } from "./actions";
import { edit, setAddition, useDrafts } from "./drafts";
import { History } from "./History";
import { compose, narrow, openRun, sentence, titleOf, useCapsuleView } from "./view";

export function CapsuleDetail({ id }: { id: string }) {
  const view = useCommand("capsule_view", { id }, ["capsules"]);
  const tab = useCapsuleView((state) => state.tab);
  return (
    <Loaded query={view}>
      {(data) => (
        <>
          <Header capsule={data.capsule} />
          <Tabs
            label="Capsule"
            value={tab}
            onChange={(next) => useCapsuleView.setState({ tab: next })}
            tabs={[
              { id: "read", label: "Text", content: <Reading {...data} /> },
              {
                id: "history",
                label: "History",
                count: data.capsule.revision,
                content: <History capsule={data.capsule} />,
              },
              { id: "details", label: "Details", content: <Details capsule={data.capsule} /> },
            ]}
          />
        </>
      )}
    </Loaded>
  );
}

function Header({ capsule }: { capsule: CapsuleSummary }) {
  const { workspace, name, tags, run_id: run, deleted_at } = capsule;
  const forChat = () => copyText(`# ${titleOf(capsule)}\n\n${capsule.capsule_text}`);
  const actions =
    deleted_at === undefined ? (
      <>
        <IconButton label="Copy for a chat" icon={Copy} onClick={forChat} />
        <Button icon={Pencil} onClick={() => edit(capsule)}>
          Edit
        </Button>
        <Menu
          label="More for this capsule"
          groups={[
            [{ label: "Compose with others…", icon: Layers, run: () => compose([capsule]) }],
            [{ label: "Move to the trash", icon: Trash2, run: () => remove(capsule) }],
          ]}
        />
      </>
    ) : (
      <>
        <IconButton label="Erase for good" icon={Trash2} onClick={() => purge(capsule)} />
        <Button icon={ArchiveRestore} onClick={() => restore(capsule)}>
          Restore
        </Button>
      </>
    );
  const badges = deleted_at !== undefined && <Badge icon={Trash2}>Deleted</Badge>;
  return (
    <DetailHeader title={titleOf(capsule)} badges={badges} actions={actions}>
      <div className="row wrap capsule-facts">
        <span>{name ? `${workspace} / ${name}` : workspace}</span>
        <span className="faint">
          · <Time at={capsule.updated_at * 1000} />
        </span>
        {run && (
          <button type="button" className="capsule-chip" onClick={() => openRun(run)}>
            Run {[run, capsule.phase, capsule.role].filter(Boolean).join(" · ")}
          </button>
        )}
        {[...new Set(tags)].map((tag) => (
          <button key={tag} type="button" className="capsule-chip" onClick={() => narrow({ tag })}>
            #{tag}
          </button>
        ))}
      </div>
    </DetailHeader>
  );
}

function Reading({ capsule, html, sections, missing_sections: missing }: CapsuleView) {
  return (
    <>
      <Page>
        {missing.length > 0 && (
          <Callout title={`${count(missing.length, "section")} missing`}>{missing.join(", ")}</Callout>
        )}
        <div className="capsule-text">
          <Markdown html={html} />
        </div>
      </Page>
      {capsule.deleted_at === undefined && sections.length > 0 && (
        <Append id={capsule.id} sections={[...new Set(sections)]} />
      )}
    </>
  );
}

function Append({ id, sections }: { id: string; sections: string[] }) {
  const content = useDrafts((drafts) => drafts.additions[id]) ?? "";
  const [chosen, setChosen] = useState<string>();
  const section = sections.find((name) => name === chosen) ?? sections[1] ?? sections[0] ?? "";
  const append = useAction("capsule_append", { inline: true });

  function submit() {
    if (append.isPending || !content.trim()) return;
    append.mutateAsync({ id, section, content }).then(
      ({ revision }) => {
        setAddition(id, "");
        const undo = () =>
          rpc("capsule_restore", { id, revision: revision - 1, expected_revision: revision });
        notify(`Added to ${section}`, { undo });
      },
      () => {},
    );
  }

  return (
    <div className="capsule-bar capsule-append">
      <Select aria-label="Section" value={section} onChange={(event) => setChosen(event.target.value)}>
        {sections.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
      <TextArea
        aria-label="Text to append"
        placeholder="Add to this section"
        rows={Math.min(content.split("\n").length, 6)}
        value={content}
        readOnly={append.isPending}
        onChange={(event) => setAddition(id, event.target.value)}
        onKeyDown={(event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit()}
      />
      <Button disabled={!content.trim()} busy={append.isPending} onClick={submit}>
        Append
      </Button>
      {append.error && (
        <p className="bad small" role="alert">
          {sentence(append.error.message)}
        </p>
      )}
    </div>
  );
}

function Details({ capsule }: { capsule: CapsuleSummary }) {
  const { id, capsule_chars, tokens_estimate, deleted_at } = capsule;
  return (
    <Page>
      <Facts
        facts={{
          Id: (
            <span className="row">
              <code>{id}</code>
              <CopyButton text={id} label="Copy the id" />
            </span>
          ),
          Workspace: capsule.workspace,
          Name: capsule.name,
          Source: capsule.source,
          Run: capsule.run_id,
          Phase: capsule.phase,
          Role: capsule.role,
          Size: `${count(capsule_chars, "character")}, about ${count(tokens_estimate, "token")}`,
          Created: <Time full at={capsule.created_at * 1000} />,
          Changed: <Time full at={capsule.updated_at * 1000} />,
          Deleted: deleted_at !== undefined && <Time full at={deleted_at * 1000} />,
        }}
      />
    </Page>
  );
}

// The Import dialog: browse, type where it is, or take an example.

import { Download, File, Folder } from "lucide-react";
import { useState } from "react";
import { chooseFiles, chooseFolder, useCommand } from "../../api";
import { Button, Dialog, EmptyState, Input } from "../../components";
import { closeImport, importExamples, importSources } from "./flow";

const browseFiles = async () => importSources(await chooseFiles("Choose files to import"));

async function browseFolder() {
  const folder = await chooseFolder("Choose a folder to import");
  if (folder) importSources([folder]);
}

export function Chooser() {
  const [source, setSource] = useState("");
  const installed = useCommand("list", {}, ["library"]).data;
  const examples = useCommand("examples", {}, []).data?.filter(
    ({ name }) => !installed?.some((capability) => capability.name === name),
  );
  const browse = (
    <>
      <Button icon={File} data-autofocus onClick={browseFiles}>
        Choose files…
      </Button>
      <Button icon={Folder} onClick={browseFolder}>
        Choose a folder…
      </Button>
    </>
  );
  return (
    <Dialog title="Import capabilities" onClose={closeImport}>
      <div className="drop-zone">
        <EmptyState icon={Download} tone="accent" title="Drop them anywhere on this window" action={browse}>
          A Markdown or Lua file, a folder, a zip or a .skill archive.
        </EmptyState>
      </div>
      <form
        className="row"
        onSubmit={(event) => {
          event.preventDefault();
          importSources([source.trim()]);
        }}
      >
        <Input
          aria-label="Source"
          placeholder="Or paste a git URL, owner/repo or a path"
          value={source}
          onChange={(event) => setSource(event.target.value)}
        />
        <Button type="submit" disabled={!source.trim()}>
          Import
        </Button>
      </form>
      <p className="faint small">
        A link to a folder in a repository works too. Add #name for a branch or tag.
      </p>
      {examples?.length ? (
        <div className="row wrap small">
          <span className="faint">Examples</span>
          {examples.map(({ name, description }) => (
            <Button
              key={name}
              variant="ghost"
              title={description}
              aria-label={`Import ${name}`}
              onClick={() => importExamples([name])}
            >
              {name}
            </Button>
          ))}
        </div>
      ) : null}
    </Dialog>
  );
}

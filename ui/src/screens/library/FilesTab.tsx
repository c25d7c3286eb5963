// A capability's files, and the selected one's text.

import { File, FileQuestionMark, FileTerminal, Pencil } from "lucide-react";
import { useMemo, useState } from "react";
import { type Detail, type FileInfo, useCommand } from "../../api";
import {
  Button,
  bytes,
  CodeBlock,
  EmptyState,
  extensionOf,
  IconButton,
  Loaded,
  VirtualList,
} from "../../components";
import { openEditor } from "../editing/actions";

const pathOf = (file: FileInfo) => file.path;
const depthOf = (file: FileInfo) => Number(file.path.includes("/"));

type FilesProps = { capability: Detail; file: string | undefined; onSelect: (path: string) => void };

export function FilesTab({ capability, file, onSelect }: FilesProps) {
  const files = useMemo(
    () => capability.files.toSorted((a, b) => depthOf(a) - depthOf(b)),
    [capability.files],
  );
  const selected = file ?? (files.find(({ path }) => /^(skill|cap)\.md$/i.test(path)) ?? files[0])?.path;
  const size = files.find(({ path }) => path === selected)?.size;
  return (
    <div className="files">
      <div className="files-list">
        <VirtualList
          label="Files"
          items={files}
          keyOf={pathOf}
          selected={selected}
          onSelect={onSelect}
          rowHeight={30}
        >
          {({ path, executable }) => (
            <>
              {executable ? <FileTerminal aria-label="Executable" /> : <File />}
              <span className="grow truncate" title={path}>
                {path.slice(path.lastIndexOf("/") + 1)}{" "}
                <span className="faint">{path.slice(0, path.lastIndexOf("/") + 1)}</span>
              </span>
            </>
          )}
        </VirtualList>
      </div>
      <div className="pane">
        <div className="row files-heading">
          <code className="grow truncate">{selected}</code>
          <span className="faint small">{size !== undefined && bytes(size)}</span>
          {capability.origin !== "official" && selected && (
            <IconButton
              label={`Edit ${selected}`}
              icon={Pencil}
              onClick={() => openEditor(capability, selected)}
            />
          )}
        </div>
        <div className="page files-viewer" key={selected}>
          <FilePage name={capability.path} file={selected} offset={0} />
        </div>
      </div>
    </div>
  );
}

const PAGE_BYTES = 200_000;

function FilePage({ name, file, offset }: { name: string; file: string | undefined; offset: number }) {
  const content = useCommand("read_file", { name, file, offset, max_bytes: PAGE_BYTES }, ["library"]);
  const [showsMore, setShowsMore] = useState(false);
  return (
    <Loaded query={content}>
      {({ file: path, size, text, next_offset }) =>
        text === null ? (
          <EmptyState icon={FileQuestionMark} title="Not a text file">
            {path} has {bytes(size)}.
          </EmptyState>
        ) : (
          <>
            <CodeBlock code={text} language={extensionOf(path)} numbered={size <= PAGE_BYTES} />
            {next_offset !== null &&
              (showsMore ? (
                <FilePage name={name} file={file} offset={next_offset} />
              ) : (
                <Button onClick={() => setShowsMore(true)}>
                  Show more ({bytes(size - next_offset)} left)
                </Button>
              ))}
          </>
        )
      }
    </Loaded>
  );
}

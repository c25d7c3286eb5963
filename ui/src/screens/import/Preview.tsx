// What an import would bring, before it does.

import type { Imported } from "../../api";
import { bytes, Callout, CodeBlock, count, DiffView, Facts } from "../../components";
import { FileFacts } from "../editing/FileFacts";

export function Preview({ one }: { one: Imported }) {
  if (!one.preview) return null;
  const { files, tools, patterns, requires, npm, hosts, lua, facts, diff } = one.preview;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const code = (names: string[]) => names.length > 0 && <code>{names.join(", ")}</code>;
  return (
    <>
      {one.warnings.map((warning, index) => (
        <Callout key={index} tone="warn" title={warning} />
      ))}
      <Facts
        facts={{
          From: <code>{one.source}</code>,
          Files: `${count(files.length, "file")}, ${bytes(size)}`,
          Tools: code(tools.map((tool) => tool.name)),
          Command: code(lua?.command ? [lua.command] : []),
          Hooks: code([...new Set(lua?.hooks.map((hook) => hook.stage))]),
          "Safety patterns": code(patterns.map((each) => each.pattern)),
          Requires: code(requires),
          "npm packages": code(npm),
          "Asks for hosts": code(hosts),
        }}
      />
      <FileFacts facts={facts} />
      {diff ? <DiffView files={diff} /> : <CodeBlock code={files.map((file) => file.path).join("\n")} />}
    </>
  );
}

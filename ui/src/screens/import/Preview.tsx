// What an import would bring, before it does.

import { type Imported, useCommand } from "../../api";
import { bytes, Callout, CodeBlock, count, DiffView, Facts } from "../../components";
import { usesOf } from "../access/grants";

export function Preview({ one }: { one: Imported }) {
  if (!one.preview) return null;
  const { files, tools, patterns, requires, npm, hosts, lua, diff } = one.preview;
  const size = files.reduce((sum, file) => sum + file.size, 0);
  const code = (names: string[]) => names.length > 0 && <code>{names.join(", ")}</code>;
  return (
    <>
      {one.warnings.map((warning, index) => (
        <Callout key={index} tone="warn" title={warning} />
      ))}
      {one.replaces && <KeptAccess path={one.path} />}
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
      {diff ? <DiffView files={diff} /> : <CodeBlock code={files.map((file) => file.path).join("\n")} />}
    </>
  );
}

function KeptAccess({ path }: { path: string }) {
  const access = useCommand("access", { name: path }, ["access"]).data;
  const uses = access && usesOf(access);
  return (
    uses && (
      <Callout tone="warn" title="The new code keeps what you allowed the old">
        It can {uses}.
      </Callout>
    )
  );
}

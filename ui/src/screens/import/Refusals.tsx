// Why something was not imported: the file, the cause and the fix.

import type { Refused } from "../../api";
import { CodeBlock } from "../../components";

export function Refusals({ refused }: { refused: Refused[] }) {
  return refused.map(({ name, cause }, index) => (
    <div key={index} className="field" role="alert">
      <strong className="truncate">{name}</strong>
      <CodeBlock code={cause} />
    </div>
  ));
}

// What a proposal changes in meaning, with whatever widens its reach first.

import type { ChangeNote } from "../../api";
import { Badge, Section, spelledOut } from "../../components";

/** These widen a capability's reach by being there; a pattern does so by going. */
const reaching = ["Host", "Activation", "Trigger", "Hook", "Permission"];

function needsCare({ subject, before, after }: ChangeNote): boolean {
  if (subject === "Sandbox") return after === "none" || before === "strict";
  return subject === "Pattern" ? before !== null : reaching.includes(subject) && after !== null;
}

export function ChangeNotes({ changes }: { changes: ChangeNote[] }) {
  const notes = changes.flatMap((change) => (change.subject === "Schema" ? byArgument(change) : change));
  if (notes.length === 0) return null;
  const careFirst = notes.toSorted((a, b) => Number(needsCare(b)) - Number(needsCare(a)));
  return (
    <Section title="What changes">
      <div className="card review-changes">
        {careFirst.map((change, index) => (
          <Note key={index} change={change} />
        ))}
      </div>
    </Section>
  );
}

function Note({ change }: { change: ChangeNote }) {
  const { subject, name, before, after } = change;
  const verb = before === null ? "Added" : after === null ? "Removed" : "Changed";
  const value = (text: string) =>
    subject === "Sandbox" && text === "none"
      ? "none: it asks to run unconfined"
      : spelledOut(subject === "Script" ? text.replace(/repl$/, "JavaScript") : text);
  return (
    <div className="review-change">
      <span>
        <Badge tone={needsCare(change) ? "warn" : "neutral"}>{verb}</Badge>
      </span>
      <span className="faint">{subject}</span>
      <code>{spelledOut(name)}</code>
      <div className="soft small">
        {before !== null && <del>{value(before)}</del>}
        {after !== null && value(after)}
      </div>
    </div>
  );
}

const keywords = (schema: unknown) =>
  Object.entries(schema ?? {}).map(
    ([key, value]) => `${key}: ${typeof value === "string" ? value : JSON.stringify(value)}`,
  );

/** A schema in words: each argument under its name, and under "" whatever else it says. */
function parts(json: string | null): Map<string, string> {
  const { type: _, properties, required, ...rest } = JSON.parse(json ?? "{}") as Record<string, unknown>;
  const described = Object.entries(properties ?? {}).map(([name, schema]): [string, string] => {
    const isRequired = Array.isArray(required) && required.includes(name);
    return [`(${name})`, [isRequired ? "required" : "optional", ...keywords(schema)].join(", ")];
  });
  return new Map(keywords(rest).length > 0 ? [...described, ["", keywords(rest).join(", ")]] : described);
}

function byArgument({ name, before, after }: ChangeNote): ChangeNote[] {
  const [old, now] = [parts(before), parts(after)];
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((part) => old.get(part) !== now.get(part))
    .map((part) => ({
      subject: part ? "Argument" : "Schema",
      name: name + part,
      before: old.get(part) ?? null,
      after: now.get(part) ?? null,
    }));
}

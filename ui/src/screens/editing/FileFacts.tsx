// What is in a capability's files: facts with their file and line, and no verdict.

import { Binary, EyeOff, FileTerminal, Globe, type LucideIcon, Minus, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { type FactList, type FileFacts as Found, useCommand } from "../../api";
import { Badge, Card, CardRow, Loaded, Page, Section, spelledOut } from "../../components";
import "./editing.css";

type Heading = { key: keyof Found; title: string; icon: LucideIcon; badge?: string };

const headings: Heading[] = [
  { key: "downloads", title: "Lines that run a download", icon: SquareTerminal, badge: "Runs a download" },
  { key: "invisible", title: "Invisible characters", icon: EyeOff, badge: "Invisible text" },
  { key: "scripts", title: "Scripts", icon: FileTerminal },
  { key: "binaries", title: "Binary files", icon: Binary },
  { key: "hosts", title: "Hosts mentioned", icon: Globe },
];

const SHOWN_AT_FIRST = 5;

/** Points out, in a list, what a person should see before it comes in. */
export function FactBadge({ facts }: { facts: Found | undefined }) {
  const heading = headings.find(({ key, badge }) => badge && facts?.[key].total);
  return heading && <Badge tone="warn">{heading.badge}</Badge>;
}

type OpenFile = { onOpenFile?: (path: string) => void };

export function FactsTab({ name, onOpenFile }: { name: string } & OpenFile) {
  const facts = useCommand("facts", { name }, ["library"]);
  return (
    <Loaded query={facts}>
      {(found) => (
        <Page>
          <Section
            title="What is in its files"
            hint="Read from the text, so code that disguises itself is not caught."
          >
            <FileFacts facts={found} onOpenFile={onOpenFile} />
          </Section>
        </Page>
      )}
    </Loaded>
  );
}

export function FileFacts({ facts, onOpenFile }: { facts: Found } & OpenFile) {
  const present = headings.filter(({ key }) => facts[key].total > 0);
  const absent = headings.filter(({ key }) => facts[key].total === 0).map(({ title }) => title.toLowerCase());
  return (
    <Card>
      {present.map((heading) => (
        <Group key={heading.key} heading={heading} list={facts[heading.key]} onOpenFile={onOpenFile} />
      ))}
      {absent.length > 0 && (
        <CardRow icon={Minus} title={<span className="plain soft">No {either.format(absent)}</span>} />
      )}
    </Card>
  );
}

const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

function Group({ heading, list, onOpenFile }: { heading: Heading; list: FactList } & OpenFile) {
  const [isWhole, setIsWhole] = useState(false);
  const shown = isWhole ? list.shown : list.shown.slice(0, SHOWN_AT_FIRST);
  const title = (
    <span className="row">
      {heading.title} <Badge tone={heading.badge ? "warn" : "neutral"}>{list.total.toLocaleString()}</Badge>
    </span>
  );
  const lines = (
    <>
      <ul className="fact-lines">
        {shown.map(({ file, line, text }, index) => {
          const place = spelledOut(line === null ? file : `${file}:${line}`);
          return (
            <li key={index}>
              {onOpenFile ? (
                <button type="button" className="mono disclose" onClick={() => onOpenFile(file)}>
                  {place}
                </button>
              ) : (
                <span className="mono faint">{place}</span>
              )}
              <span>{spelledOut(text)}</span>
            </li>
          );
        })}
      </ul>
      {shown.length < list.shown.length ? (
        <button type="button" className="disclose" onClick={() => setIsWhole(true)}>
          Show {list.shown.length - shown.length} more
        </button>
      ) : (
        list.total > shown.length && `And ${(list.total - shown.length).toLocaleString()} more.`
      )}
    </>
  );
  return (
    <div className="fact-group">
      <CardRow icon={heading.icon} title={title} hint={lines} />
    </div>
  );
}

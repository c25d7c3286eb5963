// Offers what other tools on this machine hold: watch it in place, copy it in, or leave it.

import { CircleCheck, FolderPlus, ScanSearch } from "lucide-react";
import { useState } from "react";
import { type Adopted, type Discovered, rpc, useCommand } from "../../api";
import {
  Button,
  Card,
  CardRow,
  count,
  Dialog,
  EmptyState,
  Loaded,
  notifyFailure,
  Segmented,
  withProgress,
} from "../../components";
import { Refusals } from "../import/Refusals";
import { kinds } from "../library/looks";
import { closeSources, watchFolder } from "./actions";
import "./sources.css";

const choices = [
  { value: "watch", label: "Watch" },
  { value: "copy", label: "Copy" },
  { value: "skip", label: "Skip" },
] as const;

type Choice = (typeof choices)[number]["value"];

const NAMES_SHOWN = 8;

export function AdoptionDialog() {
  // Without a topic, the list holds still while its folders come in.
  const found = useCommand("discover", {}, []);
  const [chosen, setChosen] = useState<Record<string, Choice>>({});
  const [results, setResults] = useState<Adopted[]>();
  const [isBusy, setIsBusy] = useState(false);
  const wanted = found.data?.filter(({ path }) => chosen[path] !== "skip") ?? [];
  if (results) return <Results results={results} />;

  async function adopt() {
    const done: Adopted[] = [];
    setIsBusy(true);
    await withProgress("Bringing them in", async (options) => {
      for (const { path } of wanted) {
        if (options.signal.aborted) break;
        await rpc("adopt", { path, copy: chosen[path] === "copy" }, options).then(
          (one) => done.push(one),
          notifyFailure,
        );
      }
    });
    setIsBusy(false);
    if (done.length > 0) setResults(done);
  }
  const footer = (
    <>
      <Button onClick={closeSources}>Not now</Button>
      <Button variant="primary" busy={isBusy} disabled={wanted.length === 0} onClick={adopt}>
        Bring them in
      </Button>
    </>
  );
  const isEmpty = found.data?.length === 0;
  return (
    <Dialog
      title="Bring in what you already have"
      description={
        !isEmpty &&
        "Watch keeps a folder where it is and follows its changes. Copy gives Capdeck its own. Neither changes the originals."
      }
      footer={!isEmpty && footer}
      onClose={closeSources}
    >
      <Loaded query={found}>
        {(all) =>
          isEmpty ? (
            <NothingFound />
          ) : (
            <Card>
              {all.map((one) => (
                <Offer
                  key={one.path}
                  one={one}
                  choice={chosen[one.path] ?? "watch"}
                  onChange={(choice) => setChosen({ ...chosen, [one.path]: choice })}
                />
              ))}
            </Card>
          )
        }
      </Loaded>
    </Dialog>
  );
}

type OfferProps = { one: Discovered; choice: Choice; onChange: (choice: Choice) => void };

function Offer({ one: { owner, kind, names, path, shown }, choice, onChange }: OfferProps) {
  const noun = kind === "lua" ? "plugin" : kind;
  const hint = (
    <>
      <div className="truncate mono" title={path}>
        {shown}
      </div>
      <div className="truncate faint">{names.slice(0, NAMES_SHOWN).join(", ")}</div>
    </>
  );
  return (
    <div className="adoption-offer">
      <CardRow icon={kinds[kind].icon} title={`${owner}: ${count(names.length, noun)}`} hint={hint}>
        <Segmented label={`What to do with ${shown}`} value={choice} options={choices} onChange={onChange} />
      </CardRow>
    </div>
  );
}

function NothingFound() {
  const action = (
    <Button
      icon={FolderPlus}
      onClick={() => {
        closeSources();
        void watchFolder();
      }}
    >
      Watch another folder…
    </Button>
  );
  return (
    <EmptyState icon={ScanSearch} title="Nothing new" action={action}>
      Your agents, Wolffish, YesMem and Capstan hold nothing that the library lacks.
    </EmptyState>
  );
}

function Results({ results }: { results: Adopted[] }) {
  const total = results.reduce((sum, one) => sum + one.count, 0);
  const refused = results.flatMap((one) => one.refused);
  return (
    <Dialog
      title={`Brought in ${count(total, "capability", "capabilities")}`}
      description={
        refused.length > 0 &&
        `${count(refused.length, "other was", "others were")} not copied, for the reasons below.`
      }
      footer={
        <Button variant="primary" data-autofocus onClick={closeSources}>
          Done
        </Button>
      }
      onClose={closeSources}
    >
      <Card>
        {results.map(({ path, count: amount, notes }) => (
          <CardRow
            key={path}
            icon={CircleCheck}
            title={<code>{path}</code>}
            hint={[`${count(amount, "capability", "capabilities")}.`, ...notes].map((note) => (
              <div key={note}>{note}</div>
            ))}
          />
        ))}
      </Card>
      <Refusals refused={refused} />
    </Dialog>
  );
}

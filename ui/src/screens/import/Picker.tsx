// Chooses among many capabilities, and shows what a taken name would replace.

import { useMemo, useState } from "react";
import { type Imported, type ImportReport, type Refused } from "../../api";
import {
  Badge,
  Button,
  count,
  Dialog,
  ListItem,
  NoMatch,
  Page,
  SearchInput,
  VirtualList,
} from "../../components";
import { FactBadge } from "../editing/FileFacts";
import { closeImport, importPicked, type NewNames } from "./flow";
import { Preview } from "./Preview";
import { Refusals } from "./Refusals";
import { TakenName, useNewNames } from "./TakenName";

type Found = Imported | Refused;

const sourceOf = (found: Found) => found.source;
const isRefused = (found: Found) => "cause" in found;
const isInstalled = (found: Imported) => found.replaces && found.preview?.diff?.length === 0;
// Taking the same files from git is how an installed one gets a source to update from.
const offersNothing = (found: Imported) => isInstalled(found) && !found.from_git;
const canPick = (found: Found): found is Imported => !isRefused(found) && !offersNothing(found);

type PickerProps = { sources: string[]; found: ImportReport };

export function Picker({ sources, found }: PickerProps) {
  const [only] = found.imported;
  return only && found.imported.length + found.refused.length === 1 ? (
    <Single sources={sources} one={only} />
  ) : (
    <Many sources={sources} found={found} />
  );
}

function Single({ sources, one }: { sources: string[]; one: Imported }) {
  const [newName, setNewName] = useState<string>();
  const { isUsable } = useNewNames();
  if (offersNothing(one)) {
    const done = (
      <Button variant="primary" data-autofocus onClick={closeImport}>
        Done
      </Button>
    );
    return (
      <Dialog
        size="small"
        title={`${one.name} is already installed`}
        description="No file differs, so there is nothing to import."
        footer={done}
        onClose={closeImport}
      />
    );
  }
  const footer = (
    <>
      <Button onClick={closeImport}>Cancel</Button>
      <Button
        variant="primary"
        disabled={!isUsable(one, newName)}
        onClick={() => importPicked(sources, [one], { [one.source]: newName })}
      >
        {one.replaces && newName === undefined ? "Replace" : "Import"}
      </Button>
    </>
  );
  return (
    <Dialog
      size={one.replaces ? "large" : "medium"}
      title={`${one.replaces && newName === undefined ? "Replace" : "Import"} ${one.name}?`}
      description={one.replaces ? "A capability already has this name. Compare them below." : one.description}
      footer={footer}
      onClose={closeImport}
    >
      {one.replaces && <TakenName one={one} newName={newName} onChange={setNewName} />}
      <Preview one={one} />
    </Dialog>
  );
}

function Many({ sources, found: { imported, refused } }: PickerProps) {
  const [picked, setPicked] = useState(() => new Set(imported.filter((one) => !one.replaces)));
  const [newNames, setNewNames] = useState<NewNames>({});
  const { isUsable } = useNewNames();
  const [query, setQuery] = useState("");
  const [selected, setSelected] = useState<string>();
  const shown = useMemo(() => {
    const matches = (one: Found) => one.name.toLowerCase().includes(query.trim().toLowerCase());
    return [...refused, ...imported].filter(matches);
  }, [imported, refused, query]);
  const current = shown.find((one) => one.source === selected) ?? shown[0];
  const pickable = shown.filter(canPick);

  function pick(ones: Imported[], wanted: boolean) {
    const next = new Set(picked);
    for (const one of ones) next[wanted ? "add" : "delete"](one);
    setPicked(next);
  }
  const toggle = (one: Found) => canPick(one) && pick([one], !picked.has(one));

  const replacing = [...picked].filter((one) => one.replaces && newNames[one.source] === undefined).length;
  const taken = imported.filter((one) => one.replaces).length;
  const tally = [
    `${imported.length - taken} new`,
    taken && `${taken} with a name that is taken`,
    refused.length && `${refused.length} refused`,
  ];
  const footer = (
    <>
      <span className="grow soft">
        {picked.size.toLocaleString()} selected
        {replacing > 0 && `, replacing ${count(replacing, "installed one")}`}
      </span>
      <Button onClick={closeImport}>Cancel</Button>
      <Button
        variant="primary"
        disabled={picked.size === 0 || ![...picked].every((one) => isUsable(one, newNames[one.source]))}
        onClick={() => importPicked(sources, [...picked], newNames)}
      >
        Import
      </Button>
    </>
  );

  return (
    <Dialog
      size="large"
      title="Choose what to import"
      description={`Found ${tally.filter(Boolean).join(", ")}.`}
      footer={footer}
      onClose={closeImport}
    >
      <div className="picker">
        <div className="pane">
          <div className="row picker-search">
            <input
              type="checkbox"
              aria-label="Select all"
              checked={pickable.length > 0 && pickable.every((one) => picked.has(one))}
              onChange={(event) => pick(pickable, event.target.checked)}
            />
            <SearchInput value={query} onChange={setQuery} placeholder="Filter by name" />
          </div>
          {current ? (
            <VirtualList
              label="Found"
              items={shown}
              keyOf={sourceOf}
              selected={current.source}
              onSelect={setSelected}
              rowKeys={{ " ": toggle }}
              rowHeight={48}
            >
              {(one) => (
                <ListItem
                  lead={
                    <input
                      type="checkbox"
                      tabIndex={-1}
                      aria-label={`Import ${one.name}`}
                      disabled={!canPick(one)}
                      checked={canPick(one) && picked.has(one)}
                      onChange={() => toggle(one)}
                    />
                  }
                  title={one.name}
                  badges={<Standing one={one} newName={newNames[one.source]} />}
                  subtitle={isRefused(one) ? one.source : one.description}
                />
              )}
            </VirtualList>
          ) : (
            <NoMatch onClear={() => setQuery("")} />
          )}
        </div>
        <Page key={current?.source} wide>
          {current &&
            (isRefused(current) ? (
              <Refusals refused={[current]} />
            ) : (
              <div className="stack">
                <h3>{current.name}</h3>
                <p className="soft">{current.description}</p>
                {current.replaces && canPick(current) && (
                  <TakenName
                    one={current}
                    newName={newNames[current.source]}
                    onChange={(name) => {
                      setNewNames({ ...newNames, [current.source]: name });
                      pick([current], true);
                    }}
                  />
                )}
                <Preview one={current} />
              </div>
            ))}
        </Page>
      </div>
    </Dialog>
  );
}

function Standing({ one, newName }: { one: Found; newName: string | undefined }) {
  if (isRefused(one)) return <Badge tone="bad">Refused</Badge>;
  if (newName !== undefined) return <Badge tone="accent">Keeps both</Badge>;
  if (isInstalled(one)) return <Badge>Installed</Badge>;
  return one.replaces ? <Badge tone="warn">Replaces</Badge> : <FactBadge facts={one.preview?.facts} />;
}

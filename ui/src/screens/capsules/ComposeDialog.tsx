// Joins chosen capsules, or some of their sections, into one text to copy or store.

import { Layers, Copy } from "lucide-react";
import { useState } from "react";
import { type CapsuleSummary, useAction, useCommand } from "../../api";
import { Button, Callout, count, Dialog, EmptyState, Input, notify, SearchInput } from "../../components";
import { copyText } from "./actions";
import { narrow, noFilters, openCapsule, sentence, titleOf } from "./view";

export function ComposeDialog({ initial, onClose }: { initial: CapsuleSummary[]; onClose: () => void }) {
  const [picked, setPicked] = useState(initial);
  const [sections, setSections] = useState<string[]>([]);
  const [name, setName] = useState("");
  // An empty text lacks all six, which gives their names.
  const allSections = useCommand("capsule_check", { text: "" }, []).data?.missing_sections ?? [];
  const request = { items: picked.map(({ id }) => ({ id })), sections };
  const preview = useCommand("capsule_compose", request, ["capsules"], {
    enabled: picked.length > 0,
    keepPrevious: true,
  });
  const bundle = picked.length > 0 && !preview.error && preview.data?.parts_count ? preview.data : undefined;
  const store = useAction("capsule_compose", { inline: true });
  const error = (picked.length > 0 && preview.error) || store.error;

  const toggle = (section: string) =>
    setSections(allSections.filter((each) => sections.includes(each) !== (each === section)));

  function save() {
    const store_as = { name, workspace: picked[0]?.workspace };
    store.mutate(
      { ...request, store_as },
      {
        onSuccess: ({ stored }) => {
          onClose();
          notify(`Stored ${name}`);
          narrow(noFilters);
          if (stored) openCapsule(stored.id);
        },
      },
    );
  }

  const footer = (
    <>
      <span className="grow faint small">
        {bundle && `${count(bundle.parts_count, "part")}, ${count(bundle.bundle_chars, "character")}`}
      </span>
      <Input
        className="capsule-store-as"
        aria-label="Store as"
        placeholder="Name to store it under"
        value={name}
        onChange={(event) => (setName(event.target.value), store.reset())}
      />
      <Button disabled={!bundle || !name.trim()} busy={store.isPending} onClick={save}>
        Store
      </Button>
      <Button
        variant="primary"
        icon={Copy}
        disabled={!bundle}
        onClick={() => bundle && copyText(bundle.bundle_text)}
      >
        Copy for a chat
      </Button>
    </>
  );
  return (
    <Dialog
      title="Compose"
      description="Several capsules as one briefing."
      size="large"
      footer={footer}
      onClose={onClose}
    >
      <div className="capsule-compose">
        <Picker picked={picked} onChange={setPicked} />
        <div className="stack">
          <div className="row wrap" role="group" aria-label="Sections">
            <button
              type="button"
              className="capsule-chip"
              aria-pressed={sections.length === 0}
              onClick={() => setSections([])}
            >
              Everything
            </button>
            {allSections.map((section) => (
              <button
                key={section}
                type="button"
                className="capsule-chip"
                aria-pressed={sections.includes(section)}
                onClick={() => toggle(section)}
              >
                {section}
              </button>
            ))}
          </div>
          {error && <Callout tone="bad" title={sentence(error.message)} />}
          {bundle ? (
            <textarea
              className="input mono capsule-source"
              aria-label="Bundle"
              readOnly
              value={bundle.bundle_text}
            />
          ) : (
            !error && (
              <EmptyState
                icon={Layers}
                title={picked.length ? "Nothing in these sections" : "Choose capsules"}
              >
                They are joined in the order in which you tick them.
              </EmptyState>
            )
          )}
        </div>
      </div>
    </Dialog>
  );
}

function Picker({
  picked,
  onChange,
}: {
  picked: CapsuleSummary[];
  onChange: (picked: CapsuleSummary[]) => void;
}) {
  const [query, setQuery] = useState("");
  const found =
    useCommand("capsule_browse", { query, limit: 50 }, ["capsules"], { keepPrevious: true }).data?.items ??
    [];
  const unlisted = picked.filter(({ id }) => !found.some((capsule) => capsule.id === id));
  return (
    <div className="stack">
      <div className="row">
        <SearchInput value={query} onChange={setQuery} />
      </div>
      <div className="capsule-picker">
        {[...unlisted, ...found].map((capsule) => {
          const place = picked.findIndex(({ id }) => id === capsule.id);
          return (
            <label key={capsule.id} className="row">
              <input
                type="checkbox"
                aria-label={titleOf(capsule)}
                checked={place >= 0}
                onChange={() => onChange(place < 0 ? [...picked, capsule] : picked.toSpliced(place, 1))}
              />
              <span className="grow truncate">
                {titleOf(capsule)} <span className="faint small">{capsule.workspace}</span>
              </span>
              {place >= 0 && <span className="faint small">{place + 1}</span>}
            </label>
          );
        })}
      </div>
    </div>
  );
}

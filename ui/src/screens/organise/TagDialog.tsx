// Puts tags on one capability or many, and takes them off.

import { Check, Minus, Plus } from "lucide-react";
import { type FormEvent, useRef, useState } from "react";
import { create } from "zustand";
import { rpc, type Summary, useAction, useCommand } from "../../api";
import { Button, Callout, Dialog, Input, notify } from "../../components";
import { useLibraryView } from "../library/view";
import { nameOf } from "./bulk";
import "./organise.css";

export const useTagging = create<{ capabilities?: Summary[] }>(() => ({}));

export const openTags = (capabilities: Summary[]) => useTagging.setState({ capabilities });

export function TagDialog({ capabilities }: { capabilities: Summary[] }) {
  const tags = useCommand("tags", {}, ["library"]).data ?? [];
  const setTag = useAction("set_tag", { inline: true });
  const [typed, setTyped] = useState("");
  const reversals = useRef<Parameters<typeof setTag.mutate>[0][]>([]);
  const names = capabilities.map((capability) => capability.path);

  function set(tag: string, tagged: boolean) {
    setTag.mutateAsync({ tag, names, tagged }).then(
      (changed) => reversals.current.unshift({ tag, names: changed.paths, tagged: !tagged }),
      // The error shows below.
      () => setTyped(tag),
    );
  }
  function add(event: FormEvent) {
    event.preventDefault();
    set(typed, true);
    setTyped("");
  }
  function close() {
    useTagging.setState({ capabilities: undefined });
    const undo = async () => {
      for (const reversal of reversals.current) await rpc("set_tag", reversal);
    };
    if (reversals.current.length > 0) notify(`Changed the tags of ${nameOf(capabilities)}`, { undo });
  }
  return (
    <Dialog
      size="small"
      title={`Tag ${nameOf(capabilities)}`}
      description="Tags are your own labels to filter by. They change no file."
      footer={
        <Button variant="primary" onClick={close}>
          Done
        </Button>
      }
      onClose={close}
    >
      <form className="row" onSubmit={add}>
        <Input
          data-autofocus
          aria-label="New tag"
          placeholder="New tag"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        <Button type="submit" disabled={!typed.trim()}>
          Add
        </Button>
      </form>
      {setTag.error && <Callout tone="bad" title={setTag.error.message} />}
      {tags.length > 0 && (
        <div className="row wrap">
          {tags.map(({ name, paths }) => {
            const carriers = new Set(paths);
            const carried = names.filter((path) => carriers.has(path)).length;
            const isOnAll = carried === names.length;
            const Icon = isOnAll ? Check : carried ? Minus : Plus;
            return (
              <button
                key={name}
                type="button"
                className="chip tag"
                aria-pressed={isOnAll || (carried > 0 && "mixed")}
                onClick={() => set(name, !isOnAll)}
              >
                <Icon />
                {name}
              </button>
            );
          })}
        </div>
      )}
    </Dialog>
  );
}

/** A capability's tags, each of which filters the library. */
export function TagChips({ path }: { path: string }) {
  const tags = useCommand("tags", {}, ["library"]).data?.filter((tag) => tag.paths.includes(path));
  return tags?.map(({ name }) => (
    <button
      key={name}
      type="button"
      className="chip tag"
      title={`Show all that are tagged ${name}`}
      onClick={() => useLibraryView.setState({ tag: name })}
    >
      {name}
    </button>
  ));
}

// The Library's search box and filters.

import { ListFilter, Tag } from "lucide-react";
import { useMemo } from "react";
import { type Summary, useCommand } from "../../api";
import { Menu, type MenuItem, SearchInput, Segmented } from "../../components";
import { useNavigation } from "../../frame/navigation";
import { kinds } from "./looks";
import { states, useLibraryView } from "./view";

const set = useLibraryView.setState;

/** A new search starts at its best match. Clearing one stays on what was found. */
function search(query: string) {
  set({ query });
  if (query.trim())
    useNavigation.setState(({ selected }) => ({ selected: { ...selected, library: undefined } }));
}

export function Filters({
  capabilities,
  isSearching,
}: {
  capabilities: Summary[] | undefined;
  isSearching: boolean;
}) {
  const { query, state, kind, origin, withTools, tag } = useLibraryView();
  const tags = useCommand("tags", {}, ["library"]).data ?? [];
  const broken = useMemo(() => capabilities?.filter(states.broken).length, [capabilities]);
  const present = useMemo(
    () => [...new Set(capabilities?.map((capability) => capability.kind))].toSorted(),
    [capabilities],
  );

  const byKind = (present.length > 1 || kind ? present : []).map((each): MenuItem => ({
    ...kinds[each],
    checked: kind === each,
    run: () => set({ kind: kind === each ? undefined : each }),
  }));
  const byOrigin = (label: string, value: Summary["origin"]): MenuItem => ({
    label,
    checked: origin === value,
    run: () => set({ origin: origin === value ? undefined : value }),
  });

  return (
    <>
      <div className="row">
        <SearchInput
          value={query}
          onChange={search}
          busy={isSearching}
          placeholder="Search names, tools and text"
        />
        <Menu
          label="Filter"
          icon={ListFilter}
          active={Boolean(kind || origin || withTools || tag)}
          groups={[
            byKind,
            [byOrigin("Official", "official"), byOrigin("Unknown", "unknown")],
            [{ label: "With tools", checked: withTools, run: () => set({ withTools: !withTools }) }],
            tags.map(({ name }) => ({
              label: name,
              icon: Tag,
              checked: tag === name,
              run: () => set({ tag: tag === name ? undefined : name }),
            })),
          ]}
        />
      </div>
      <Segmented
        label="Show"
        value={state}
        onChange={(value) => set({ state: value })}
        options={[
          { value: "all", label: "All" },
          { value: "on", label: "On" },
          { value: "off", label: "Off" },
          {
            value: "broken",
            label: broken ? <span className="bad">Broken {broken.toLocaleString()}</span> : "Broken",
          },
        ]}
      />
    </>
  );
}

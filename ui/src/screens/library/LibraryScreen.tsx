// The Library: every capability beside the selected one's page, or the trash.

import { CircleArrowUp, Download, Plus, RefreshCw, Trash2 } from "lucide-react";
import { useEffect, useMemo } from "react";
import { useShallow } from "zustand/shallow";
import { type Summary, useCommand } from "../../api";
import {
  Button,
  IconButton,
  ListItem,
  Loaded,
  NoMatch,
  Pane,
  SplitView,
  VirtualList,
} from "../../components";
import { useNavigation, useSelection } from "../../frame/navigation";
import { openNew } from "../editing/actions";
import { openImport } from "../import/flow";
import { removeAll, switchAll } from "../organise/bulk";
import { setMarks, useMarks } from "../organise/marks";
import { Mark, MarkedBar, MarkedDetail } from "../organise/Marked";
import { checkUpdates } from "../sources/actions";
import { MissingFolders } from "../sources/Folders";
import { remove, resync, setEnabled } from "./actions";
import { CapabilityDetail } from "./CapabilityDetail";
import { Filters } from "./Filters";
import { ExamplesButton, FirstRun } from "./FirstRun";
import { CapabilityBadges, CapabilityTile, EnableSwitch } from "./looks";
import { Trash } from "./Trash";
import { useSearch } from "./useSearch";
import { matching, noFilters, openTrash, useLibraryView } from "./view";
import "./library.css";

export function LibraryScreen() {
  return useLibraryView((view) => view.inTrash) ? <Trash /> : <Capabilities />;
}

const pathOf = (capability: Summary) => capability.path;

const ownFirst = (a: Summary, b: Summary) =>
  Number(a.origin === "official") - Number(b.origin === "official");

const rowKeys = { Delete: remove, " ": (capability: Summary) => setEnabled(capability, !capability.enabled) };

function markedKeys(marked: Summary[]) {
  const own = marked.filter((one) => one.origin !== "official");
  const enables = marked.some((one) => !one.enabled);
  return {
    Delete: () => own.length > 0 && removeAll(own),
    " ": () =>
      switchAll(
        marked.filter((one) => one.enabled !== enables && !one.built_in),
        enables,
      ),
  };
}

function Capabilities() {
  const query = useLibraryView((view) => view.query.trim());
  const filters = useLibraryView(
    useShallow(({ state, kind, origin, withTools }) => ({ state, kind, origin, withTools })),
  );
  const all = useCommand("list", {}, ["library"]);
  const { found, hasMore, loadMore } = useSearch(query);
  const trashed = useCommand("trash", {}, ["library"]).data?.length;
  const source = query && (found.data || found.error) ? found : all;
  const isRanked = source === found;
  const tag = useLibraryView((view) => view.tag);
  const tags = useCommand("tags", {}, ["library"]).data;
  const shown = useMemo(() => {
    const tagged = new Set(tags?.find(({ name }) => name === tag)?.paths);
    const matches =
      source.data && matching(source.data, filters).filter((one) => !tag || tagged.has(one.path));
    return isRanked ? matches : matches?.toSorted(ownFirst);
  }, [source.data, filters, isRanked, tag, tags]);
  // An action never reaches a marked row that a search or filter hides.
  const marks = useMarks().marked;
  const marked = useMemo(() => shown?.filter((one) => marks.has(one.path)) ?? [], [shown, marks]);
  // "No match" and "Select all" speak of every match, not only the first ones.
  const needsAll = shown?.length === 0 || marks.size > 0;
  useEffect(() => {
    if (needsAll) loadMore?.();
  }, [needsAll, loadMore]);

  const { item, selected, select } = useSelection("library", shown, pathOf);
  const wanted = useNavigation((state) => state.selected.library);
  const isFirstRun = all.data?.every((capability) => capability.origin === "official") === true;
  const welcomes = isFirstRun && wanted !== selected;

  const list = (
    <Pane
      title="Library"
      count={shown?.length}
      hasMore={hasMore}
      actions={
        <>
          <IconButton label="Resync" icon={RefreshCw} onClick={resync} />
          <IconButton label="New capability" icon={Plus} onClick={openNew} />
          <Button variant="primary" icon={Download} onClick={openImport}>
            Import
          </Button>
        </>
      }
      toolbar={
        <>
          <Filters capabilities={all.data} isSearching={found.isLoading} />
          <MissingFolders />
        </>
      }
      footer={
        shown && marked.length > 0 ? (
          <MarkedBar marked={marked} shown={shown} />
        ) : (
          <>
            <Button variant="ghost" icon={Trash2} onClick={openTrash}>
              Trash {trashed ? <span className="faint">{trashed.toLocaleString()}</span> : null}
            </Button>
            <span className="grow" />
            {isFirstRun ? (
              <span className="only-narrow">
                <ExamplesButton variant="ghost" />
              </span>
            ) : (
              <Button variant="ghost" icon={CircleArrowUp} onClick={() => checkUpdates()}>
                Check for updates
              </Button>
            )}
          </>
        )
      }
    >
      <Loaded query={source}>
        {() =>
          shown?.length ? (
            <VirtualList
              key={query}
              label="Capabilities"
              items={shown}
              keyOf={pathOf}
              selected={welcomes ? undefined : selected}
              onSelect={select}
              onNearEnd={loadMore}
              rowKeys={marked.length > 0 ? markedKeys(marked) : rowKeys}
              marks={{ keys: new Set(marked.map(pathOf)), set: setMarks }}
            >
              {(capability, isSelected) => <Row capability={capability} tabIndex={isSelected ? 0 : -1} />}
            </VirtualList>
          ) : (
            !hasMore && <NoMatch onClear={() => useLibraryView.setState(noFilters)} />
          )
        }
      </Loaded>
    </Pane>
  );
  const detail = welcomes ? <FirstRun /> : item && <CapabilityDetail key={item.path} summary={item} />;
  return (
    <SplitView
      id="library"
      list={list}
      detail={marked.length > 0 ? <MarkedDetail marked={marked} /> : detail}
      listWidth={380}
    />
  );
}

function Row({ capability, tabIndex }: { capability: Summary; tabIndex: number }) {
  const { name, description, enabled, origin, path } = capability;
  const problem = capability.problem?.replace(`${path}/`, "");
  return (
    <ListItem
      lead={
        <Mark capability={capability}>
          <CapabilityTile capability={capability} />
        </Mark>
      }
      title={name}
      badges={<CapabilityBadges capability={capability} />}
      subtitle={
        problem === undefined ? description || "No description" : <span className="bad">{problem}</span>
      }
      dimmed={!enabled}
    >
      {origin !== "official" && (
        <IconButton
          className="row-remove"
          label={`Remove ${name}`}
          icon={Trash2}
          tabIndex={tabIndex}
          onClick={() => remove(capability)}
        />
      )}
      <EnableSwitch capability={capability} tabIndex={tabIndex} />
    </ListItem>
  );
}

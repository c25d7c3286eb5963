// The Library: every capability beside the selected one's page, or the trash.

import { Download, RefreshCw, Trash2 } from "lucide-react";
import { useMemo } from "react";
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
import { openImport } from "../import/flow";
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

function Capabilities() {
  const query = useLibraryView((view) => view.query.trim());
  const filters = useLibraryView(
    useShallow(({ state, kind, origin, withTools }) => ({ state, kind, origin, withTools })),
  );
  const all = useCommand("list", {}, ["library"]);
  const found = useSearch(query);
  const trashed = useCommand("trash", {}, ["library"]).data?.length;
  const source = query && (found.data || found.error) ? found : all;
  const isRanked = source === found;
  const shown = useMemo(() => {
    const matches = source.data && matching(source.data, filters);
    return isRanked ? matches : matches?.toSorted(ownFirst);
  }, [source.data, filters, isRanked]);

  const { item, selected, select } = useSelection("library", shown, pathOf);
  const wanted = useNavigation((state) => state.selected.library);
  const isFirstRun = all.data?.every((capability) => capability.origin === "official") === true;
  const welcomes = isFirstRun && wanted !== selected;

  const list = (
    <Pane
      title="Library"
      count={shown?.length}
      actions={
        <>
          <IconButton label="Resync" icon={RefreshCw} onClick={resync} />
          <Button variant="primary" icon={Download} onClick={openImport}>
            Import
          </Button>
        </>
      }
      toolbar={<Filters capabilities={all.data} />}
      footer={
        <>
          <Button variant="ghost" icon={Trash2} aria-label="Trash" onClick={openTrash}>
            Trash {trashed ? <span className="faint">{trashed.toLocaleString()}</span> : null}
          </Button>
          <span className="grow" />
          {isFirstRun && (
            <span className="only-narrow">
              <ExamplesButton variant="ghost" />
            </span>
          )}
        </>
      }
    >
      <Loaded query={source}>
        {() =>
          shown?.length ? (
            <VirtualList
              label="Capabilities"
              items={shown}
              keyOf={pathOf}
              selected={welcomes ? undefined : selected}
              onSelect={select}
              rowKeys={rowKeys}
            >
              {(capability, isSelected) => <Row capability={capability} tabIndex={isSelected ? 0 : -1} />}
            </VirtualList>
          ) : (
            <NoMatch onClear={() => useLibraryView.setState(noFilters)} />
          )
        }
      </Loaded>
    </Pane>
  );
  const detail = welcomes ? <FirstRun /> : item && <CapabilityDetail key={item.path} summary={item} />;
  return <SplitView id="library" list={list} detail={detail} listWidth={380} />;
}

function Row({ capability, tabIndex }: { capability: Summary; tabIndex: number }) {
  const { name, description, enabled, origin, path } = capability;
  const problem = capability.problem?.replace(`${path}/`, "");
  return (
    <ListItem
      lead={<CapabilityTile capability={capability} />}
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

// Removed capabilities: bring one back, or delete for good.

import { ArchiveRestore, ChevronLeft, Trash2 } from "lucide-react";
import { rpc, type Trashed, useCommand } from "../../api";
import {
  Button,
  confirm,
  count,
  EmptyState,
  IconButton,
  ListItem,
  Loaded,
  notify,
  notifyFailure,
  Pane,
  Tile,
  Time,
  VirtualList,
} from "../../components";
import { useSelection } from "../../frame/navigation";
import { restore } from "./actions";
import { kinds } from "./looks";
import { useLibraryView } from "./view";

const idOf = (item: Trashed) => item.id;
const leave = () => useLibraryView.setState({ inTrash: false });

function bringBack(item: Trashed) {
  restore([item]).then(() => notify(`Restored ${item.name}`), notifyFailure);
}

async function deleteForGood(items: Trashed[]) {
  const what = items.length === 1 ? items[0]?.name : count(items.length, "capability", "capabilities");
  const agreed = await confirm({
    title: `Delete ${what} for good?`,
    description: "Files, history, data and secrets are deleted. This cannot be undone.",
    action: "Delete",
    danger: true,
  });
  if (agreed)
    rpc("empty_trash", { ids: items.map(idOf) }).then(() => notify(`Deleted ${what}`), notifyFailure);
}

const rowKeys = { Delete: (item: Trashed) => deleteForGood([item]) };

export function Trash() {
  const trash = useCommand("trash", {}, ["library"]);
  const { selected, select } = useSelection("trash", trash.data, idOf);
  const actions = (
    <>
      <Button variant="ghost" icon={ChevronLeft} onClick={leave}>
        Back to the library
      </Button>
      <Button disabled={!trash.data?.length} onClick={() => deleteForGood(trash.data ?? [])}>
        Empty trash
      </Button>
    </>
  );
  return (
    <Pane title="Trash" count={trash.data?.length} actions={actions}>
      <Loaded query={trash}>
        {(items) =>
          items.length === 0 ? (
            <EmptyState icon={Trash2} title="The trash is empty">
              What you remove waits here, with its data, until you restore it or delete it for good.
            </EmptyState>
          ) : (
            <VirtualList
              label="Removed capabilities"
              items={items}
              keyOf={idOf}
              selected={selected}
              onSelect={select}
              rowKeys={rowKeys}
            >
              {(item, isSelected) => <Row item={item} tabIndex={isSelected ? 0 : -1} />}
            </VirtualList>
          )
        }
      </Loaded>
    </Pane>
  );
}

function Row({ item, tabIndex }: { item: Trashed; tabIndex: number }) {
  return (
    <ListItem lead={<Tile {...kinds[item.kind]} />} title={item.name} subtitle={item.description}>
      <span className="trash-time">
        <Time at={item.removed_at * 1000} />
      </span>
      <Button
        icon={ArchiveRestore}
        aria-label={`Restore ${item.name}`}
        tabIndex={tabIndex}
        onClick={() => bringBack(item)}
      >
        Restore
      </Button>
      <IconButton
        label={`Delete ${item.name} for good`}
        icon={Trash2}
        tabIndex={tabIndex}
        onClick={() => deleteForGood([item])}
      />
    </ListItem>
  );
}

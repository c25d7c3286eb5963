// One page of capsules, with search matches marked.

import { ChevronLeft, ChevronRight, Inbox, Trash2 } from "lucide-react";
import { type ComponentProps, useEffect } from "react";
import type { CapsuleList, CapsuleSummary } from "../../api";
import { EmptyState, IconButton, ListItem, Loaded, NoMatch, Time, VirtualList } from "../../components";
import { remove } from "./actions";
import { narrow, noFilters, titleOf } from "./view";

type Props = {
  page: ComponentProps<typeof Loaded<CapsuleList>>["query"];
  selected: string | undefined;
  onSelect: (id: string) => void;
  inTrash: boolean;
  isFiltered: boolean;
};

const idOf = (capsule: CapsuleSummary) => capsule.id;

export function CapsuleRows({ page, selected, onSelect, inTrash, isFiltered }: Props) {
  const nothing = isFiltered ? (
    <NoMatch onClear={() => narrow(noFilters)} />
  ) : inTrash ? (
    <EmptyState icon={Trash2} title="The trash is empty">
      Deleted capsules wait here, with their history, until you erase them.
    </EmptyState>
  ) : (
    <EmptyState icon={Inbox} title="No capsules yet">
      What your agents save appears here at once.
    </EmptyState>
  );
  return (
    <Loaded query={page}>
      {({ items }) =>
        items.length === 0 ? (
          nothing
        ) : (
          <VirtualList
            label="Capsules"
            items={items}
            keyOf={idOf}
            selected={selected}
            onSelect={onSelect}
            rowKeys={inTrash ? undefined : { Delete: remove }}
          >
            {(capsule) => (
              <ListItem
                title={titleOf(capsule)}
                subtitle={capsule.snippet ? <Snippet html={capsule.snippet} /> : placeOf(capsule)}
              >
                <Time at={capsule.updated_at * 1000} />
              </ListItem>
            )}
          </VirtualList>
        )
      }
    </Loaded>
  );
}

function placeOf({ workspace, phase, role, tags = [] }: CapsuleSummary) {
  return [workspace, phase, role, tags.map((tag) => `#${tag}`).join(" ")].filter(Boolean).join(" · ");
}

/** How much of what precedes the first match fits in a row with it. */
const LEAD = 14;

/** The core's snippet is escaped text with `<b>` round matches; only the text of it is used. */
function Snippet({ html }: { html: string }) {
  const nodes = [...new DOMParser().parseFromString(html, "text/html").body.childNodes];
  return nodes.map((node, index) => {
    if (node.nodeName === "B") return <mark key={index}>{node.textContent}</mark>;
    const letters = [...(node.textContent ?? "").replaceAll(/(?<=^|\s)#+ |`/g, "")];
    const isLongLead = index === 0 && nodes.length > 1 && letters.length > LEAD;
    return isLongLead
      ? `…${letters
          .slice(-LEAD)
          .join("")
          .replace(/^\S*\s+/, "")}`
      : letters.join("");
  });
}

export function Pager({ items, pagination: { offset, limit, total, has_more } }: CapsuleList) {
  const isPastEnd = offset > 0 && items.length === 0;
  useEffect(() => {
    if (isPastEnd) narrow({});
  }, [isPastEnd]);
  if (total <= limit) return null;
  const [first, last, all] = [offset + 1, offset + items.length, total].map((n) => n.toLocaleString());
  return (
    <footer className="row pane-footer capsule-pager">
      <span className="grow faint small">
        {first} to {last} of {all}
      </span>
      <IconButton
        label="Previous page"
        icon={ChevronLeft}
        disabled={offset === 0}
        onClick={() => narrow({ offset: offset - limit })}
      />
      <IconButton
        label="Next page"
        icon={ChevronRight}
        disabled={!has_more}
        onClick={() => narrow({ offset: offset + limit })}
      />
    </footer>
  );
}

// One table, sorted, filtered and paged by the core, and kept current as scripts write to it.

import { ChevronLeft, ChevronRight, Rows3 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type TableView, useCommand } from "../../api";
import { EmptyState, IconButton, Input, Loaded, NoMatch } from "../../components";
import { ExportButton } from "./ExportButton";
import { Grid } from "./Grid";

const PAGE_ROWS = 100;

type BrowserProps = { path: string; table: string; children: ReactNode };

const freshView = (table: string): TableView => ({ table, filter: "", sort_by: null, descending: false });

export function TableBrowser({ path, table, children }: BrowserProps) {
  const [place, setPlace] = useState({ view: freshView(table), offset: 0 });
  const { view, offset } = place.view.table === table ? place : { view: freshView(table), offset: 0 };
  const change = (changes: Partial<TableView>) => setPlace({ view: { ...view, ...changes }, offset: 0 });
  const sortBy = (column: string) => {
    if (view.sort_by !== column) change({ sort_by: column, descending: false });
    else change({ sort_by: view.descending ? null : column, descending: !view.descending });
  };
  const args = { name: path, view, offset, limit: PAGE_ROWS };
  const page = useCommand("browse_table", args, ["store"], { keepPrevious: true });
  const total = page.data?.total ?? 0;
  const turnTo = (offset: number) => setPlace({ view, offset: Math.max(0, offset) });
  if (!page.isPlaceholderData && page.data && offset > 0 && offset >= total) turnTo(offset - PAGE_ROWS);

  return (
    <>
      <div className="row wrap tables-toolbar">
        {children}
        <Input
          type="search"
          aria-label="Filter rows"
          placeholder="Filter rows"
          value={view.filter}
          onChange={(event) => change({ filter: event.target.value })}
        />
      </div>
      <Loaded query={page}>
        {(rows) =>
          total > 0 ? (
            <Grid key={`${table} ${offset}`} label={table} {...rows} sort={{ ...view, onSort: sortBy }} />
          ) : view.filter ? (
            <NoMatch onClear={() => change({ filter: "" })} />
          ) : (
            <EmptyState icon={Rows3} title="No rows yet">
              Run one of the cap’s scripts, and what it stores shows up here.
            </EmptyState>
          )
        }
      </Loaded>
      {total > 0 && (
        <div className="row tables-footer">
          <span className="soft small" role="status">
            {(offset + 1).toLocaleString()}–{Math.min(offset + PAGE_ROWS, total).toLocaleString()} of{" "}
            {total.toLocaleString()}
          </span>
          <IconButton
            label="Previous page"
            icon={ChevronLeft}
            disabled={offset === 0}
            onClick={() => turnTo(offset - PAGE_ROWS)}
          />
          <IconButton
            label="Next page"
            icon={ChevronRight}
            disabled={offset + PAGE_ROWS >= total}
            onClick={() => turnTo(offset + PAGE_ROWS)}
          />
          <span className="grow" />
          <ExportButton path={path} source={{ table: view }} fileName={table} />
        </div>
      )}
    </>
  );
}

// One read-only SELECT, and its answer.

import { Play, SquareTerminal } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useAction } from "../../api";
import { Button, Callout, count, EmptyState, TextArea } from "../../components";
import { ExportButton } from "./ExportButton";
import { Grid } from "./Grid";

const SHOWN_ROWS = 500;

type ConsoleProps = { path: string; first: string; names: string[]; lead: ReactNode };

export function SqlConsole({ path, first, names, lead }: ConsoleProps) {
  const [sql, setSql] = useState(`SELECT * FROM ${first} ORDER BY id DESC`);
  const query = useAction("browse_query", { inline: true });
  const run = () => query.mutate({ sql, limit: SHOWN_ROWS + 1 });
  const runOnShortcut = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  };
  const answer = query.data;

  return (
    <>
      <div className="stack tables-toolbar">
        <div className="row">
          {lead}
          <span className="grow" />
          <Button variant="primary" icon={Play} busy={query.isPending} title="Ctrl+Enter" onClick={run}>
            Run query
          </Button>
        </div>
        <TextArea
          className="mono"
          aria-label="Query"
          value={sql}
          onChange={(event) => setSql(event.target.value)}
          onKeyDown={runOnShortcut}
        />
        {query.error && (
          <Callout tone="bad" title="The query failed">
            {query.error.message}
          </Callout>
        )}
      </div>
      {answer ? (
        <>
          <Grid label="Answer" columns={answer.columns} rows={answer.rows.slice(0, SHOWN_ROWS)} />
          <div className="row tables-footer">
            <span className="grow soft small" role="status">
              {answer.rows.length > SHOWN_ROWS
                ? `The first ${SHOWN_ROWS} rows. An export has them all.`
                : count(answer.rows.length, "row")}
            </span>
            <ExportButton path={path} source={{ sql: query.variables.sql }} fileName="query" />
          </div>
        </>
      ) : (
        <EmptyState icon={SquareTerminal} title="Ask with SELECT">
          Queries only read. This cap has <span className="mono">{names.join(", ")}</span>.
        </EmptyState>
      )}
    </>
  );
}

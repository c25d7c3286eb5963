// A cap's own data: one table at a time, or the answer to a SELECT.

import { Table2 } from "lucide-react";
import { useState } from "react";
import { type TableSummary, useCommand } from "../../api";
import { Button, count, EmptyState, Loaded, Segmented, Select } from "../../components";
import { ConfigDialog } from "./SetupActions";
import { SqlConsole } from "./SqlConsole";
import { TableBrowser } from "./TableBrowser";
import "./tables.css";

type CapProps = { name: string; path: string };

export function TablesTab({ name, path }: CapProps) {
  const tables = useCommand("cap_tables", { name: path }, ["store", "library"]);
  return <Loaded query={tables}>{(tables) => <Tables name={name} path={path} tables={tables} />}</Loaded>;
}

const modes = [
  { value: "browse", label: "Browse" },
  { value: "sql", label: "SQL" },
] as const;

function Tables({ name, path, tables }: CapProps & { tables: TableSummary[] }) {
  const [mode, setMode] = useState<"browse" | "sql">("browse");
  const [chosen, setChosen] = useState<string>();
  const [isSetting, setIsSetting] = useState(false);
  const table =
    tables.find((table) => table.name === chosen) ?? tables.find((table) => table.row_count > 0) ?? tables[0];
  if (!table) {
    return (
      <EmptyState icon={Table2} title="No tables yet">
        They appear here once a script creates one, or CAP.md declares it under “## Database”.
      </EmptyState>
    );
  }

  const modeSwitch = <Segmented label="View" value={mode} options={modes} onChange={setMode} />;
  const fullName = (table: TableSummary) => `cap_${name}__${table.name}`;
  return (
    <div className="tables">
      {mode === "sql" ? (
        <SqlConsole path={path} first={fullName(table)} names={tables.map(fullName)} lead={modeSwitch} />
      ) : (
        <TableBrowser path={path} table={table.name}>
          {modeSwitch}
          <Select aria-label="Table" value={table.name} onChange={(event) => setChosen(event.target.value)}>
            {tables.map((table) => (
              <option key={table.name} value={table.name}>
                {table.name} · {count(table.row_count, "row")}
              </option>
            ))}
          </Select>
          {table.name === "config" && <Button onClick={() => setIsSetting(true)}>Set a value…</Button>}
        </TableBrowser>
      )}
      {isSetting && <ConfigDialog path={path} onClose={() => setIsSetting(false)} />}
    </div>
  );
}

// Rows of cells. Long cells are cut to one line, so a click or Enter opens a row whole.

import { ArrowDown, ArrowUp } from "lucide-react";
import { useState } from "react";
import { asText, Dialog } from "../../components";

const SHOWN_CHARACTERS = 200;

type Sort = { sort_by: string | null; descending: boolean; onSort: (column: string) => void };
type GridProps = { label: string; columns: string[]; rows: unknown[][]; sort?: Sort };

export function Grid({ label, columns, rows, sort }: GridProps) {
  const [opened, setOpened] = useState<unknown[]>();
  const numeric = columns.map((_, index) => rows.some((row) => typeof row[index] === "number"));
  const alignment = (index: number) => (numeric[index] ? "grid-number" : undefined);
  const direction = sort?.descending ? "descending" : "ascending";
  const Arrow = sort?.descending ? ArrowDown : ArrowUp;

  return (
    <div className="grid">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th
                key={index}
                className={alignment(index)}
                aria-sort={sort?.sort_by === column ? direction : undefined}
              >
                {sort ? (
                  <button type="button" aria-label={`Sort by ${column}`} onClick={() => sort.onSort(column)}>
                    {column}
                    {sort.sort_by === column && <Arrow />}
                  </button>
                ) : (
                  column
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, rowIndex) => (
            <tr
              key={rowIndex}
              tabIndex={rowIndex === 0 ? 0 : -1}
              onClick={() => getSelection()?.isCollapsed !== false && setOpened(row)}
              onKeyDown={(event) => {
                const { nextElementSibling, previousElementSibling } = event.currentTarget;
                const next = { ArrowDown: nextElementSibling, ArrowUp: previousElementSibling }[event.key];
                if (event.key === "Enter") setOpened(row);
                else if (next instanceof HTMLElement) next.focus();
                else return;
                event.preventDefault();
              }}
            >
              {row.map((cell, index) => (
                <td key={index} className={alignment(index)}>
                  {cell === null ? <i className="faint">null</i> : asText(cell).slice(0, SHOWN_CHARACTERS)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {opened && (
        <Dialog title={`A row of ${label}`} onClose={() => setOpened(undefined)}>
          <dl className="facts grid-row">
            {columns.map((column, index) => (
              <div key={index}>
                <dt>{column}</dt>
                <dd>{opened[index] === null ? <i className="faint">null</i> : asText(opened[index])}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </div>
  );
}

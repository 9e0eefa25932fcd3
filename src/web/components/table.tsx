import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";

const FIRST_ROWS = 12;

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `number` is aligned right, and `minor` is left out on a phone, unless the rows are stacked. */
  class?: "number" | "minor" | "number minor";
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  /** Shows only the first rows until asked for all. */
  folds?: boolean;
  /** For rows that move, so that the focus moves with them. */
  keyOf?(row: Row): string;
}

/** A phone has room for a name and three figures, or for three texts. */
const isWide = (columns: Pick<Column<unknown>, "class">[]): boolean =>
  columns.length > 4 || columns.filter((column) => !column.class?.includes("number")).length > 3;

export function Table<Row>({ label, columns, rows, folds, keyOf }: Props<Row>): JSX.Element {
  const [isUnfolded, setIsUnfolded] = useState(false);
  const shown = folds && !isUnfolded ? rows.slice(0, FIRST_ROWS) : rows;
  return (
    <div class="scrolls">
      <table aria-label={label} class={isWide(columns) ? "stacks" : undefined}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" class={column.class}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, place) => (
            <tr key={keyOf?.(row) ?? place}>
              {columns.map((column) => (
                <td key={column.title} class={column.class} data-title={column.title}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {folds && rows.length > FIRST_ROWS && (
        <button type="button" class="link" onClick={() => setIsUnfolded(!isUnfolded)}>
          {isUnfolded ? "Show fewer" : `Show all ${rows.length.toLocaleString("en")}`}
        </button>
      )}
    </div>
  );
}

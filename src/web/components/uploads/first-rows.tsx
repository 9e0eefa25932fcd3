import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { ColumnHeader, type TableProps } from "./column-header.js";

const FIRST_COLUMNS = 20;

export function FirstRows(props: TableProps): JSX.Element {
  const { columns, rows } = props.table;
  const [isUnfolded, setIsUnfolded] = useState(false);
  const shown = isUnfolded ? columns : columns.slice(0, FIRST_COLUMNS);
  return (
    <div>
      <div class="first-rows">
        <table aria-label="First rows">
          <thead>
            <tr>
              {shown.map((column) => (
                <ColumnHeader key={column.name} {...props} column={column} />
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((cells, row) => (
              <tr key={row}>
                {shown.map(({ name }, cell) => (
                  <td key={name}>{cells[cell]}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {columns.length > FIRST_COLUMNS && (
        <button type="button" class="link" onClick={() => setIsUnfolded(!isUnfolded)}>
          {isUnfolded ? "Show fewer columns" : `Show all ${columns.length.toLocaleString("en")} columns`}
        </button>
      )}
    </div>
  );
}

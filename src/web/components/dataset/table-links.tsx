import type { JSX } from "preact";
import type { DatasetReport, TableReport } from "../../../spec/report.js";
import { figure } from "../../wording.js";
import { Card } from "../card.js";
import { Table } from "../table.js";

const timeOf = ({ time, timeFrom }: TableReport): string =>
  timeFrom ? `Taken from ${timeFrom.join(", ")}` : (time ?? "None, so always there");

function References({ references, dangling = {} }: TableReport): JSX.Element {
  const all = Object.entries(references);
  return (
    <div>
      {all.length === 0 && "–"}
      {all.map(([column, parent]) => (
        <div key={column}>
          {column} → <b>{parent}</b>
          {Object.hasOwn(dangling, column) && <small>{figure(dangling[column])} without a match</small>}
        </div>
      ))}
    </div>
  );
}

export function TableLinks({ tables, nodeTypes }: DatasetReport): JSX.Element | null {
  if (!tables) return null;
  const rowsOf = (table: TableReport): string => figure(nodeTypes.find(({ name }) => name === table.name)?.count);
  return (
    <Card title="How the tables link" about="Each row is a node, and each reference an edge to the row that it names.">
      <Table<TableReport>
        label="Linked tables"
        rows={tables}
        columns={[
          { title: "Table", cell: ({ name }) => <b>{name}</b> },
          { title: "Rows", class: "number", cell: rowsOf },
          { title: "Key", cell: ({ id }) => [id ?? "–"].flat().join(" + ") },
          { title: "Time", cell: timeOf },
          { title: "Refers to", cell: (table) => <References {...table} /> },
        ]}
      />
    </Card>
  );
}

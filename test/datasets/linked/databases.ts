// Imports small linked tables, and reads them back as plain values.
import { viewArray } from "../../../src/engine/storage/arrays.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import type { TableReport } from "../../../src/spec/report.js";
import { edgesOf, type Imported, imported, lines, type Parts } from "../uploads.js";

/** By name, rows separated by " / ". A name without a dot is a table's. */
export type Tables = Record<string, string>;

export const SHOP: Tables = {
  customers: "customer_id,age / c1,30 / c2,41 / c3,25",
  orders: "order_id,customer_id,placed_at,total / 1,c1,2024-01-05,9.5 / 2,c2,2024-02-01,3 / 3,c1,2024-03-09,7",
  lines: "order_id,quantity / 1,2 / 3,1 / 3,4",
};

export const partsOf = (tables: Tables): Parts =>
  Object.fromEntries(
    Object.entries(tables).map(([name, rows]) => [name.includes(".") ? name : `tables.${name}`, lines(rows)]),
  );

export const linked = (tables: Tables, options?: DatasetOptions): Promise<Imported> =>
  imported(partsOf(tables), options);

export const tableOf = ({ report }: Imported, table: string): TableReport | undefined =>
  report.tables?.find(({ name }) => name === table);

/** "child>parent" for each row that is linked. */
export function linksOf(dataset: Imported, table: string, column: string): string[] {
  const index = dataset.graph.relations.findIndex(({ src, name }) => src === table && name === column);
  return edgesOf(dataset, index).sort();
}

export function daysOf({ graph }: Imported, table: string): (string | null)[] {
  const nodes = graph.nodeTypes.find(({ name }) => name === table);
  const column = nodes?.times?.find(({ name }) => name === nodes.time);
  const times = column ? [...viewArray(column.values, Float64Array)] : [];
  return times.map((time) => (Number.isNaN(time) ? null : new Date(1000 * time).toISOString().slice(0, 10)));
}

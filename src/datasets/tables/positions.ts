// Whether a table's first columns are likely enough to be its ids, when no header says so.
import type { Table } from "./table.js";
import { fold, isUsual } from "./usual-names.js";

const FRACTION = /^[+-]?\d*[.,]\d*[1-9]\d*(e[+-]?\d+)?$/i;
const MEASURE = /^(weights?|value|amount|count|score|rating|sign|type|relation|label)$/;

const holdsFractions = ({ sample }: Table, cell: number): boolean => sample.some((cells) => FRACTION.test(cells[cell]));

/** Not behind a column without a name, which may be the ids or a data frame's index. */
export function mayBeId(table: Table, cell: number): boolean {
  const name = table.names[cell];
  if (table.isUnnamed(0) && !/(id|name|key)$/.test(fold(name))) return false;
  return !isUsual("label", name) && !isUsual("split", name) && !holdsFractions(table, cell);
}

/** `cells` are the columns that have no role yet. The first might number the edges, as in "transfer,account,shop". */
export function mayBeEnds(table: Table, cells: number[]): boolean {
  const [first, second, ...others] = cells.map((cell) => fold(table.names[cell]));
  if (holdsFractions(table, cells[0]) || holdsFractions(table, cells[1])) return false;
  if (!table.hasHeader) return true;
  if ([first, second].some((name) => /^(id|edgeid|index)$/.test(name) || isUsual("time", name))) return false;
  const areTwins = first.slice(0, -1) === second.slice(0, -1);
  const areOnlyIds = first.endsWith("id") && second.endsWith("id") && !others.some((name) => name.endsWith("id"));
  return areTwins || areOnlyIds || others.every((name) => MEASURE.test(name) || isUsual("time", name));
}

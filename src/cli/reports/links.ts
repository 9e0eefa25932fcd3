import type { DatasetReport, TableReport } from "../../spec/report.js";
import { table } from "../terminal.js";

const referencesOf = ({ references }: TableReport): string =>
  Object.entries(references)
    .map(([column, parent]) => `${column} → ${parent}`)
    .join(", ");

const timeOf = ({ time, timeFrom }: TableReport): string =>
  timeFrom ? `through ${timeFrom.join(", ")}` : (time ?? "-");

/** How a dataset's tables link. Nothing for other datasets. */
export function linkLines({ tables, nodeTypes }: DatasetReport): string[] {
  if (!tables) return [];
  const rows = tables.map((linked) => [
    linked.name,
    nodeTypes.find(({ name }) => name === linked.name)?.count.toLocaleString("en") ?? "",
    [linked.id ?? "-"].flat().join("+"),
    timeOf(linked),
    referencesOf(linked),
  ]);
  return table([["table", "rows", "key", "time", "references"], ...rows]).map((line) => `  ${line}`);
}

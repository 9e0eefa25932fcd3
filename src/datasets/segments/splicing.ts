// What is at hand when an imported excerpt is put back into its base.
import type { DatasetReport } from "../../spec/report.js";
import type { StoredGraph } from "../store/manifest.js";
import type { ColumnSetting } from "./columns.js";
import type { Picked } from "./selection.js";

export interface Splicing extends ColumnSetting {
  base: StoredGraph;
  report: DatasetReport;
  picked: Picked;
  /** As it was written, before the addition. */
  excerpt: StoredGraph;
  scratch: string;
}

/** From a node's row in the imported excerpt to its row in the new version. */
export function wholeRows({ base, picked }: Splicing, type: string): (row: number) => number {
  const t = base.nodeTypes.findIndex(({ name }) => name === type);
  const rows = picked.nodes[t];
  const { count } = base.nodeTypes[t];
  return (row) => (row < rows.length ? rows[row] : count + row - rows.length);
}

// The ids of a linked table without a key are its row numbers, which a removal must not shift.
import type { ImportedGraph } from "../context.js";
import type { Draft } from "../store/draft.js";
import { readManifest } from "../store/manifest.js";
import type { OpenDataset } from "../store/open.js";
import { StringTable, storeIds } from "../store/string-table.js";
import type { Removed } from "./removal/removed.js";

/** Where numbers are missing, the rows that stay get theirs as stored ids, and a new row gets one that no row has had. */
export function keepRowNumbers(
  draft: Draft,
  { graph }: ImportedGraph,
  base: OpenDataset,
  baseFolder: string,
  removed: Removed,
): void {
  const { nodeTypes } = readManifest(baseFolder);
  for (const nodes of graph.nodeTypes) {
    const before = nodeTypes.find(({ name }) => name === nodes.name);
    if (nodes.ids || !before) continue;
    const { idOf } = base.ids(nodes.name);
    const gone = removed.nodes(nodes.name);
    let next = before.nextNumber ?? Number(idOf(before.count - 1)) + 1;
    if (gone.size === 0 && next === before.count) continue;
    const kept = gone.others(before.count);
    const ids = new StringTable();
    for (let row = 0; row < nodes.count; row++) {
      const id = Buffer.from(row < kept.length ? idOf(kept[row]) : String(next++));
      ids.intern(id, 0, id.length);
    }
    nodes.ids = storeIds(draft, ids);
    nodes.nextNumber = next;
  }
}

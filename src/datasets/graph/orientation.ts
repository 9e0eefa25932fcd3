// Signs of whether a relation within one type is really directed, or only lists each of its pairs once.
import { naturalOrder } from "../../spec/natural-order.js";
import { openArray, openElements } from "../store/array-files.js";
import type { StoredNodes, StoredRelation } from "../store/manifest.js";
import { stringReader } from "../store/open.js";
import { sampledRows } from "../store/sampled-rows.js";

/** Fewer edges than this may all go one way by chance. */
const FEWEST_ORDERED = 20;
const ORDERED_SHARE = 0.99;
/** This many edges tell that share to a tenth of a percent, and spare sorting all the ids. */
const SAMPLE = 10_000;

/** `ends` is [edges, 2], as ranks. */
function goOneWay(ends: ArrayLike<number>): boolean {
  const edges = ends.length / 2;
  let rising = 0;
  for (let at = 0; at < ends.length; at += 2) if (ends[at] < ends[at + 1]) rising++;
  return edges >= FEWEST_ORDERED && Math.max(rising, edges - rising) >= ORDERED_SHARE * edges;
}

/** Nodes that were numbered as the edges met them have their sources first in any list, so only their ids tell. */
export function isOrdered(
  relation: StoredRelation,
  nodes: Pick<StoredNodes, "ids" | "count"> & { inOrderMet?: boolean },
): boolean {
  const offsets = openArray<Float64Array>(relation.offsets, Float64Array);
  const sources = openElements(relation.sources);
  let v = 0;
  const ends = sampledRows(relation.count, SAMPLE).flatMap((edge) => {
    while (offsets[v + 1] <= edge) v++;
    const u = sources.at(edge);
    return u === v ? [] : [u, v];
  });
  if (!nodes.inOrderMet && goOneWay(ends)) return true;
  if (!nodes.ids) return false;
  const ranks = new Int32Array(ends.length);
  for (const [rank, end] of naturalOrder(ends.map(stringReader(nodes.ids))).entries()) ranks[end] = rank;
  return goOneWay(ranks);
}

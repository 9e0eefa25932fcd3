// The test links that are new to two models, as the lists that their sources should get.

import { isRelation } from "../../../spec/defaults/look-up.js";
import { timeColumnOf } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { sum } from "../../../spec/sums.js";
import { SPLIT_CODES } from "../../graph/data.js";
import { pairsOf } from "../../graph/pairs.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { byPair, type LinkSplit } from "../../splits/links.js";
import { listScorer } from "../comparison/lists.js";
import { timingOf, type UnseenExamples, unseenRows } from "../comparison/unseen.js";
import type { GraphWithIds } from "../dataset.js";
import { isTimed } from "../subgraph/defaults.js";
import { linkTask } from "./options.js";

/** Timed links are asked for as of the first of them. Others are asked for on the compared model's dataset, which lacks them. */
export function unseenLinks(
  spec: TrainSpec,
  dataset: GraphWithIds,
  split: LinkSplit,
  seen: Uint8Array,
): UnseenExamples {
  const { graph } = dataset;
  const task = linkTask(spec);
  const r = graph.relations.findIndex((relation) => isRelation(relation, task.relation));
  const stored = graph.relations[r];
  const edges = wholeGraph(graph).relations[r];
  const timed = isTimed(task);
  const column = timed || spec.split.kind === "time" ? timeColumnOf(stored, spec.split) : undefined;
  const timing = timingOf(stored, column);
  // Without repeats an example is a pair, at the time of its first edge.
  const links = split.times ? { seen, times: timing?.times } : byPair(stored, edges, seen, column);
  const { times } = links;
  const { rows: later, after } = unseenRows(split.parts, links.seen, timing && times && { ...timing, times });
  const rows = timed ? later : later.filter((row) => links.seen[row] === SPLIT_CODES.none);
  const { sources, destinations } = pairsOf(edges);
  const wanted = new Map<number, Set<number>>();
  for (const row of rows) wanted.set(sources[row], (wanted.get(sources[row]) ?? new Set()).add(destinations[row]));
  const asked = {
    asOf: timed && times ? rows.reduce((first, row) => Math.min(first, times[row]), Infinity) : undefined,
    sources: Int32Array.from(wanted.keys()),
    wanted: (source: number) => wanted.get(source) ?? new Set<number>(),
  };
  const listed = sum(Array.from(wanted.values(), ({ size }) => size));
  return {
    count: split.symmetric ? Math.ceil(listed / 2) : listed,
    after,
    needsEarlierDataset: !timed,
    score: listScorer([asked], {
      sourceIds: dataset.ids(stored.src),
      itemIds: dataset.ids(stored.dst),
      itemCount: nodeSet(graph, stored.dst).count,
      repeats: Boolean(task.repeats),
    }),
  };
}

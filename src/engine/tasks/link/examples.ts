// A link task's examples: the edges of one relation.

import { isRelation } from "../../../spec/defaults/look-up.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { timeFormatter } from "../../../spec/times.js";
import { isNumberColumn } from "../../graph/columns/cells.js";
import type { GraphData, Relation } from "../../graph/data.js";
import { pairsOf } from "../../graph/pairs.js";
import type { Graph } from "../../graph/whole.js";
import { wholeGraph } from "../../graph/whole.js";
import { matchEvents, splitLinkEvents } from "../../splits/link-events.js";
import type { LinkSplit } from "../../splits/links.js";
import { findPair, splitLinks, splitTimes } from "../../splits/links.js";
import type { GraphWithIds } from "../dataset.js";
import { digestEdges, matchRows } from "../dataset.js";
import type { ExampleIdentity, Examples, TaskSetting } from "../definition.js";
import { sharedInputs } from "../networks.js";
import { isTimed } from "../subgraph/defaults.js";
import { linkTask } from "./options.js";
import { createLinkTask } from "./task.js";
import { createTimedLinkTask } from "./timed-task.js";
import { unseenLinks } from "./unseen.js";

/** A split by event also has each link's time, which `format` writes. */
export function* linkSplitTable(
  split: LinkSplit,
  dataset: GraphWithIds,
  [src, , dst]: string[],
  format: (time: number) => string = String,
): Generator<string[]> {
  const from = dataset.ids(src);
  const to = dataset.ids(dst);
  yield ["src", "dst", ...(split.times ? ["time"] : []), "split"];
  for (const name of SPLITS) {
    const { sources, destinations } = split[name];
    const times = split.times?.[name];
    for (let i = 0; i < sources.length; i++)
      yield [from.idOf(sources[i]), to.idOf(destinations[i]), ...(times ? [format(times[i])] : []), name];
  }
}

const storedRelation = ({ relations }: GraphData, { relation = [] }: TaskSpec): Relation =>
  relations[relations.findIndex((one) => isRelation(one, relation))];

function splitOf(
  graph: GraphData,
  spec: TrainSpec,
  { earlierParts, trainsOnAll }: Partial<TaskSetting> = {},
): LinkSplit {
  const { relation, repeats } = linkTask(spec);
  return repeats && spec.split.kind === "time"
    ? splitLinkEvents(graph, relation, spec.split, trainsOnAll, earlierParts)
    : splitLinks(graph, relation, spec.split, earlierParts, trainsOnAll);
}

export function prepareLinks(prepared: TrainSpec, setting: TaskSetting): Examples {
  const { dataset } = setting;
  const { relation } = linkTask(prepared);
  const split = splitOf(dataset.graph, prepared, setting);
  const column = prepared.split.kind === "time" ? prepared.split.column : "";
  const isDate = !isNumberColumn(storedRelation(dataset.graph, prepared.task), column);
  const inputsOf = sharedInputs(dataset.graph, { withheld: split.withheld });
  return {
    trainCount: split.train.sources.length,
    parts: split.parts,
    unseen: (seen) => unseenLinks(prepared, dataset, split, seen),
    splitTable: () => linkSplitTable(split, dataset, relation, timeFormatter(isDate)),
    build: (spec, options) =>
      isTimed(spec.task)
        ? createTimedLinkTask(spec, setting, options, split)
        : createLinkTask(spec, setting, options.ranks, split, inputsOf(spec, options.origin)),
  };
}

function edgesOf({ graph }: GraphWithIds, { relation = [] }: TaskSpec): Graph["relations"][number] {
  return wholeGraph(graph).relations[graph.relations.findIndex((one) => isRelation(one, relation))];
}

export const LINK_IDENTITY: ExampleIdentity = {
  count: (dataset, task) => edgesOf(dataset, task).sources.length,
  match(from, to, task, split) {
    const relation = edgesOf(to, task);
    const sourceRows = matchRows(from, to, relation.src);
    const destinationRows = matchRows(from, to, relation.dst);
    const { sources, destinations } = pairsOf(edgesOf(from, task));
    const firsts = sources.map((source, e) => findPair(relation, sourceRows[source], destinationRows[destinations[e]]));
    if (!task.repeats || split?.kind !== "time") return firsts;
    const timesIn = ({ graph }: GraphWithIds): Float64Array => splitTimes(storedRelation(graph, task), split.column);
    return matchEvents(firsts, timesIn(from), pairsOf(relation), timesIn(to));
  },
  digest: (dataset, task) => digestEdges(edgesOf(dataset, task)),
  redraw: ({ graph }, spec) => splitOf(graph, spec).parts,
};

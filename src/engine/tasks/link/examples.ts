// A link task's examples: the edges of one relation.

import { isRelation } from "../../../spec/defaults/look-up.js";
import { SPLITS } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { pairsOf } from "../../graph/pairs.js";
import type { Graph } from "../../graph/whole.js";
import { wholeGraph } from "../../graph/whole.js";
import type { LinkSplit } from "../../splits/links.js";
import { findPair, splitLinks } from "../../splits/links.js";
import type { GraphWithIds } from "../dataset.js";
import { digestEdges, matchRows } from "../dataset.js";
import type { ExampleIdentity, Examples, TaskSetting } from "../definition.js";
import { sharedInputs } from "../networks.js";
import { isTimed } from "../subgraph/defaults.js";
import { linkTask } from "./options.js";
import { createLinkTask } from "./task.js";
import { createTimedLinkTask } from "./timed-task.js";

export function* linkSplitTable(split: LinkSplit, dataset: GraphWithIds, [src, , dst]: string[]): Generator<string[]> {
  const from = dataset.ids(src);
  const to = dataset.ids(dst);
  yield ["src", "dst", "split"];
  for (const name of SPLITS) {
    const { sources, destinations } = split[name];
    for (let i = 0; i < sources.length; i++) yield [from.idOf(sources[i]), to.idOf(destinations[i]), name];
  }
}

export function prepareLinks(prepared: TrainSpec, setting: TaskSetting): Examples {
  const { dataset, earlierParts } = setting;
  const { relation } = linkTask(prepared);
  const split = splitLinks(dataset.graph, relation, prepared.split, earlierParts, setting.trainsOnAll);
  const inputsOf = sharedInputs(dataset.graph, { withheld: split.withheld });
  return {
    trainCount: split.train.sources.length,
    parts: split.parts,
    splitTable: () => linkSplitTable(split, dataset, relation),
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
  match(from, to, task) {
    const relation = edgesOf(to, task);
    const sourceRows = matchRows(from, to, relation.src);
    const destinationRows = matchRows(from, to, relation.dst);
    const { sources, destinations } = pairsOf(edgesOf(from, task));
    return sources.map((source, e) => findPair(relation, sourceRows[source], destinationRows[destinations[e]]));
  },
  digest: (dataset, task) => digestEdges(edgesOf(dataset, task)),
  redraw: ({ graph }, spec) => splitLinks(graph, linkTask(spec).relation, spec.split).parts,
};

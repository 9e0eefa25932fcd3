// A trace takes time by layers · relations, and the server waits for it. Memory grows evenly with each of the two, so a
// large model's is worked out from traces of small ones.

import { MANY_RELATIONS } from "../../engine/ops/merged-relations.js";
import type { BlockSize } from "../../engine/samplers/sizes.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";

/** Layers · relations. Up to this many are traced as they are. */
const MOST_CONVOLUTIONS = 64;
/** The first, the last and one between them. */
const FEW_LAYERS = 3;
/** What the second trace adds to the most numerous relations. */
const ADDED_RELATIONS = 16;

type Relations = DatasetReport["relations"];
type Sizes<Name extends string> = Record<Name, number>;

/** The sizes after `steps` steps like that from `first` to `second`. */
function extended<Name extends string>(first: Sizes<Name>, second: Sizes<Name>, steps: number): Sizes<Name> {
  const sizes = { ...first };
  for (const name in sizes) sizes[name] += steps * Math.max(0, second[name] - first[name]);
  return sizes;
}

function groupedByEnds(relations: Relations): Relations[] {
  const groups = new Map<string, Relations>();
  for (const relation of relations) {
    const ends = JSON.stringify([relation.src, relation.dst]);
    const group = groups.get(ends) ?? [];
    group.push(relation);
    groups.set(ends, group);
  }
  return [...groups.values()];
}

/** Enough relations to be applied together, and a share of the rest. Each has the group's mean number of edges. */
function thinned(group: Relations, share: number): Relations {
  if (group.length <= MANY_RELATIONS) return group;
  const count = Math.round(sum(group.map((relation) => relation.count)) / group.length);
  const kept = MANY_RELATIONS + Math.round(share * (group.length - MANY_RELATIONS));
  return group.slice(0, kept).map((relation) => ({ ...relation, count }));
}

/** Blocks of the mean size, so that any few of them stand for the rest. */
export function evenBlocks(blocks: BlockSize[]): BlockSize[] {
  const nodes = sum(blocks.map(({ sources, destinations }) => sources + destinations)) / (2 * blocks.length);
  const edges = sum(blocks.map((block) => block.edges)) / blocks.length;
  return blocks.map(() => ({ sources: nodes, destinations: nodes, edges }));
}

/** What `trace` gives for this job, or would give. */
export function extrapolate<Name extends string>(
  spec: TrainSpec,
  report: DatasetReport,
  trace: (spec: TrainSpec, report: DatasetReport) => Sizes<Name>,
): Sizes<Name> {
  const { layers } = spec.model;
  if (layers * report.relations.length <= MOST_CONVOLUTIONS) return trace(spec, report);

  function overLayers(relations: Relations): Sizes<Name> {
    const at = (depth: number): Sizes<Name> =>
      trace({ ...spec, model: { ...spec.model, layers: depth } }, { ...report, relations });
    if (layers <= 2 * FEW_LAYERS) return at(layers);
    return extended(at(FEW_LAYERS), at(FEW_LAYERS + 1), layers - FEW_LAYERS);
  }

  const groups = groupedByEnds(report.relations);
  const most = Math.max(...groups.map(({ length }) => length));
  if (most <= 2 * MANY_RELATIONS + ADDED_RELATIONS) return overLayers(report.relations);
  const steps = (most - MANY_RELATIONS) / ADDED_RELATIONS;
  const withShare = (share: number): Sizes<Name> => overLayers(groups.flatMap((group) => thinned(group, share)));
  return extended(withShare(0), withShare(1 / steps), steps);
}

// What a profile job samples: a type's nodes, or a relation's links.

import type { OpenDataset } from "../../datasets/store/open.js";
import type { HostBlock } from "../../engine/graph/block.js";
import type { Withheld } from "../../engine/graph/drawable.js";
import { pairsOf } from "../../engine/graph/pairs.js";
import { nodeSet, wholeGraph } from "../../engine/graph/whole.js";
import { linkFields, seedFields } from "../../engine/profiling/dump.js";
import type { ProfileHost } from "../../engine/profiling/loop.js";
import { replicaOf } from "../../engine/ranks/share.js";
import { partitionFor } from "../../engine/samplers/sampling.js";
import type { ProcessGroup } from "../../engine/samplers/shard.js";
import { splitLinks } from "../../engine/splits/links.js";
import { batchFault, type Reference, zeroEdges } from "../../engine/tasks/batch-check.js";
import { linkFault, pairSet } from "../../engine/tasks/link/batch-check.js";
import { linkBatches } from "../../engine/tasks/link/batches.js";
import { nodeBatches } from "../../engine/tasks/node/batches.js";
import { seedRows } from "../../engine/tasks/node/profile.js";
import { type Batch, linksOf, type Task } from "../../engine/tasks/task.js";
import type { Device } from "../../engine/tensor/device.js";
import { profileLayers } from "../../planning/profile.js";
import { isRelation } from "../../spec/defaults/look-up.js";
import type { LinkSampling, ProfileSpec } from "../../spec/job-spec.js";
import type { RunContext, RunProduct } from "./context.js";
import { partitionFolder, partitionResult } from "./partition.js";
import { writeLinkSplit } from "./split-file.js";

interface Setting {
  spec: ProfileSpec;
  dataset: OpenDataset;
  context: RunContext;
  device?: Device;
  group: ProcessGroup;
}

interface Profiled extends Pick<Task, "itemCount" | "sample">, Pick<ProfileHost, "localItems"> {
  /** Makes the function that says what is wrong with a batch, given its blocks on the host. */
  checker(): (batch: Batch, blocks: HostBlock[]) => string | undefined;
  /** A batch's items, as the fields of its dump. */
  fieldsOf(batch: Batch): Iterable<string>;
  result?: Partial<RunProduct["result"]>;
}

export const idsOf =
  ({ ids }: OpenDataset): Reference["idOf"] =>
  (type, row) =>
    ids(type).idOf(row);

function referenceOf({ spec: { sampler, seed }, dataset }: Setting, withheld: Withheld = []): Reference {
  const { graph } = dataset;
  return { stored: wholeGraph(graph), zeros: zeroEdges(graph, sampler, seed), withheld, sampler, idOf: idsOf(dataset) };
}

export function profiledNodes(setting: Setting): Profiled {
  const { spec, dataset, context, device, group } = setting;
  const [{ sampler, seed }, { graph }, { ranks, shard }] = [spec, dataset, group];
  const { nodeType, target = [] } = spec.task;
  const trainRows = seedRows(nodeSet(graph, nodeType), [target].flat());
  const partition = partitionFor(sampler, wholeGraph(graph), partitionFolder(context));
  return {
    itemCount: partition?.parts ?? trainRows.length,
    sample: nodeBatches(
      graph,
      { nodeType, trainRows, sampler, layers: profileLayers(sampler), seed, partition, replica: replicaOf(ranks) },
      device,
      shard,
    ),
    localItems: ({ items }) => shard?.localCount(nodeType, items) ?? items.length,
    checker() {
      const reference = referenceOf(setting);
      return ({ items }, blocks) => {
        // Under gas, one block serves every layer, and its destinations are whole parts.
        const own = partition && blocks[0].nodes[nodeType];
        const seeds = own?.ids?.subarray(0, own.destinations) ?? items;
        return batchFault({ [nodeType]: seeds }, own ? blocks.slice(0, 1) : blocks, reference);
      };
    },
    fieldsOf: ({ items }) => seedFields(items, nodeType, idsOf(dataset)),
    result: partitionResult(partition),
  };
}

/** Without a split, every stored edge of the relation is a positive. */
export function profiledLinks(task: LinkSampling, setting: Setting): Profiled {
  const { spec, dataset, context, device, group } = setting;
  const [{ sampler, seed }, { graph }, { ranks, shard }] = [spec, dataset, group];
  const r = graph.relations.findIndex((relation) => isRelation(relation, task.relation));
  const split = spec.split && splitLinks(graph, task.relation, spec.split);
  if (split && ranks.rank === 0) writeLinkSplit(context.outputFolder, split, dataset, task.relation);
  const { train: positives = pairsOf(wholeGraph(graph).relations[r]), symmetric = false, withheld = [] } = split ?? {};
  const batching = {
    task,
    positives,
    flips: symmetric,
    withheld,
    sampler,
    layers: profileLayers(sampler),
    seed,
    replica: replicaOf(ranks),
  };
  return {
    itemCount: positives.sources.length,
    sample: linkBatches(graph, batching, device, shard),
    localItems: (batch) => shard?.localCount(task.relation[2], linksOf(batch).ids.destinations) ?? batch.items.length,
    checker() {
      const isHeldOut = pairSet(split ? [split.val, split.test] : []);
      const reference = { ...referenceOf(setting, withheld), task, reverse: graph.relations[r].reverse, isHeldOut };
      return (batch, blocks) => linkFault(linksOf(batch), blocks, reference);
    },
    fieldsOf: (batch) => linkFields(linksOf(batch).ids, task.relation, idsOf(dataset)),
  };
}

// What a profile job samples of a type's nodes. It needs neither features nor labels.

import { findNodeType } from "../../../spec/defaults/look-up.js";
import type { ProfileSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import { rowsUpTo } from "../../graph/block.js";
import { rowReader, selectColumns } from "../../graph/columns/selection.js";
import { type NodeSet, SPLIT_CODES } from "../../graph/data.js";
import { nodeSet, wholeGraph } from "../../graph/whole.js";
import { replicaOf } from "../../ranks/share.js";
import { partitionFor } from "../../samplers/sampling.js";
import { viewArray } from "../../storage/arrays.js";
import { labelledCount } from "../../targets/defaults.js";
import { batchFault, referenceOf } from "../batch-check.js";
import type { Profiled, ProfileSetting, TaskSampling } from "../definition.js";
import { partitionResult } from "../networks.js";
import { nodeBatches } from "./batches.js";

/** To be asked for rows in rising order. */
function isFilledIn(nodes: NodeSet, column: string): (row: number) => boolean {
  const category = nodes.categories.find(({ name }) => name === column);
  if (category) {
    const codes = viewArray(category.codes, Int32Array);
    return (row) => codes[row] >= 0;
  }
  const selection = selectColumns(nodes, [column]);
  const read = rowReader(selection);
  return (row) => {
    let blanks = 0;
    read(row, (_, value) => {
      blanks += Number(Number.isNaN(value));
    });
    return blanks < selection.width;
  };
}

/** The given split's training nodes, else those with a value in any of `targets`, else all. */
function seedRows(nodes: NodeSet, targets: string[]): Int32Array {
  const all = rowsUpTo(nodes.count);
  const codes = viewArray(nodes.split ?? new Uint8Array(), Uint8Array);
  if (codes.includes(SPLIT_CODES.train)) return all.filter((row) => codes[row] === SPLIT_CODES.train);
  const columns = targets.map((name) => isFilledIn(nodes, name));
  const labelled = all.filter((row) => columns.some((isFilled) => isFilled(row)));
  return labelled.length > 0 ? labelled : all;
}

function openProfile(spec: ProfileSpec, { dataset, partitionFolder, group, layers, device }: ProfileSetting): Profiled {
  const { sampler, seed } = spec;
  const { graph } = dataset;
  const { ranks, shard } = group;
  const { nodeType, target = [] } = spec.task;
  const trainRows = seedRows(nodeSet(graph, nodeType), [target].flat());
  const partition = partitionFor(sampler, wholeGraph(graph), partitionFolder);
  return {
    itemCount: partition?.parts ?? trainRows.length,
    sample: nodeBatches(
      graph,
      { nodeType, trainRows, sampler, layers, seed, partition, replica: replicaOf(ranks) },
      device,
      shard,
    ),
    localItems: ({ items }) => shard?.localCount(nodeType, items) ?? items.length,
    checker() {
      const reference = referenceOf(spec, dataset);
      return ({ items }, blocks) => {
        // Under gas, one block serves every layer, and its destinations are whole parts.
        const own = partition && blocks[0].nodes[nodeType];
        const seeds = own?.ids?.subarray(0, own.destinations) ?? items;
        return batchFault({ [nodeType]: seeds }, own ? blocks.slice(0, 1) : blocks, reference);
      };
    },
    listsOf: ({ items }) => ({ seeds: Array.from(items, (row) => dataset.ids(nodeType).idOf(row)) }),
    result: partitionResult(partition),
  };
}

export const NODE_SAMPLING: TaskSampling = {
  resolveProfile({ task = {}, split }, report) {
    if (split) {
      const detail = 'split applies only to a profile of links. Remove it, or set task.kind to "link-prediction".';
      throw unworkable("inapplicable-option", "/split", detail);
    }
    const nodes = findNodeType(report, task.nodeType, "/task/nodeType");
    if (nodes.count === 0) {
      throw unworkable("no-nodes", "/task/nodeType", `There is no "${nodes.name}" to sample from. Name another type.`);
    }
    return { task: { target: nodes.label, ...task, nodeType: nodes.name }, warnings: [] };
  },
  profileSize({ task: { nodeType, target } }, report) {
    const nodes = findNodeType(report, nodeType, "/task/nodeType");
    const labelled = target === undefined ? 0 : labelledCount({ target }, nodes);
    return { count: nodes.split?.train || labelled || nodes.count, bytes: 0 };
  },
  openProfile,
};

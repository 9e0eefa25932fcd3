// Node examples that have times, or that come from a table of labels. Each reads a subgraph of its own.

import { createHash } from "node:crypto";
import { timeColumnOf } from "../../../spec/defaults/split.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import type { NodeTypeReport } from "../../../spec/report.js";
import type { TaskSpec } from "../../../spec/requests/task.js";
import { edgeTotal } from "../../../spec/sums.js";
import { parseDuration } from "../../../spec/times.js";
import { rowsUpTo } from "../../graph/block.js";
import { nodeSet } from "../../graph/whole.js";
import { exampleTable } from "../../network/subgraph/source.js";
import { timesOf } from "../../network/subgraph/table.js";
import { pickRows } from "../../ops/pairs.js";
import { selectRows } from "../../ops/rows.js";
import { splitNodes } from "../../splits/nodes.js";
import { viewArray } from "../../storage/arrays.js";
import { columnTask } from "../../targets/defaults.js";
import { previousLabels } from "../../targets/last-baseline.js";
import { askNodes } from "../comparison/questions.js";
import type { GraphWithIds } from "../dataset.js";
import type { ExampleIdentity, Examples, TaskSetting } from "../definition.js";
import type { EdgeFacts } from "../edge-defaults.js";
import { examplesReport, ROW_IDENTITY } from "../rows.js";
import { isTimed, isTooEarly, tooEarly } from "../subgraph/defaults.js";
import { prepareSubgraphExamples } from "../subgraph/prepare.js";
import type { HeadMaker } from "../subgraph/task.js";
export const readsOwnSubgraph = (task: TaskSpec, nodes: NodeTypeReport): boolean =>
  isTimed(task) || examplesReport(nodes, task.target) !== nodes;

/** Refuses what the report already shows. The job counts exactly. */
export function checkEarly({ task, split, report }: EdgeFacts, table: NodeTypeReport, labelled: number): void {
  const linked = table.columns.find(({ name }) => name === timeColumnOf(table, split))?.linked;
  if (!isTimed(task) || task.after !== undefined || linked === undefined || edgeTotal(report) === 0) return;
  if (isTooEarly(linked, labelled)) throw tooEarly(linked, labelled);
}

export const nodeHead: HeadMaker =
  (_built, { spec }) =>
  ({ outputs, embeddings }, { seedRows: [rows] }) => ({
    outputs: pickRows(outputs[spec.task.nodeType], rows),
    embeddings: () => selectRows(embeddings[spec.task.nodeType], rows),
  });

/** Nothing where the examples read the whole graph. */
export function prepareTimedNodes(spec: TrainSpec, setting: TaskSetting): Examples | undefined {
  const nodes = nodeSet(setting.dataset.graph, spec.task.nodeType);
  const table = exampleTable(nodes, spec.task.target);
  if (!isTimed(spec.task) && !table.nodes && !spec.features.summaries) return undefined;
  const column = timeColumnOf(table, spec.split);
  const ends = table.nodes ? viewArray(table.nodes, Int32Array) : rowsUpTo(nodes.count);
  const times = column === undefined ? undefined : timesOf(table, column);
  const previous = table.nodes && times && (() => previousLabels(table, columnTask(spec), ends, times));
  const rows = { table, types: [nodes.name], ends: [ends], times, previous };
  const { after, labelDelay } = spec.task;
  // A node with a time of its own is read as of that by default.
  const asOf = table.nodes && isTimed(spec.task) ? times?.map((time) => time + parseDuration(after)) : undefined;
  return prepareSubgraphExamples(spec, setting, rows, {
    items: "nodes",
    idHeaders: ["id"],
    head: nodeHead,
    split: (examples, strata) =>
      splitNodes(examples, strata, spec.split, setting.earlierParts, "node", parseDuration(labelDelay)),
    ask: askNodes(setting.dataset.ids(nodes.name), ends, asOf),
  });
}

function labelsOf(
  { graph }: GraphWithIds,
  { nodeType, target }: TaskSpec,
): { nodes: Int32Array; times: Float64Array } | undefined {
  const table = exampleTable(nodeSet(graph, nodeType), target);
  return table.nodes && { nodes: viewArray(table.nodes, Int32Array), times: timesOf(table, table.time ?? "") };
}

/** A row of a table of labels is known by its node and its time. */
export const NODE_IDENTITY: ExampleIdentity = {
  ...ROW_IDENTITY,
  count: (dataset, task) => labelsOf(dataset, task)?.nodes.length ?? ROW_IDENTITY.count(dataset, task),
  match(from, to, task) {
    const nodes = ROW_IDENTITY.match(from, to, task);
    const before = labelsOf(from, task);
    const now = labelsOf(to, task);
    if (!before || !now) return before || now ? new Int32Array(NODE_IDENTITY.count(from, task)).fill(-1) : nodes;
    const rows = new Map<string, number[]>();
    for (const [row, node] of now.nodes.entries()) {
      const key = `${node} ${now.times[row]}`;
      if (!rows.get(key)?.push(row)) rows.set(key, [row]);
    }
    return before.nodes.map((node, row) => rows.get(`${nodes[node]} ${before.times[row]}`)?.shift() ?? -1);
  },
  digest(dataset, task) {
    const labels = labelsOf(dataset, task);
    return labels && createHash("sha256").update(labels.nodes).update(labels.times).digest("hex");
  },
};

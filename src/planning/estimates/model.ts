// A model's shape and its blocks' sizes by type, from a dataset's report.

import { relationKey } from "../../engine/graph/block.js";
import { stateWidth, typesByLayer } from "../../engine/models/create.js";
import type { BlockSketch, TracedShape } from "../../engine/models/trace.js";
import { labelWidth } from "../../engine/network/label-input.js";
import { learnedWidthsOf } from "../../engine/network/network.js";
import { readsWholeGraph, samplerKind } from "../../engine/samplers/kinds.js";
import type { BlockSize } from "../../engine/samplers/sizes.js";
import { taskOf } from "../../engine/tasks/table.js";
import { findColumn, findNodeType } from "../../spec/defaults/look-up.js";
import { featuresOf, typesRead } from "../../spec/defaults/typed.js";
import { rareWidth, tableWidth } from "../../spec/encodings.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import { edgeInputWidth } from "./edges.js";
/** Of a node or link model, from its `messageReport`. `embeddings` counts the values of its learned rows. */
export function modelShape(spec: TrainSpec, report: DatasetReport): TracedShape & { embeddings: number } {
  const { model, task } = spec;
  const { relations } = report;
  const read = typesRead(task);
  const head = taskOf(task).sizes.outputs?.(spec, report);
  const inputs: Record<string, number> = {};
  const learned: string[] = [];
  const pieces: TracedShape["pieces"] = {};
  let embeddings = 0;
  for (const type of typesByLayer(model, relations, read)[0]) {
    const nodes = findNodeType(report, type, "/dataset");
    const { columns, embedding } = featuresOf(spec, type);
    const chosen = columns.map((name) => findColumn(nodes, name, "/dataset"));
    const dense = tableWidth(chosen, spec.features);
    const rare = rareWidth(chosen, spec.features);
    pieces[type] = { learned: embedding ?? 0, sparse: rare > dense };
    inputs[type] = (embedding ?? 0) + dense + rare;
    if (type === task.nodeType) inputs[type] += labelWidth(spec, head);
    if (embedding === inputs[type]) learned.push(type);
    embeddings += nodes.count * (embedding ?? 0);
  }
  const headless = head === undefined;
  const outputs = head ?? stateWidth(model);
  const edgeInputs = Object.fromEntries(
    relations.map((relation) => [relationKey(relation), edgeInputWidth(spec, relation)]),
  );
  const learnedWidths = learnedWidthsOf(spec, Object.keys(inputs));
  return { inputs, relations, edgeInputs, outputs, read, learned, learnedWidths, headless, pieces, embeddings };
}

export function wholeSketch({ nodeTypes, relations }: DatasetReport): BlockSketch {
  return {
    nodes: Object.fromEntries(nodeTypes.map(({ name, count }) => [name, { sources: count, destinations: count }])),
    edges: relations.map(({ count }) => count),
    whole: true,
  };
}

/** Shares each block's nodes among the types that its layer reads, and its edges among the relations, by their counts. */
export function sketchBlocks(spec: TrainSpec, sizes: BlockSize[], report: DatasetReport): BlockSketch[] {
  const { sampler, model, task } = spec;
  if (readsWholeGraph(sampler)) return Array<BlockSketch>(model.layers).fill(wholeSketch(report));
  const types = typesByLayer(model, report.relations, typesRead(task));
  const shared = (total: number, parts: number[]): number[] =>
    parts.map((part) => Math.round((total * part) / (sum(parts) || 1)));
  const among = (wanted: string[], total: number): number[] =>
    shared(
      total,
      report.nodeTypes.map(({ name, count }) => (wanted.includes(name) ? count : 0)),
    );

  const blocks: BlockSketch[] = [];
  let destinations = among(types[model.layers], sizes[model.layers - 1].destinations);
  for (let layer = model.layers - 1; layer >= 0; layer--) {
    const added = among(types[layer], sizes[layer].sources - sizes[layer].destinations);
    const sources = destinations.map((count, t) => count + added[t]);
    const nodes = report.nodeTypes.map(({ name }, t) => [name, { sources: sources[t], destinations: destinations[t] }]);
    const drawable = report.relations.map(({ dst, count }) => (types[layer + 1].includes(dst) ? count : 0));
    blocks.unshift({ nodes: Object.fromEntries(nodes), edges: shared(sizes[layer].edges, drawable) });
    if (samplerKind(sampler).blocks === "parts") return Array<BlockSketch>(model.layers).fill(blocks[0]);
    destinations = sources;
  }
  return blocks;
}

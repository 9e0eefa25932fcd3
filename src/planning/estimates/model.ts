// The size of a model, in floats.
import { nodeModel } from "../../engine/models/defaults.js";
import { columnTask, findColumn, findNodeType, isLinkTask, isRegression } from "../../spec/defaults/task.js";
import { featuresOf, isTyped, stateWidth, typesByLayer, typesRead } from "../../spec/defaults/typed.js";
import { encodedWidth } from "../../spec/encodings.js";
import type { ModelSpec, TrainSpec } from "../../spec/job-spec.js";
import type { DatasetReport, NodeTypeReport } from "../../spec/report.js";
import { sum } from "../../spec/sums.js";
import { relationalSize } from "./relational.js";

/** A round of message passing. `source`, `destination` and `edge` are what a step holds for each, gradients included. */
export interface LayerSize {
  inputs: number;
  outputs: number;
  weights: number;
  source: number;
  destination: number;
  edge: number;
  /** What inference holds for each node while it computes the layer, besides its input and output. */
  passing?: number;
}

export interface ModelSize {
  layers: LayerSize[];
  weights: number;
  /** The width of the first state, which APPNP and GCNII keep for all their layers; otherwise 0. */
  initial: number;
}

const linear = (inputs: number, outputs: number): number => (inputs + 1) * outputs;

/** How a layer departs from one that holds its destinations' own and aggregated inputs, an output and its gradient. */
function layerSize(model: ModelSpec, inputs: number, outputs: number, index: number): Partial<LayerSize> {
  const [first, last, { hidden }] = [index === 0, index === model.layers - 1, model];
  switch (model.kind) {
    case "sage":
    case "rgcn":
      return { weights: linear(2 * inputs, outputs) };
    case "gcn":
      return { weights: linear(inputs, outputs) };
    case "mlp":
      return { weights: linear(inputs, outputs), destination: inputs + 2 * outputs };
    case "gin":
      return {
        weights: linear(inputs, hidden) + linear(hidden, outputs),
        destination: 2 * (inputs + hidden + outputs),
      };
    case "gat": {
      const heads = last ? model.outputHeads : model.heads;
      const projected = last ? heads * outputs : outputs;
      const weights = (inputs + 2) * projected + outputs;
      return { weights, source: inputs + 2 * projected, destination: 2 * projected, passing: 2 * projected };
    }
    case "pna": {
      // The post-network reads a node's own input, and four aggregates under three scalers.
      const weights = linear(2 * inputs, inputs) + linear(13 * inputs, outputs) + linear(outputs, outputs);
      return { weights, source: 3 * inputs, passing: 14 * inputs, destination: 2 * (13 * inputs + 2 * outputs) };
    }
    case "appnp": {
      const weights = first ? linear(inputs, hidden) + linear(hidden, outputs) : 0;
      return { weights, source: first ? inputs + 2 * (hidden + outputs) : 0, destination: 2 * outputs };
    }
    case "gcnii": {
      const ends = (first ? linear(inputs, hidden) : 0) + (last ? linear(hidden, outputs) : 0);
      const weights = ends + (model.sharedWeights ? 1 : 2) * hidden ** 2;
      return { weights, source: first ? inputs + 2 * hidden : 0, destination: 4 * hidden };
    }
  }
}

export function outputWidth(spec: TrainSpec, nodes: NodeTypeReport): number {
  const task = columnTask(spec);
  const targets = nodes.columns.filter(({ name }) => [task.target].flat().includes(name));
  const classes = targets.length === 1 && !isRegression(task);
  return sum(
    targets.map(({ labels, distinct, width }) => (classes && width === 1 ? (labels ?? distinct ?? 1) : width)),
  );
}

/** Of a node or link model. `nodes` counts those of the types that it reads. */
export function modelSize(spec: TrainSpec, report: DatasetReport): ModelSize & { nodes: number } {
  const [model, { task }] = [nodeModel(spec), spec];
  const types = typesByLayer(model, report.relations, typesRead(task));
  const inputs = types[0].map((type) => {
    const [nodes, { columns, embedding }] = [findNodeType(report, type, "/dataset"), featuresOf(spec, type)];
    const width = embedding ?? sum(columns.map((name) => encodedWidth(findColumn(nodes, name, "/dataset"))));
    return { type, count: nodes.count, width, learned: embedding !== undefined };
  });
  const head = isLinkTask(task) ? undefined : outputWidth(spec, findNodeType(report, task.nodeType, "/dataset"));
  const size =
    isTyped(report) || model.skip || model.kind === "rgcn"
      ? relationalSize(model, { inputs, types, relations: report.relations, head })
      : stackSize(model, inputs[0].width, head ?? stateWidth(model));
  const embeddings = sum(inputs.map(({ count, width, learned }) => (learned ? count * width : 0)));
  return { ...size, weights: size.weights + embeddings, nodes: sum(inputs.map(({ count }) => count)) };
}

/** From `first` inputs to `last` outputs. */
export function stackSize(model: ModelSpec, first: number, last: number): ModelSize {
  // APPNP propagates its predictions.
  const state = model.kind === "appnp" ? last : stateWidth(model);
  const layers = Array.from({ length: model.layers }, (_, i): LayerSize => {
    const [inputs, outputs] = [i === 0 ? first : state, i === model.layers - 1 ? last : state];
    const usual = { inputs, outputs, weights: 0, source: 0, destination: 2 * (inputs + outputs), edge: 0 };
    return { ...usual, ...layerSize(model, inputs, outputs, i) };
  });
  return {
    layers,
    weights: sum(layers.map(({ weights }) => weights)),
    initial: model.kind === "appnp" || model.kind === "gcnii" ? state : 0,
  };
}

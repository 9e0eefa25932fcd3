// The size of a model, in floats.
import { nodeModel } from "../defaults/model.js";
import { columnTask, findColumn, isRegression } from "../defaults/task.js";
import type { ModelSpec, TrainSpec } from "../job-spec.js";
import type { NodeTypeReport } from "../report.js";
import { sum } from "./batch.js";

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

/** The width between two layers. APPNP propagates its predictions. */
function stateWidth(model: ModelSpec, outputs: number): number {
  return model.kind === "appnp" ? outputs : model.kind === "gat" ? model.heads * model.hidden : model.hidden;
}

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

export function modelSize(spec: TrainSpec, nodes: NodeTypeReport): ModelSize {
  const [{ features }, model] = [spec, nodeModel(spec)];
  const first = features.embedding ?? sum(features.columns.map((name) => findColumn(nodes, name, "/dataset").width));
  const size = stackSize(model, first, outputWidth(spec, nodes));
  return { ...size, weights: size.weights + nodes.count * (features.embedding ?? 0) };
}

/** From `first` inputs to `last` outputs. */
export function stackSize(model: ModelSpec, first: number, last: number): ModelSize {
  const state = stateWidth(model, last);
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

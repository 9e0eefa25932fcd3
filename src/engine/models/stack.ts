// Builds a model from its kind's convolution: for every relation and node type, with what lies between the layers.

import type { RelationName } from "../graph/block.js";
import { relationKey } from "../graph/block.js";
import type { Params } from "../ops/params.js";
import { edgeMessages } from "./edge-messages.js";
import type { LayeredKind, LayeredSpec } from "./kind.js";
import type { Model, ModelShape, Stage } from "./model.js";
import { normedSum } from "./norm.js";
import type { LayerOfType, Root } from "./stages.js";
import { layerStage, linearRoot, mapStage } from "./stages.js";

const DEFAULT_NAMES = { layers: "convs", conv: "", root: "self" };

export const widthOf = (kind: LayeredKind, spec: LayeredSpec): number => kind.width?.(spec) ?? spec.hidden;

/** The types that each layer takes in, followed by `read`, which the last gives out. */
export function reachedTypes(layers: number, relations: RelationName[], read: string[]): string[][] {
  const types = [read];
  while (types.length <= layers) {
    const senders = relations.filter(({ dst }) => types[0].includes(dst));
    types.unshift([...new Set([...types[0], ...senders.map(({ src }) => src)])]);
  }
  return types;
}

const isPlain = ({ inputs, relations }: ModelShape): boolean =>
  Object.keys(inputs).length === 1 &&
  relations.length <= 1 &&
  relations.every(({ src, dst }) => src === dst && src in inputs);

export function stack(kind: LayeredKind, spec: LayeredSpec, shape: ModelShape, params: Params): Model {
  const { inputs, learned = [], read = Object.keys(inputs) } = shape;
  const names = { ...DEFAULT_NAMES, ...kind.names };
  const relations = kind.reach === "none" ? [] : shape.relations;
  const types = reachedTypes(spec.layers, relations, read);
  const alone = isPlain(shape) && !spec.skip;
  const typeName = (type: string): string => (alone ? "" : type);
  // A plain graph's relation may have another name in another dataset.
  const relationName = (relation: RelationName): string =>
    alone ? "" : isPlain(shape) ? "edges" : relationKey(relation);

  const activation = kind.activation === "none" ? undefined : (kind.activation ?? "relu");
  const width = kind.input && !kind.output ? shape.outputs : widthOf(kind, spec);
  const bypass = spec.skip ? "skip" : spec.residual && activation ? "residual" : undefined;
  const uneven = kind.oneWidth && new Set(types[0].map((type) => inputs[type])).size > 1;
  const mapsInput = Boolean(kind.input || bypass || uneven);
  const mapsOutput = Boolean(kind.output || (bypass && !shape.headless));
  const around = { model: params, layer: params, shape, depth: 0, last: false };

  function inputMap(type: string): Root {
    const size = { ...around, type, name: typeName(type), inputs: inputs[type], outputs: width };
    if (kind.input) return kind.input(params, size, spec);
    const passes = learned.includes(type) && inputs[type] === width;
    const linear = passes ? {} : params.linear(`input.${type}`, inputs[type], width);
    return ({ self }) => [[linear, self]];
  }

  function outputMap(type: string): Root {
    const size = { ...around, type, name: typeName(type), inputs: width, outputs: shape.outputs, last: true };
    if (kind.output) return kind.output(params, size, spec);
    return linearRoot(params.scope(`output.${type}`, { other: true }), size);
  }

  function layerAt(index: number): Stage {
    const final = index === spec.layers - 1;
    const givesOutputs = final && !mapsOutput;
    const layer = params.scope(`${names.layers}.${index}`, {
      other: givesOutputs && !kind.oneDecay,
      inner: mapsOutput || (!givesOutputs && Boolean(activation)),
    });
    const outputs = givesOutputs ? shape.outputs : width;
    const widthAt = (type: string): number => (index > 0 || mapsInput ? width : inputs[type]);
    const activated = final && (givesOutputs || spec.skip) ? undefined : activation;
    const shared = { ...around, layer, outputs, depth: index + 1, last: final && !activated };

    const receivers = types[index + 1].map((type): LayerOfType => {
      const into = relations.filter(({ dst }) => dst === type);
      const size = { ...shared, type, inputs: widthAt(type), name: typeName(type) };
      const makeRoot = kind.root ?? (alone && into.length > 0 ? undefined : linearRoot);
      const root = makeRoot?.(layer.scope(names.root).scope(size.name), size, spec);
      const convs = into.map((relation) => {
        const name = relationName(relation);
        const ends = { ...size, name, relation, sources: widthAt(relation.src), alone };
        const conv = kind.conv?.(layer.scope(names.conv).scope(name), ends, spec);
        const edgeInputs = shape.edgeInputs?.[relationKey(relation)];
        if (!edgeInputs) return { relation, conv };
        // Layers without an activation spread outputs, which calibration scales, so their messages must not read them.
        const carried = edgeMessages(layer.scope("messages").scope(name), ends, edgeInputs, Boolean(activation));
        return { relation, conv, carried };
      });
      const sum = normedSum(params.scope(`norms.${index}`).scope(size.name), activated && spec.norm, outputs);
      return { type, root, convs, sum };
    });
    return layerStage(receivers, {
      shape,
      alone,
      bypass,
      activation: activated,
      dropout: activated ? spec.dropout : 0,
    });
  }

  const feedsLayers = kind.input && kind.output;
  return {
    inputDropout: spec.dropInput ? spec.dropout : 0,
    input: mapsInput
      ? mapStage(types[0], inputMap, { shape, alone, ...(feedsLayers && { activation, dropout: spec.dropout }) })
      : undefined,
    layers: Array.from({ length: spec.layers }, (_, index) => layerAt(index)),
    output: mapsOutput ? mapStage(read, outputMap, { shape, alone }) : undefined,
    reach: kind.reach,
  };
}

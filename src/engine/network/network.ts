// A node or link model set up on one graph: the same for training, inference jobs and predictions.

import { featuresOf, readsFeatures, typesRead } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import { withDerived } from "../features/derive.js";
import { encodeFeatures, type Features, featureRows } from "../features/encode.js";
import type { Encoder } from "../features/encoder.js";
import { SMALL_HIDDEN_SHARE, withMeanRows } from "../features/hidden-embeddings.js";
import type { TypeInput } from "../features/input.js";
import { embeddingName, type Input, joinInputs, learnedInput, sideBySide, storedInput } from "../features/input.js";
import { shardInput } from "../features/shard-input.js";
import type { BlockRelation } from "../graph/block.js";
import { edgeCount, mapTypes, NO_NODES, relationKey } from "../graph/block.js";
import type { GraphData } from "../graph/data.js";
import { completeDegrees } from "../graph/degrees.js";
import { messageRelations } from "../graph/direction.js";
import type { Withheld } from "../graph/drawable.js";
import { drawableGraph } from "../graph/drawable.js";
import type { MessageEdges } from "../graph/turned.js";
import { messageEdges } from "../graph/turned.js";
import { type Graph, nodeSet } from "../graph/whole.js";
import { createModel, passesEmbeddings, stateWidth, typesByLayer } from "../models/create.js";
import type { Model } from "../models/model.js";
import type { Indices } from "../native/operands.js";
import { Params } from "../ops/params.js";
import type { PlainRows, Rows, State } from "../ops/rows.js";
import { asConstant, isSparse, joinPieces, piecesOf, rowWidth, selectRows } from "../ops/rows.js";
import { samplerKind } from "../samplers/kinds.js";
import type { Shard } from "../samplers/shard.js";
import type { Head } from "../targets/head.js";
import { backend } from "../tensor/active.js";
import type { Tensor } from "../tensor/tensor.js";
import { fetchedWithLabels, type Labels, labelInput, labelWidth, stateWithLabels } from "./label-input.js";
import type { TrainedRelation } from "./relations.js";
import { matchRelations, relationShape } from "./relations.js";

/** All that a model is, besides its weights. */
export interface ModelDescription {
  spec: TrainSpec;
  /** By node type. */
  encoders: Record<string, Encoder>;
  /** By the key of a stored relation, where messages carry its edges' columns. */
  edgeEncoders?: Record<string, Encoder>;
  /** A link model has none: its outputs are its state. */
  head?: Head;
  /** Of the graph that it was trained on, in order. A network's description has them. */
  relations?: TrainedRelation[];
}

export interface EdgeTable {
  encoder: Encoder;
  features: Features;
  /** By edge id. */
  rows: PlainRows;
}

export interface Network {
  description: ModelDescription;
  /** The edges that carry messages. With a shard, those into its nodes. */
  graph: Graph;
  /** What a sampler needs to draw from the same edges. `messages` go with the graph's relations. */
  edges: { messages: MessageEdges[]; withheld?: Withheld; edgeIds: boolean };
  /** For each of the dataset's relations whose columns messages carry. */
  edgeTables: (EdgeTable | undefined)[];
  /** Of the types that read columns or degrees. */
  features: Record<string, Features>;
  input: Input;
  /** Every node's input, of the types that can reach an output. Of a part, the features are its own nodes'. */
  whole: State;
  model: Model;
  params: Params;
  /** The width of the model's outputs. */
  outputs: number;
  dispose(): void;
}

/** A model's `learnedWidths`. Known targets, where it reads them, come after the embedding. */
export function learnedWidthsOf(spec: TrainSpec, types: string[]): Record<string, number> {
  const ending = types.filter((type) => !(type === spec.task.nodeType && spec.features.labels));
  return Object.fromEntries(ending.map((type) => [type, featuresOf(spec, type).embedding ?? 0]));
}

function bytesBesideGraph(spec: TrainSpec, graph: Graph, features: Features[], learnedValues: number): number {
  const { sampler } = spec;
  const values = features.reduce(
    (sum, { matrix }) => sum + matrix.values.length * (matrix.layout === "sparse" ? 2 : 1),
    0,
  );
  // Embeddings have two moments, and a sampler keeps its own copy of the edges that it may draw.
  const drawable = sampler.prob !== undefined ? 2 : Number(sampler.mask !== undefined);
  // Exact inference may weigh every edge, and a step on the whole graph reverses them: two values each.
  const derived = { parts: 0, drawn: 2, whole: 4 }[samplerKind(sampler).blocks];
  return 4 * (values + 3 * learnedValues + (drawable + derived) * edgeCount(graph));
}

export interface NetworkOptions {
  withheld?: Withheld;
  shard?: Shard;
  /** By node type or relation key, features that these encoders have given before. Those that it lacks are added to it. */
  encoded?: Record<string, Features>;
}

/** With freshly drawn weights. */
export function createNetwork(
  data: GraphData,
  description: ModelDescription,
  scratchFolder: string,
  { withheld, shard, encoded = {} }: NetworkOptions = {},
): Network {
  const { spec, encoders, edgeEncoders, head } = description;
  const { model } = spec;
  const read = typesRead(spec.task);
  const params = new Params(spec.seed);
  const matched = matchRelations(data, description);
  // Weights follow the order of the relations that they were trained on.
  const trained = description.relations?.length === matched.length ? description.relations : matched;
  const { relations, edgeInputs } = relationShape({ ...description, relations: trained });
  const messages = messageEdges(data, messageRelations(matched, model.direction), shard?.book.owned);
  const edges = { messages, withheld, edgeIds: edgeEncoders !== undefined };
  const graph = shard?.graphOf(data, {}, spec.seed, edges) ?? drawableGraph(data, {}, spec.seed, edges);
  const ofEdges = data.relations.map((relation, r) => {
    const key = relationKey(matched[r]);
    const encoder = edgeEncoders?.[key];
    if (!encoder) return undefined;
    encoded[key] ??= encodeFeatures(withDerived(data, relation, encoder.derivations), encoder, scratchFolder);
    return { encoder, features: encoded[key] };
  });
  const features: Record<string, Features> = {};
  const tables: Record<string, [count: number, width: number]> = {};
  const [types] = typesByLayer(model, relations, read);
  for (const type of types) {
    const nodes = nodeSet(data, type);
    const { embedding } = featuresOf(spec, type);
    if (embedding) tables[type] = [nodes.count, embedding];
    if (readsFeatures(featuresOf(spec, type))) {
      encoded[type] ??= encodeFeatures(
        withDerived(data, nodes, encoders[type].derivations),
        encoders[type],
        scratchFolder,
        shard?.book.owned[type],
      );
      features[type] = encoded[type];
    }
  }
  const labelled = labelWidth(spec, head?.names.length);
  const learnedValues = Object.values(tables).reduce((sum, [count, width]) => sum + count * width, 0);
  const allFeatures = [...Object.values(features), ...ofEdges.flatMap((table) => table?.features ?? [])];
  // Labels have a blank table and a filled one.
  const labelBytes = labelled && 2 * 4 * labelled * nodeSet(data, spec.task.nodeType).count;
  backend().device?.place(graph, bytesBesideGraph(spec, graph, allFeatures, learnedValues) + labelBytes);
  const edgeTables = ofEdges.map((table) => table && { ...table, rows: featureRows(table.features) });
  const tablesByKey = new Map(messages.map((relation) => [relationKey(relation), edgeTables[relation.stored]]));
  function edgeRows(relation: BlockRelation): Rows {
    const rows = tablesByKey.get(relationKey(relation))?.rows as Rows;
    return relation.edgeIds ? selectRows(rows, relation.edgeIds) : rows;
  }
  const { cacheSize } = spec.runtime;
  for (const relation of shard ? graph.relations : [])
    completeDegrees(relation, shard?.book.owned[relation.dst] ?? NO_NODES, (degrees) => shard?.ranks.sum(degrees));
  function inputOf(type: string): TypeInput {
    const pieces: TypeInput[] = [];
    if (type in features) {
      const rows = featureRows(features[type]);
      pieces.push(shard ? shardInput(shard, type, rows, cacheSize) : storedInput(type, rows, cacheSize));
    }
    if (type in tables) pieces.push(learnedInput(type, tables[type], params, head ? "spectral" : "normal"));
    if (type === spec.task.nodeType && labelled > 0)
      pieces.push(labelInput(nodeSet(data, type).count, { nodeType: type, width: labelled }));
    return sideBySide(type, pieces);
  }
  const ordered = new Set([...Object.keys(features), ...types]);
  const input = joinInputs(Object.fromEntries(Array.from(ordered, (type) => [type, inputOf(type)])));
  const outputs = head?.names.length ?? stateWidth(model);
  const inputs = mapTypes(input.whole, rowWidth);
  const learned = Object.keys(tables).filter((type) => inputs[type] === tables[type][1]);
  const hiddenShare = passesEmbeddings(model) ? SMALL_HIDDEN_SHARE : undefined;
  function hideInput(rows: Rows, type: string, key: number, ids?: Indices): Rows {
    if (!(type in features && type in tables)) return rows;
    const [stored, embedded, ...rest] = piecesOf(rows);
    const table = params.variables.get(embeddingName(type)) as Tensor;
    return joinPieces([stored, withMeanRows(embedded as Tensor, table, key, ids, hiddenShare), ...rest]);
  }
  return {
    description: { ...description, relations: trained },
    graph,
    edges,
    edgeTables,
    features,
    input,
    whole: input.whole,
    model: {
      ...createModel(
        model,
        {
          inputs,
          relations,
          edgeInputs,
          edgeRows,
          graph: () => graph,
          outputs,
          read,
          learned,
          learnedWidths: learnedWidthsOf(spec, types),
          headless: !head,
        },
        params,
      ),
      hideInput,
    },
    params,
    outputs,
    dispose() {
      params.dispose();
      input.dispose();
      for (const table of edgeTables) if (table && !isSparse(table.rows)) asConstant(table.rows).table.dispose();
    },
  };
}

/** The same weights, reading every training node's target. Disposing of it frees only those. */
export function withLabels<Made extends Network>(network: Made, labels: Labels): Made {
  const { nodeType } = labels;
  const piece = labelInput(network.graph.nodes[nodeType].sources, labels);
  const whole = stateWithLabels(network.whole, nodeType, piece.whole);
  const input: Input = {
    whole,
    fetch: (block) => fetchedWithLabels(network.input.fetch(block), nodeType, piece.fetch(block.nodes[nodeType].ids)),
    dispose: () => piece.dispose(),
  };
  return { ...network, whole, input, dispose: input.dispose };
}

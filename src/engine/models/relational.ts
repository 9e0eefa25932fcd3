// Models that are applied relation by relation: a type's new rows are its self term plus a term for each relation into it.

import { MANY_RELATIONS } from "../../planning/estimates/relational.js";
import { stateWidth, typesByLayer } from "../../spec/defaults/typed.js";
import type { ModelSpec } from "../../spec/job-spec.js";
import { type Block, type BlockRelation, type RelationName, relationKey } from "../graph/block.js";
import { mergeRelations } from "../graph/merged-relations.js";
import { groupedLinear } from "../ops/grouped-linear.js";
import { type Linear, linearSum, type Term } from "../ops/linear-sum.js";
import type { Params } from "../ops/params.js";
import { pointwise } from "../ops/pointwise.js";
import { aggregate, destinations, isSparse, type Operand } from "../ops/rows.js";
import { keyOf } from "../random.js";
import type { Aggregation, Dropout } from "../tensor/kernels.js";
import { Tensor } from "../tensor/tensor.js";
import type { Model, ModelShape, Stage, StageContext, State } from "./model.js";

/** What one layer needs weights for. */
export interface LayerPlan {
  /** The width of each type that it reads. */
  inputs: Record<string, number>;
  outputs: number;
  /** Those that it computes, and the relations into them. */
  types: string[];
  relations: RelationName[];
  last: boolean;
  /** What a relation's weights are named after. */
  nameOf(relation: RelationName): string;
}

/** One relation's part of a block. */
export interface Incoming {
  sources: Operand;
  destinations: Operand;
  edges: Aggregation;
  /** Of each destination's neighbours. */
  mean: Operand;
  /** For the edges. Nothing outside training. */
  dropout(rate: number): Dropout | undefined;
}

/** One layer's terms, in the order of its plan's types and relations. */
export interface Convolution {
  selves?: Linear[];
  messages: ((incoming: Incoming) => Term)[];
  /** Where each message is just one of these times the mean, which lets many relations be applied together. */
  weights?: Tensor[];
}

export interface RelationalKind {
  /** Of the layers' weights. */
  prefix: string;
  activation: "relu" | "elu";
  /** Its layers read all types with the same weights. */
  oneWidth?: boolean;
  /** Makes the weights. What it returns is called in each pass, so it may derive tensors from them. */
  layer(params: Params, plan: LayerPlan): () => Convolution;
}

const byType = <T>(types: string[], make: (type: string, i: number) => T): Record<string, T> =>
  Object.fromEntries(types.map((type, i) => [type, make(type, i)]));

const isPlain = ({ inputs, relations }: ModelShape): boolean =>
  Object.keys(inputs).length === 1 &&
  relations.length <= 1 &&
  relations.every(({ src, dst }) => src === dst && src in inputs);

const computed = (operand: Operand): Operand => ({ rows: linearSum([[{}, operand]]), count: operand.count });

function relationsOf(block: Block, keys: string[]): BlockRelation[] {
  const byKey = new Map(block.relations.map((relation) => [relationKey(relation), relation]));
  return keys.map((key) => {
    const relation = byKey.get(key);
    if (!relation) throw new Error(`The block has no relation ${key}.`);
    return relation;
  });
}

/** For relations between the same two types: the sums of their messages and of their means. Nothing without edges. */
function mergedMessages(
  block: Block,
  state: State,
  relations: BlockRelation[],
  weights: Tensor[],
): { message: Operand; mean: Operand } | undefined {
  const [{ src, dst }] = relations;
  const count = block.nodes[dst].destinations;
  const { toSlots, toDestinations, starts, slots } = mergeRelations(relations, block.nodes[src].sources, count);
  if (slots === 0) return undefined;
  const means = linearSum([[{}, { rows: state[src], count: slots, edges: toSlots }]]);
  return {
    message: { rows: groupedLinear(means, starts, weights), count, edges: toDestinations },
    mean: { rows: means, count, edges: toDestinations },
  };
}

function incomingOf(
  block: Block,
  state: State,
  context: StageContext,
  relation: BlockRelation,
  keepMean: boolean,
): Incoming {
  const { src, dst } = relation;
  const mean = aggregate(block, relation, state[src], "mean");
  return {
    sources: { rows: state[src], count: block.nodes[src].sources },
    destinations: destinations(block, dst, state[dst]),
    edges: mean.edges,
    mean: keepMean ? computed(mean) : mean,
    dropout(rate) {
      // An edge's ends are of two types, which one list of ids cannot name, so the mask goes by rows of the block.
      const own = context.dropout(dst, rate);
      return own && { rate, key: keyOf(own.key, relationKey(relation)) };
    },
  };
}

/** activation(layer) + the input + each relation's mean of it. */
function withSkip(terms: Term[], skipped: Operand[], activation?: RelationalKind["activation"]): Tensor {
  const skips = skipped.map((operand): Term => [{}, operand]);
  if (!activation) return linearSum([...terms, ...skips]);
  const { count } = skipped[0];
  const rows =
    activation === "relu" ? linearSum(terms, { relu: true }) : pointwise(linearSum(terms), count, { elu: true });
  return linearSum([[{}, { rows, count }], ...skips]);
}

function layerStage(
  { skip = false, dropout }: ModelSpec,
  kind: RelationalKind,
  plan: LayerPlan,
  params: Params,
): Stage {
  const convolution = kind.layer(params, plan);
  const activation = plan.last ? undefined : kind.activation;
  const keys = plan.relations.map(relationKey);
  const apply: Stage["apply"] = (block, state, context) => {
    const { selves, messages, weights } = convolution();
    const relations = relationsOf(block, keys);
    return byType(plan.types, (type, t) => {
      const own = destinations(block, type, state[type]);
      const [terms, skipped]: [Term[], Operand[]] = [selves ? [[selves[t], own]] : [], [own]];
      const into = [...relations.keys()].filter((r) => relations[r].dst === type);
      const mergedTypes = new Set<string>();
      for (const src of new Set(into.map((r) => relations[r].src))) {
        const group = into.filter((r) => relations[r].src === src);
        if (!weights || group.length < MANY_RELATIONS || isSparse(state[src])) continue;
        mergedTypes.add(src);
        const sums = mergedMessages(
          block,
          state,
          group.map((r) => relations[r]),
          group.map((r) => weights[r]),
        );
        if (!sums) continue;
        terms.push([{}, sums.message]);
        skipped.push(sums.mean);
      }
      for (const r of into) {
        if (mergedTypes.has(relations[r].src)) continue;
        const incoming = incomingOf(block, state, context, relations[r], skip);
        terms.push(messages[r](incoming));
        skipped.push(incoming.mean);
      }
      return skip ? withSkip(terms, skipped, activation) : linearSum(terms, context.activation(type));
    });
  };
  return { apply, activation: skip ? undefined : activation, dropout: plan.last ? 0 : dropout };
}

/** A linear map of each node alone. A type that is given `{}` passes as it is. */
function mapStage(linears: Record<string, Linear>): Stage {
  const apply: Stage["apply"] = (block, state) =>
    byType(Object.keys(linears), (type) => {
      const [linear, rows] = [linears[type], state[type]];
      return !linear.weight && rows instanceof Tensor ? rows : linearSum([[linear, destinations(block, type, rows)]]);
    });
  return { apply, dropout: 0 };
}

export function relational(spec: ModelSpec, shape: ModelShape, params: Params, kind: RelationalKind): Model {
  const { inputs, outputs, learned = [], read = Object.keys(inputs) } = shape;
  const [types, width] = [typesByLayer(spec, shape.relations, read), stateWidth(spec)];
  const mapsInput = spec.skip || (kind.oneWidth && new Set(types[0].map((type) => inputs[type])).size > 1);
  const mapsOutput = spec.skip && !shape.headless;
  const inputMap = (type: string): Linear =>
    learned.includes(type) && inputs[type] === width ? {} : params.linear(`input.${type}`, inputs[type], width);
  const outputMap = (type: string): Linear =>
    params.output(params.scope("output", { other: true }).linear(type, width, outputs));
  return {
    input: mapsInput ? mapStage(byType(types[0], inputMap)) : undefined,
    layers: Array.from({ length: spec.layers }, (_, i) => {
      const last = i === spec.layers - 1;
      const plan = {
        inputs: byType(types[i], (type) => (i > 0 || mapsInput ? width : inputs[type])),
        outputs: last && !mapsOutput ? outputs : width,
        types: types[i + 1],
        relations: spec.kind === "mlp" ? [] : shape.relations.filter(({ dst }) => types[i + 1].includes(dst)),
        last,
        // A plain graph's relation may have another name in another dataset.
        nameOf: isPlain(shape) ? () => "edges" : relationKey,
      };
      const other = last && !mapsOutput && spec.kind !== "gat";
      return layerStage(spec, kind, plan, params.scope(`${kind.prefix}.${i}`, { other, inner: !last || mapsOutput }));
    }),
    output: mapsOutput ? mapStage(byType(read, outputMap)) : undefined,
  };
}

/** Whether a kind that also has a plain form needs this one. */
export const needsRelations = ({ skip }: ModelSpec, shape: ModelShape): boolean => Boolean(skip) || !isPlain(shape);

// What a layer sees of its block: a `Hop` for each relation, and a `Receiver` for each node type.

import type { Block, BlockRelation, Degrees, Indices, RelationName } from "../graph/block.js";
import { hostEdges, relationKey } from "../graph/block.js";
import { degreesIn } from "../graph/degrees.js";
import type { Linear, Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { pointwise } from "../ops/pointwise.js";
import type { Operand, Rows, State } from "../ops/rows.js";
import { aggregate, allRows, destinations, isDense } from "../ops/rows.js";
import { keyOf } from "../random.js";
import { backend, kernels } from "../tensor/active.js";
import type { Aggregation, Dropout } from "../tensor/kernels.js";
import type { Weighing } from "../tensor/portable.js";
import { type Tensor, tensor } from "../tensor/tensor.js";
import type { ModelShape, StageContext } from "./model.js";
import { symmetricWeights } from "./symmetric-weights.js";

/** One stage's run over one block. */
export interface Pass {
  block: Block;
  state: State;
  context: StageContext;
  shape: ModelShape;
  /** The graph has one type and one relation, and the model its paper's form. */
  alone: boolean;
}

const byKey = new WeakMap<object, Map<string, BlockRelation>>();

/** A block's or a graph's edges of one relation. A lone relation may go by another name in each dataset. */
export function relationIn({ relations }: Pick<Block, "relations">, name: RelationName): BlockRelation {
  if (relations.length === 1) return relations[0];
  const known = byKey.get(relations) ?? new Map(relations.map((relation) => [relationKey(relation), relation]));
  byKey.set(relations, known);
  const found = known.get(relationKey(name));
  if (!found) throw new Error(`The block has no relation ${relationKey(name)}.`);
  return found;
}

function wholeDegrees({ block, shape }: Pass, relation: BlockRelation): Degrees {
  if (relation.degrees) return relation.degrees;
  const { ids } = block.nodes[relation.dst];
  return degreesIn(hostEdges(ids && shape.graph ? relationIn(shape.graph(), relation) : relation));
}

export class Hop {
  readonly relation: BlockRelation;
  readonly sources: Operand;
  /** The destinations' rows. */
  readonly self: Operand;
  /** Of each destination's neighbours. */
  readonly mean: Operand & { edges: Aggregation };

  constructor(
    readonly pass: Pass,
    name: RelationName,
  ) {
    const { block, state } = pass;
    this.relation = relationIn(block, name);
    this.sources = { rows: state[name.src], count: block.nodes[name.src].sources };
    this.self = destinations(block, name.dst, state[name.dst]);
    this.mean = aggregate(block, this.relation, state[name.src], "mean");
  }

  /** The destinations' global ids. */
  get ids(): Indices | undefined {
    return this.pass.block.nodes[this.relation.dst].ids;
  }

  /** The destinations' in-degrees in the whole graph. */
  get degrees(): Float32Array {
    return wholeDegrees(this.pass, this.relation).inDegrees();
  }

  /** What attention runs over. Where the convolution is the whole layer, a node is its own neighbour, once. */
  get edges(): Aggregation {
    return this.pass.alone ? this.weighed({ loops: true }) : this.mean.edges;
  }

  /** The edges, weighed so that a sum along them estimates the sum over all the neighbours, drawn or not. */
  get summed(): Aggregation {
    return this.weighed({});
  }

  /** [edges, width]: the edges' own inputs. */
  get edgeRows(): Rows {
    const { relation, pass } = this;
    const { inputs, sources } = relation;
    if (inputs) return { table: tensor(inputs, [sources.length, inputs.length / sources.length]) };
    if (!pass.shape.edgeRows) throw new Error(`The block has no inputs for the edges of ${relationKey(relation)}.`);
    return pass.shape.edgeRows(relation);
  }

  /** Dropout for the edges. Nothing outside training. */
  edgeDropout(rate: number): Dropout | undefined {
    const dropout = this.pass.context.dropout(this.relation.dst, rate);
    if (this.pass.alone || !dropout) return dropout;
    // An edge's ends may be of two types, which one list of ids cannot name, so the mask goes by rows of the block.
    return { rate, key: keyOf(dropout.key, relationKey(this.relation)) };
  }

  /** A linear map of the sources and one of the destinations, computed once where they are the same. */
  mapped(ofSources: Linear, ofSelf = ofSources): { sources: Tensor; self: Operand & { rows: Tensor } } {
    const sources = linearSum([[ofSources, this.sources]]);
    const same = ofSelf === ofSources && this.relation.src === this.relation.dst;
    return { sources, self: { rows: same ? sources : linearSum([[ofSelf, this.self]]), count: this.self.count } };
  }

  /** An estimate of the sum of `rows` over all of each destination's neighbours, drawn or not. */
  sum(rows: Rows): Operand {
    return { ...this.mean, rows, edges: this.summed };
  }

  /** An estimate of scale·Â·h, where Â = D^−½ (A + I) D^−½. It is defined within one type. */
  normalized(scale = 1): Operand {
    const norms = wholeDegrees(this.pass, this.relation).loopedNorms();
    return { ...this.mean, edges: this.weighed({ loops: true, scale, norms }) };
  }

  /** An estimate of this relation's part of D^−½ A D^−½ · h, where D counts the edges of all relations. */
  get symmetric(): Operand {
    const { pass, relation, mean } = this;
    const degreesOf = (other: BlockRelation): Float32Array => wholeDegrees(pass, other).inDegrees();
    const weights = backend().shapesOnly ? undefined : symmetricWeights(pass.block, relation, degreesOf);
    return { ...mean, edges: this.weighed({ edges: { ...mean.edges, weights } }) };
  }

  private weighed({ edges = this.mean.edges, loops = false, scale = 1, norms }: Partial<Weighing>): Aggregation {
    return kernels().weighEdges({ edges, ids: this.ids, degrees: this.degrees, norms, scale, loops });
  }
}

const scaledFirsts = new WeakMap<Rows, { scale: number; rows: Tensor }>();

export class Receiver {
  /** The destinations' rows. */
  readonly self: Operand;

  constructor(
    readonly pass: Pass,
    private readonly type: string,
    /** One for each relation into the type. */
    readonly hops: Hop[] = [],
  ) {
    this.self = destinations(pass.block, type, pass.state[type]);
  }

  /** Nothing outside training. */
  dropout(rate: number): Dropout | undefined {
    return this.pass.context.dropout(this.type, rate);
  }

  /** The destinations' rows of the input map's result, scaled. Layers that ask for the same share one copy. */
  first(scale: number): Operand {
    const first = this.pass.context.first[this.type];
    if (!isDense(first)) throw new Error("The first state of a model without an input map may be sparse.");
    const { count } = this.self;
    if (scale === 1) return { rows: first, count };
    const known = scaledFirsts.get(first);
    if (known?.scale === scale && known.rows.shape[0] >= count && !known.rows.isDisposed)
      return { rows: known.rows, count };
    const rows = pointwise(first, count, { scale });
    scaledFirsts.set(first, { scale, rows });
    return { rows, count };
  }

  /** scale·Â·h. On a typed graph, Â averages the node's row and each relation's mean. */
  propagated(scale: number): Operand {
    const { hops, self } = this;
    if (this.pass.alone && hops.length === 1) return hops[0].normalized(scale);
    const total = linearSum([self, ...hops.map(({ mean }) => mean)].map((operand): Term => [{}, operand]));
    return allRows(pointwise(total, self.count, { scale: scale / (hops.length + 1) }));
  }
}

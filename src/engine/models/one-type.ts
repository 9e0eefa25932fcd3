// What the models of a graph with one node type share, so that each layer can read like its paper.

import type { ModelSpec } from "../../spec/job-spec.js";
import { type Block, type Degrees, hostEdges, type Indices } from "../graph/block.js";
import { degreesIn } from "../graph/degrees.js";
import type { Params } from "../ops/params.js";
import { pointwise } from "../ops/pointwise.js";
import { aggregate, isSparse, type Operand, type Rows } from "../ops/rows.js";
import { kernels } from "../tensor/active.js";
import type { Activation, Aggregation, Dropout } from "../tensor/kernels.js";
import type { Tensor } from "../tensor/tensor.js";
import type { Model, ModelShape, Stage, StageContext, State } from "./model.js";

const scaledFirsts = new WeakMap<Rows, { scale: number; rows: Tensor }>();

/** One stage's view of its block. */
export class Hop {
  readonly h: Rows;
  /** For the stage's last op. */
  readonly activation: Activation;

  constructor(
    private readonly shape: ModelShape,
    private readonly block: Block,
    private readonly type: string,
    state: State,
    private readonly context: StageContext,
  ) {
    this.h = state[type];
    this.activation = context.activation(type);
  }

  get ids(): Indices | undefined {
    return this.block.nodes[this.type].ids;
  }

  /** In the whole graph. */
  get degrees(): Float32Array {
    return this.wholeDegrees().inDegrees();
  }

  dropout(rate: number): Dropout | undefined {
    return this.context.dropout(this.type, rate);
  }

  /** The destinations' own rows. */
  own(rows: Rows): Operand {
    return { rows, count: this.block.nodes[this.type].destinations };
  }

  /** The destinations' rows of the input map's result, scaled. Layers that ask for the same share one copy. */
  firstTimes(scale: number): Operand {
    const first = this.context.first[this.type];
    if (isSparse(first)) throw new Error("The first state of a model without an input map may be sparse.");
    const { count } = this.own(first);
    const known = scaledFirsts.get(first);
    if (known?.scale === scale && known.rows.shape[0] >= count && !known.rows.isDisposed)
      return { rows: known.rows, count };
    const rows = pointwise(first, count, { scale });
    scaledFirsts.set(first, { scale, rows });
    return { rows, count };
  }

  all(rows: Rows): Operand {
    return { rows, count: this.block.nodes[this.type].sources };
  }

  mean(rows: Rows): Operand & { edges: Aggregation } {
    return aggregate(this.block, this.block.relations[0], rows, "mean");
  }

  /** An estimate of the sum over all the neighbours. With `loops`, a node is its own neighbour, once. */
  sum(
    rows: Rows,
    { loops = false, scale = 1, norms }: { loops?: boolean; scale?: number; norms?: Float32Array } = {},
  ): Operand & { edges: Aggregation } {
    const { count, edges } = this.mean(rows);
    return {
      rows,
      count,
      edges: kernels().weighEdges({ edges, ids: this.ids, degrees: this.degrees, norms, scale, loops }),
    };
  }

  /** An estimate of scale·Â·rows, where Â = D^−½ (A + I) D^−½. */
  propagated(rows: Rows, scale = 1): Operand {
    return this.sum(rows, { loops: true, scale, norms: this.wholeDegrees().loopedNorms() });
  }

  private wholeDegrees(): Degrees {
    return this.block.degrees ?? degreesIn(hostEdges(((this.ids && this.shape.graph) || this.block).relations[0]));
  }
}

export type Layer = (hop: Hop) => Tensor;

export const inputWidth = ({ inputs }: ModelShape): number => Object.values(inputs)[0];

export function stageOf(shape: ModelShape, layer: Layer, activation?: Stage["activation"], dropout = 0): Stage {
  const [type] = Object.keys(shape.inputs);
  return {
    apply: (block, state, context) => ({ [type]: layer(new Hop(shape, block, type, state, context)) }),
    activation,
    dropout,
  };
}

/** Layers with ReLU and dropout between them, named `prefix.0` on. The last is in the second weight-decay group. */
export function stack(
  { layers, hidden, dropout }: ModelSpec,
  shape: ModelShape,
  params: Params,
  prefix: string,
  make: (params: Params, inputs: number, outputs: number) => Layer,
): Model {
  return {
    layers: Array.from({ length: layers }, (_, i) => {
      const last = i === layers - 1;
      const layer = make(
        params.scope(`${prefix}.${i}`, { other: last, inner: !last }),
        i === 0 ? inputWidth(shape) : hidden,
        last ? shape.outputs : hidden,
      );
      return last ? stageOf(shape, layer) : stageOf(shape, layer, "relu", dropout);
    }),
  };
}

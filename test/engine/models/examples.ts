// Models that exist only to prove the layer interface.
import type { Tensor } from "@tensorflow/tfjs-core";
import { mapTypes } from "../../../src/engine/graph/block.js";
import type { Model, ModelShape, Stage } from "../../../src/engine/models/model.js";
import { type Linear, linearSum, type Term } from "../../../src/engine/ops/linear-sum.js";
import { aggregate, destinations } from "../../../src/engine/ops/rows.js";

export type NewLinear = (name: string, inputs: number, outputs: number) => Linear;

const HIDDEN = 6;
export const LAYERS = 3;

/** h'[v] = W_type·h[v] + Σ over the relations into v's type of W_relation·mean(neighbours) */
export function relational({ inputs, relations, outputs }: ModelShape, linear: NewLinear): Model {
  const layers = Array.from({ length: LAYERS }, (_, i): Stage => {
    const last = i === LAYERS - 1;
    const from = (name: string, type: string) =>
      linear(`${i}.${name}`, i === 0 ? inputs[type] : HIDDEN, last ? outputs : HIDDEN);
    const selves = mapTypes(inputs, (_, type) => from(type, type));
    const messages = relations.map(({ name, src }) => from(name, src));
    const apply: Stage["apply"] = (block, state, { activation }) =>
      mapTypes(selves, (self, type) => {
        const incoming = block.relations.flatMap((relation, r): Term[] =>
          relation.dst === type ? [[messages[r], aggregate(block, relation, state[relation.src], "mean")]] : [],
        );
        return linearSum([[self, destinations(block, type, state[type])], ...incoming], activation(type));
      });
    return { apply, activation: last ? undefined : "relu", dropout: 0.25 };
  });
  return { layers };
}

function nodewiseMap(linear: Linear, relu: boolean): Stage {
  const apply: Stage["apply"] = (block, state, { activation }) =>
    mapTypes(state, (rows, type) => linearSum([[linear, destinations(block, type, rows)]], activation(type)));
  return { apply, activation: relu ? "relu" : undefined, dropout: 0.25 };
}

/** h₀ = relu(W_in·x); h' = relu(W·mean(neighbours) + h₀); then W_out·h */
export function initialResidual({ inputs, outputs }: ModelShape, linear: NewLinear): Model {
  const [[type, width]] = Object.entries(inputs);
  const layers = Array.from({ length: LAYERS }, (_, i): Stage => {
    const neighbours = linear(`${i}`, HIDDEN, HIDDEN);
    const apply: Stage["apply"] = (block, state, { first, activation }) => {
      const terms: Term[] = [
        [neighbours, aggregate(block, block.relations[0], state[type], "mean")],
        [{}, destinations(block, type, first[type])],
      ];
      return { [type]: linearSum(terms, activation(type)) };
    };
    return { apply, relu: true, dropout: 0.25 };
  });
  return {
    input: nodewiseMap(linear("in", width, HIDDEN), true),
    layers,
    output: nodewiseMap(linear("out", HIDDEN, outputs), false),
  };
}

/** Hands its state on untouched, as a layer may for a node type that no relation reaches. */
export const PASS_THROUGH: Stage = { apply: (_, state) => state as Record<string, Tensor>, dropout: 0 };

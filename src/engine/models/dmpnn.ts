// The directed message passing network (Yang et al., 2019), which is Chemprop's model.

import Type from "#typebox";
import { unworkable } from "../../spec/problem.js";
import { FINGERPRINT_SIZE } from "../features/standard-batch.js";
import { type DirectedBonds, directedBonds, lessReverse } from "../graph/directed-bonds.js";
import type { Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { pointwise } from "../ops/pointwise.js";
import type { Pooling } from "../ops/pool.js";
import { pool } from "../ops/pool.js";
import { allRows, type Operand } from "../ops/rows.js";
import { keyOf } from "../random.js";
import type { Activation, Dropout } from "../tensor/kernels.js";
import { type Tensor, tensor } from "../tensor/tensor.js";
import type { LayerOptions, MoleculeKind } from "./kind.js";
import { LAYER_OPTIONS } from "./kind.js";
import { normedSum } from "./norm.js";

type Options = Required<Pick<LayerOptions, "hidden" | "dropout" | "residual" | "norm">> & {
  descriptors: boolean;
  maxima: boolean;
  fingerprint: boolean;
};

/** A sum over atoms is divided by this, so that a drug's is about the size of a mean. */
const USUAL_ATOMS = 25;
/** In place of any other rate, since a rare substructure names its molecule. */
const FINGERPRINT_DROPOUT = 0.3;

/** Largest first, each with the training molecules that it takes to be worth its cost. */
const SIZES = [
  { least: 10_000, size: { layers: 5, hidden: 192 } },
  { least: 2000, size: { layers: 4, hidden: 128 } },
  { least: 0, size: { layers: 4, hidden: 64 } },
];

/** For each directed bond, the sum of `rows` over those before it. */
function incoming(rows: Tensor, { before, into, source }: DirectedBonds): Operand {
  const [count] = rows.shape;
  if (before) return { rows, count, edges: before };
  const arrived = linearSum([[{}, { rows, count: source.sourceCount, edges: into }]]);
  return allRows(
    linearSum([
      [{}, { rows: arrived, count, edges: source }],
      [{}, { rows, count, edges: lessReverse(count) }],
    ]),
  );
}

function pooled(atoms: Tensor, starts: Int32Array, pooling: Pooling): Tensor {
  const rows = pool(atoms, starts, pooling);
  return pooling === "sum" ? pointwise(rows, rows.shape[0], { scale: 1 / USUAL_ATOMS }) : rows;
}

/**
 * For the bond from u to v, h⁰ = relu(W_i·[x_u ‖ e_uv]), and then h' = relu(h⁰ + W_h·Σ h_ku) over u's neighbours k ≠ v.
 * An atom's row is relu(W_o·[x_v ‖ Σ h_uv]), and a perceptron reads their pool beside the molecule's descriptors.
 */
export const dmpnn: MoleculeKind<Options> = {
  summary: "D-MPNN: messages along a molecule's directed bonds, joined with its descriptors",
  options: {
    hidden: LAYER_OPTIONS.hidden,
    dropout: LAYER_OPTIONS.dropout,
    residual: Type.Boolean({ description: "Each round has weights of its own, and adds to the round before it" }),
    norm: LAYER_OPTIONS.norm,
    descriptors: Type.Boolean({ description: "Read whole-molecule descriptors beside the atoms' pooled rows" }),
    fingerprint: Type.Boolean({ description: "Also read the molecule's Morgan fingerprint" }),
    maxima: Type.Boolean({ description: "Also read each column's largest value among the atoms" }),
  },
  takesAnyElement: true,
  candidates: (_, trainCount, classifies = false) =>
    SIZES.filter(({ least }) => trainCount >= least).map(({ size }) => ({
      ...size,
      dropout: 0.1,
      residual: true,
      norm: "none",
      descriptors: true,
      maxima: true,
      fingerprint: classifies,
      pooling: "sum",
    })),
  sizeOptions: ["layers", "hidden"],
  describe: ({ layers, hidden }) => `${layers} layers of ${hidden}`,
  coreSeconds: (weights) => 4e-5 + 2e-9 * weights,
  recipe: (trainCount, classifies) => ({
    batchSize: trainCount < 1000 ? 16 : trainCount < 20_000 ? 32 : 64,
    // Classes are learned by heart sooner than numbers are.
    epochs: classifies ? 30 : 100,
    learningRate: 0.002,
    averageSteps: 300,
    stopsByLoss: true,
  }),
  check({ cutoff }) {
    if (cutoff === undefined) return;
    const detail =
      'The "dmpnn" model passes messages along bonds alone. Remove model.cutoff, or choose another model.kind.';
    throw unworkable("inapplicable-option", "/model/cutoff", detail);
  },

  build(spec, { inputs, bondInputs = 0, descriptors = 0, outputs }, params) {
    const { hidden, residual, pooling = "sum" } = spec;
    const ofSource = params.linear("W_i.atom", inputs, hidden);
    const ofBond = params.linear("W_i.bond", bondInputs, hidden, { bias: false });
    const square = (name: string) => params.linear(name, hidden, hidden, { bias: false });
    const shared = residual || spec.layers === 1 ? undefined : square("W_h");
    const rounds = Array.from({ length: spec.layers - 1 }, (_, round) => ({
      ofMessage: shared ?? square(`W_h.${round}`),
      sum: normedSum(params.scope(`norms.${round}`), spec.norm, hidden),
    }));
    const ofAtom = params.linear("W_o.atom", inputs, hidden);
    const ofArrivals = square("W_o.message");
    const ofPool = params.linear("ffn.pool", hidden, hidden);
    const ofMaxima = spec.maxima && square("ffn.maxima");
    const ofDescriptors = spec.descriptors && params.linear("ffn.descriptors", descriptors, hidden, { bias: false });
    const ofFingerprint =
      spec.fingerprint && params.linear("ffn.fingerprint", FINGERPRINT_SIZE, hidden, { bias: false });
    const head = params.output(params.scope("head", { other: true }).linear("", hidden, outputs));

    return {
      embeddingWidth: hidden,
      run(batch, _, dropoutKey) {
        const { starts } = batch;
        const molecules = starts.length - 1;
        const dropout = (place: string | number, rate = spec.dropout): Dropout | undefined =>
          dropoutKey === undefined || spec.dropout === 0 ? undefined : { rate, key: keyOf(dropoutKey, place) };
        const relu = (place: string | number): Activation => ({ relu: true, dropout: dropout(place) });
        const atoms = tensor(batch.atomFeatures, [starts[molecules], inputs]);

        function arrivals(): Term[] {
          const count = batch.pairs.length;
          if (count === 0) return [];
          const bonds = directedBonds(batch);
          const { source, into, features } = bonds;
          const first = linearSum(
            [
              [ofSource, { rows: atoms, count, edges: source }],
              [ofBond, allRows(tensor(features, [count, bondInputs]))],
            ],
            { relu: true },
          ); // [directed bonds, hidden]
          let state = first;
          for (const [round, { ofMessage, sum }] of rounds.entries()) {
            const message: Term = [ofMessage, incoming(state, bonds)];
            // Dropping a residual stream would thin it out again in every round.
            state = sum([message, [{}, allRows(residual ? state : first)]], residual ? { relu: true } : relu(round));
          }
          return [[ofArrivals, { rows: state, count: atoms.shape[0], edges: into }]];
        }

        const rows = linearSum([[ofAtom, allRows(atoms)], ...arrivals()], relu("atoms")); // [atoms, hidden]
        const embeddings = pooled(rows, starts, pooling);
        const terms: Term[] = [[ofPool, allRows(embeddings)]];
        if (ofMaxima) terms.push([ofMaxima, allRows(pool(rows, starts, "max"))]);
        if (ofDescriptors && batch.descriptors)
          terms.push([ofDescriptors, allRows(tensor(batch.descriptors, [molecules, descriptors]))]);
        if (ofFingerprint && batch.fingerprints) {
          const counts = { ...batch.fingerprints(), dropout: dropout("fingerprint", FINGERPRINT_DROPOUT) };
          terms.push([ofFingerprint, { rows: counts, count: molecules }]);
        }
        return { outputs: linearSum([[head, allRows(linearSum(terms, relu("ffn")))]]), embeddings };
      },
    };
  },
};

// The D-MPNN against its paper's formula, in plain loops.
import { expect, it } from "vitest";
import { FINGERPRINT_SIZE } from "../../../src/engine/features/standard-batch.js";
import type { MoleculeBatch } from "../../../src/engine/graph/molecule.js";
import { atomGraph } from "../../../src/engine/graph/molecule-batch.js";
import { createMoleculeModel } from "../../../src/engine/models/create.js";
import { copyAll, Params } from "../../../src/engine/ops/params.js";
import { normal } from "../../../src/engine/random.js";
import type { HostTensors } from "../../../src/engine/storage/safetensors.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { dispose } from "../../../src/engine/tensor/tensor.js";
import { ONE_OF_EACH, onEveryBackend, tidily } from "../backends.js";
import { expectWithin } from "../closeness.js";
import { slope } from "../differences.js";

const SHAPE = { inputs: 3, bondInputs: 2, descriptors: 2, outputs: 2 };
const HIDDEN = 8;
const PAPER = {
  kind: "dmpnn",
  layers: 3,
  hidden: HIDDEN,
  dropout: 0,
  residual: false,
  norm: "none",
  descriptors: true,
  maxima: true,
  fingerprint: true,
} as const;

type Vector = number[];
const range = (count: number): number[] => [...Array(count).keys()];
const drawn = (key: number, width: number): Vector => range(width).map((i) => Math.fround(normal(key, i)));

/** A ring with a branch, a lone atom, a chain, and a star whose bonds are too crowded to list in pairs. */
const EXAMPLES = [
  {
    size: 5,
    ends: [
      [0, 1],
      [1, 2],
      [0, 2],
      [2, 3],
      [2, 4],
    ],
  },
  { size: 1, ends: [] },
  {
    size: 3,
    ends: [
      [0, 1],
      [1, 2],
    ],
  },
  { size: 11, ends: range(10).map((a) => [0, a + 1]) },
].map(({ size, ends }, m) => ({
  atoms: range(size).map((a) => drawn(100 * m + a, SHAPE.inputs)),
  bonds: ends.map(([u, v], b) => ({ u, v, features: drawn(100 * m + 50 + b, SHAPE.bondInputs) })),
  descriptors: drawn(100 * m + 99, SHAPE.descriptors),
  /** Its fingerprint is 2 here, and 0 elsewhere. */
  substructure: 7 * m,
}));
type Example = (typeof EXAMPLES)[number];
const MOLECULES = EXAMPLES.slice(0, 3);

function batchOf(molecules: Example[]): MoleculeBatch {
  const starts = [0];
  for (const { atoms } of molecules) starts.push(starts[starts.length - 1] + atoms.length);
  return {
    starts: Int32Array.from(starts),
    atomFeatures: Float32Array.from(molecules.flatMap(({ atoms }) => atoms.flat())),
    positions: new Float32Array(),
    pairs: Int32Array.from(
      molecules.flatMap(({ bonds }, m) => bonds.flatMap(({ u, v }) => [starts[m] + u, starts[m] + v])),
    ),
    pairFeatures: Float32Array.from(molecules.flatMap(({ bonds }) => bonds.flatMap(({ features }) => features))),
    descriptors: Float32Array.from(molecules.flatMap(({ descriptors }) => descriptors)),
    fingerprints: () => ({
      width: FINGERPRINT_SIZE,
      offsets: Float64Array.from(range(molecules.length + 1)),
      indices: Int32Array.from(molecules, ({ substructure }) => substructure),
      values: new Float32Array(molecules.length).fill(2),
    }),
  };
}

const total = (vectors: Vector[]): Vector => range(HIDDEN).map((c) => vectors.reduce((sum, row) => sum + row[c], 0));
const reluOfSum = (...vectors: Vector[]): Vector => total(vectors).map((value) => Math.max(0, value));

function formula(
  weights: HostTensors,
  { atoms, bonds, descriptors, substructure }: Example,
  residual: boolean,
): Vector {
  const apply = (name: string, x: Vector): Vector => {
    const { shape, values } = weights[`${name}.weight`];
    const given = range(x.length).filter((i) => x[i] !== 0);
    const bias = weights[`${name}.bias`]?.values;
    return range(shape[0]).map((o) => given.reduce((sum, i) => sum + x[i] * values[o * x.length + i], bias?.[o] ?? 0));
  };
  const directed = bonds.flatMap((bond) => [bond, { ...bond, u: bond.v, v: bond.u }]);
  const first = directed.map(({ u, features }) => reluOfSum(apply("W_i.atom", atoms[u]), apply("W_i.bond", features)));
  let h = first;
  for (let round = 0; round < PAPER.layers - 1; round++) {
    const last = h;
    h = directed.map(({ u, v }, i) => {
      const message = total(last.filter((_, k) => directed[k].v === u && directed[k].u !== v));
      return residual ? reluOfSum(last[i], apply(`W_h.${round}`, message)) : reluOfSum(first[i], apply("W_h", message));
    });
  }
  const rows = atoms.map((x, v) =>
    reluOfSum(apply("W_o.atom", x), apply("W_o.message", total(h.filter((_, k) => directed[k].v === v)))),
  );
  const mean = total(rows).map((value) => value / atoms.length);
  const maxima = range(HIDDEN).map((c) => Math.max(...rows.map((row) => row[c])));
  return apply(
    "head",
    reluOfSum(
      apply("ffn.pool", mean),
      apply("ffn.maxima", maxima),
      apply("ffn.fingerprint", Array(FINGERPRINT_SIZE).fill(0).with(substructure, 2)),
      apply("ffn.descriptors", descriptors),
    ),
  );
}

onEveryBackend(() => {
  it.each([false, true])(
    "has the formula's outputs and gradients, with residual %s",
    tidily((residual) => {
      const params = new Params(1);
      const model = createMoleculeModel({ ...PAPER, residual, pooling: "mean" }, SHAPE, params);
      const run = (molecules: Example[]) => model.run(batchOf(molecules), atomGraph(batchOf(molecules))).outputs;
      const weights = copyAll(params.variables);
      const wanted = (given: HostTensors, molecules = MOLECULES) =>
        molecules.flatMap((one) => formula(given, one, residual));
      expectWithin(run(MOLECULES).dataSync(), wanted(weights), 1e-5);
      for (const alone of [[EXAMPLES[1]], [EXAMPLES[3]]])
        expectWithin(run(alone).dataSync(), wanted(weights, alone), 1e-4);

      const targets = { kind: "squared", values: new Float32Array(6), share: 1 } as const;
      const { gradients } = backpropagate([...params.variables.values()], targets, () => run(MOLECULES));
      for (const [v, [name, { shape, values }]] of Object.entries(weights).entries()) {
        const squares = (changed: Float32Array): number =>
          wanted({ ...weights, [name]: { shape, values: changed } }).reduce((sum, value) => sum + value ** 2, 0);
        const taped = [...(gradients[v]?.dataSync() ?? [])];
        const steepest = taped.reduce((best, value, i) => (Math.abs(value) > Math.abs(taped[best]) ? i : best), 0);
        expect(taped[steepest], name).not.toBe(0);
        expect(taped[steepest], name).toBeCloseTo(slope(squares, values as Float32Array, steepest, 1e-5), 4);
      }
      dispose(gradients as []);
      params.dispose();
    }),
  );
}, ONE_OF_EACH);

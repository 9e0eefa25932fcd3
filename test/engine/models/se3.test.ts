// The SE(3)-Transformer against NVIDIA's, and its symmetries.
import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import type { MoleculeBatch } from "../../../src/engine/graph/molecule.js";
import { clebschGordan } from "../../../src/engine/models/se3/clebsch-gordan.js";
import { pairHarmonics } from "../../../src/engine/models/se3/harmonics.js";
import { type Se3Sizes, se3Parts, se3Transformer } from "../../../src/engine/models/se3/transformer.js";
import { assignAll, Params } from "../../../src/engine/ops/params.js";
import { pool } from "../../../src/engine/ops/pool.js";
import { kernels } from "../../../src/engine/tensor/active.js";
import { opened } from "../../../src/engine/tensor/cuda/backend.js";
import { convolutionKernels } from "../../../src/engine/tensor/cuda/convolve.js";
import { MOLECULE_CASES } from "../../../src/engine/tensor/cuda/self-test-molecules.js";
import type { Convolution } from "../../../src/engine/tensor/equivariant.js";
import * as reference from "../../../src/engine/tensor/reference/convolve.js";
import { backendOf, referenceKernels } from "../../../src/engine/tensor/reference/kernels.js";
import { backpropagate } from "../../../src/engine/tensor/tape.js";
import { BACKENDS, CUDA_BACKENDS, onEveryBackend, tidily } from "../backends.js";
import { expectClose, expectWithin } from "../closeness.js";
import { Draws, range } from "../draws.js";

type Recorded = { shape: number[]; data: number[] };
const golden = JSON.parse(fs.readFileSync(new URL("../../golden/se3.json", import.meta.url), "utf8"));
const { src, dst }: Record<string, number[]> = golden.graph;
/** The file's edges that stand for their pairs. */
const FIRSTS = [...src.keys()].filter((e) => src[e] < dst[e]);
const rowOf = ({ data, shape }: Recorded, r: number) =>
  data.slice((r * data.length) / shape[0], ((r + 1) * data.length) / shape[0]);
const BATCH: MoleculeBatch = {
  starts: Int32Array.of(0, 6, 15),
  atomFeatures: Float32Array.from(golden.x.data),
  positions: Float32Array.from(golden.pos.data),
  pairs: Int32Array.from(FIRSTS.flatMap((e) => [src[e], dst[e]])),
  pairFeatures: Float32Array.from(FIRSTS.flatMap((e) => rowOf(golden.edge_features, e))),
};
const SMALL: Se3Sizes = {
  layers: 2,
  degrees: 3,
  channels: 4,
  heads: 2,
  channelsDiv: 1,
  pooling: "max",
  norm: true,
  layerNorm: true,
};
const SHAPE = { inputs: 6, outputs: 1 };

it("has e3nn's harmonics and tables", () => {
  const harmonics = pairHarmonics(BATCH.positions, Int32Array.from(src.flatMap((u, e) => [u, dst[e]])), 4);
  const orders: Recorded[] = Object.values(golden.spherical_harmonics);
  expectWithin(
    harmonics,
    src.flatMap((_, e) => orders.flatMap((order) => rowOf(order, e))),
    1e-6,
  );
  for (const [name, { data }] of Object.entries<Recorded>(golden.clebsch_gordan)) {
    const [input, output, order] = name.split(",").map(Number);
    expectWithin(clebschGordan(input, output, order), data, 1e-9, name);
  }
});

/** From [atoms, channels, components] to ours. */
function channelsLast({ data, shape: [, channels, components] }: Recorded): number[] {
  return data.map(
    (_, i) =>
      data[i - (i % (channels * components)) + (i % channels) * components + (Math.floor(i / channels) % components)],
  );
}

/** Between scalars, with one radial network. */
function scalarConvolution(draws: Draws, hidden: tf.Tensor, channels: number): Convolution {
  const [pairs, units] = hidden.shape as number[];
  const senders = draws.integers(2 * pairs, 9);
  const sent = Array.from(range(9), (atom) => [...senders.keys()].filter((edge) => senders[edge] === atom));
  const offsets = range(10).map((atom) => sent.slice(0, atom).flat().length);
  return {
    features: draws.tensor(9, channels),
    hidden,
    weights: [[draws.tensor(channels * channels, units)]],
    bases: [[draws.tensor(pairs, 1)]],
    senders,
    outgoing: { offsets, sources: Int32Array.from(sent.flat()), sourceCount: 2 * pairs, mean: false },
  };
}

onEveryBackend(() => {
  it(
    "repeats the bases, every layer, the loss and all gradients",
    tidily(() => {
      const params = new Params(0);
      const { geometryOf, modules, head } = se3Parts(SMALL, SHAPE, params);
      const names = [...params.variables.keys()];
      expect(names.toSorted()).toEqual(Object.keys(golden.weights).sort());
      const stored = Object.entries<Recorded>(golden.weights).map(([name, { shape, data }]) => [
        name,
        { shape, values: Float32Array.from(data) },
      ]);
      assignAll(params.variables, Object.fromEntries(stored));
      const geometry = geometryOf(BATCH);
      for (const [name, basis] of Object.entries<Recorded>(golden.bases).slice(1)) {
        const [[input, output], from] = [name.split(",").map(Number), basis.shape[1]];
        const wanted = [...geometry.order].flatMap((p) =>
          rowOf(basis, FIRSTS[p]).map((_, i, row) => row[((i % from) * row.length) / from + Math.floor(i / from)]),
        );
        expectWithin(geometry.bases[input][output], wanted, 1e-6, name);
      }
      const x = tf.tensor(BATCH.atomFeatures, [15, 6]);
      const targets = { kind: "absolute", values: Float32Array.from(golden.targets.data), share: 1 / 2 } as const;
      const { summary, gradients } = backpropagate([x, ...params.variables.values()], targets, () => {
        let features = x;
        for (const [i, module] of modules.entries()) {
          features = module(features, geometry);
          const degrees = Object.values<Recorded>(golden.layer_outputs[i].output);
          expectWithin(features, degrees.flatMap(channelsLast), 5e-5, `module ${i}`);
        }
        return head(pool(features, BATCH.starts, "max"));
      });
      expectWithin([summary()[0]], [golden.loss], 1e-5, "loss");
      const expected: Record<string, Recorded> = { ...golden.input_gradients, ...golden.gradients };
      for (const [i, name] of ["x", ...names].entries()) expectWithin(gradients[i], expected[name].data, 5e-5, name);
      params.dispose();
    }),
  );

  it(
    "answers for lone atoms, and has gradients for them",
    tidily(() => {
      const params = new Params(0);
      const model = se3Transformer(SMALL, SHAPE, params);
      const batch = { ...BATCH, pairs: new Int32Array(), pairFeatures: new Float32Array() };
      const targets = { kind: "absolute", values: Float32Array.of(1, 2), share: 1 } as const;
      const { summary, gradients } = backpropagate([...params.variables.values()], targets, () => model(batch).outputs);
      expect(
        [summary()[0], ...gradients.flatMap((gradient) => [...(gradient?.dataSync() ?? [])])].every(Number.isFinite),
      ).toBe(true);
      params.dispose();
    }),
  );
});

onEveryBackend(
  () => {
    it.each<Partial<Se3Sizes>>([
      { degrees: 4, channels: 8 },
      { degrees: 1, pooling: "sum" },
      { degrees: 2, norm: false, layerNorm: false, pooling: "mean" },
    ])(
      "ignores a turn, a shift and the atoms' order, but not a stretch, with %j",
      tidily((sizes: Partial<Se3Sizes>) => {
        const params = new Params(1);
        const model = se3Transformer({ ...SMALL, ...sizes }, SHAPE, params);
        const run = (batch: MoleculeBatch) => [...model(batch).embeddings.dataSync()];
        const reversed = (values: Float32Array, width: number, change = (row: number[]) => row) =>
          Float32Array.from(
            Array.from(range(15), (v) => change([...values.subarray((14 - v) * width, (15 - v) * width)])).flat(),
          );
        const moved = run({
          ...BATCH,
          starts: Int32Array.of(0, 9, 15),
          atomFeatures: reversed(BATCH.atomFeatures, 6),
          positions: reversed(BATCH.positions, 3, ([x, y, z]) => [
            (2 * x - y + 2 * z) / 3 + 5,
            (2 * x + 2 * y - z) / 3 - 2,
            (2 * y + 2 * z - x) / 3,
          ]),
          pairs: BATCH.pairs.map((v) => 14 - v).map((_, i, all) => all[i ^ 1]),
        });
        const [original, half] = [run(BATCH), moved.length / 2];
        expectClose([...moved.slice(half), ...moved.slice(0, half)], original);
        expect(run({ ...BATCH, harmonics: pairHarmonics(BATCH.positions, BATCH.pairs, sizes.degrees ?? 3) })).toEqual(
          original,
        );
        expect(
          run({ ...BATCH, positions: BATCH.positions.map((value, i) => (i % 3 ? value : 1.2 * value)) }),
        ).not.toEqual(original);
        params.dispose();
      }),
    );

    it(
      "ignores the pose of a symmetric molecule, whose centre has only rounding for vectors",
      tidily(() => {
        const params = new Params(1);
        const model = se3Transformer(SMALL, SHAPE, params);
        for (const [name, variable] of params.variables)
          if (name.endsWith("group_norm.bias")) variable.assign(tf.tensor(Array(12).fill(0.5)));
        const corners = [
          [0, 0, 0],
          [1, 1, 1],
          [1, -1, -1],
          [-1, 1, -1],
          [-1, -1, 1],
        ].map((corner) => corner.map((value) => 0.63 * value));
        const methane = (pose: (point: number[]) => number[]) =>
          model({
            starts: Int32Array.of(0, 5),
            atomFeatures: Float32Array.from(corners.flatMap((_, v) => (v ? [1, 0, 0, 0, 0, 1] : [0, 1, 0, 0, 0, 6]))),
            positions: Float32Array.from(corners.flatMap(pose)),
            pairs: Int32Array.of(0, 1, 0, 2, 0, 3, 0, 4),
            pairFeatures: new Float32Array(16).map((_, i) => Number(i % 4 === 0)),
          }).embeddings;
        expectClose(
          methane(([x, y, z]) => [(2 * x - y + 2 * z) / 3 + 5, (2 * x + 2 * y - z) / 3 - 2, (2 * y + 2 * z - x) / 3]),
          methane((point) => point),
        );
        params.dispose();
      }),
    );

    it(
      "convolves many pairs, in chunks",
      tidily(() => {
        const [draws, pairs] = [new Draws(), 1100];
        const hidden = tf.tensor(
          draws.floats(pairs * 8).map((value) => Math.max(value, 0)),
          [pairs, 8],
        );
        const part = scalarConvolution(draws, hidden, 64);
        const gradient = draws.tensor(2 * pairs, 64);
        const [got, wanted] = [kernels(), reference].map((own) => [
          own.convolve(part),
          ...own.convolveGradient(part, gradient),
        ]);
        for (const [i, result] of wanted.entries()) expectClose(got[i], result, `result ${i}`);
      }),
    );

    it(
      "trains on a tile of low rank as on any other",
      tidily(() => {
        const [draws, pairs] = [new Draws(), 60];
        // Linear in one length, with kinks.
        const [levels, slopes] = [draws.floats(32), draws.floats(32)];
        const values = new Float32Array(pairs * 32).map((_, i) =>
          Math.max(0, levels[i % 32] + (slopes[i % 32] * (i >> 5)) / 200),
        );
        const part = scalarConvolution(draws, tf.tensor(values, [pairs, 32]), 24);
        const gradient = draws.tensor(2 * pairs, 24);
        const resultsOf = (own: typeof reference) =>
          [own.convolve(part), ...own.convolveGradient(part, gradient)].map((result) => result.dataSync());
        let got: ArrayLike<number>[] = [];
        backpropagate([], { kind: "absolute", values: Float32Array.of(0), share: 1 }, () => {
          got = resultsOf(kernels());
          return tf.tensor([[0]]);
        });
        for (const [i, result] of resultsOf(reference).entries()) expectClose(got[i], result, `result ${i}`);
      }),
    );

    it("has the published number of parameters", () => {
      const params = new Params(0);
      se3Transformer({ ...SMALL, layers: 7, degrees: 4, channels: 32, heads: 8, channelsDiv: 2 }, SHAPE, params);
      expect([...params.variables.values()].reduce((sum, { size }) => sum + size, 0)).toBe(9_407_521);
      params.dispose();
    });
  },
  BACKENDS.filter(({ name, title }) => name === "cuda" || title === BACKENDS[1].title),
);

onEveryBackend(() => {
  it.each(["convolve", "convolveGradient"] as const)(
    "has room for only a few pairs' radial kernels in %s",
    tidily((name) => {
      if (!opened) throw new Error("No GPU is open.");
      const cramped = { ...kernels(), ...convolutionKernels(opened, "highest", 20_000) };
      const [got, wanted] = [cramped, referenceKernels].map((some) => MOLECULE_CASES[name].run(backendOf(some)));
      for (const [i, result] of wanted.entries()) expectClose(got[i], result, `result ${i}`);
    }),
  );
}, CUDA_BACKENDS);

import fs from "node:fs";
import * as tf from "@tensorflow/tfjs-core";
import { describe, expect, it } from "vitest";
import { backend, kernels } from "../../../../src/engine/tensor/active.js";
import type { Arena } from "../../../../src/engine/tensor/cpu/arena.js";
import { registered } from "../../../../src/engine/tensor/cpu/backend.js";
import type { KernelTerm } from "../../../../src/engine/tensor/kernels.js";
import { useBackend } from "../../../../src/engine/tensor/use-backend.js";
import { newFolder } from "../../../datasets/uploads.js";
import { CPU_BACKENDS, onEveryBackend, tidily } from "../../backends.js";
import { sameBits } from "../../closeness.js";
import { Draws, range } from "../../draws.js";
import { buildSum, runSum, SAGE, type SumCase, TERM_KINDS } from "../../ops/sums.js";

const arena = () => registered?.arena as Arena;

/** Large enough for the work to be shared out. */
const THREADED: Record<string, SumCase> = {
  "many rows": { shape: [4500, 47, 65], terms: SAGE, activation: "dropout" },
  "wide rows": { shape: [300, 602, 257], sources: 300, terms: SAGE, activation: "relu" },
  "sparse rows": { shape: [2100, 602, 105], terms: TERM_KINDS["sparse rows by id"], activation: "dropout by id" },
  "mixed terms": { shape: [2100, 17, 100], terms: TERM_KINDS["weighted and unweighted terms"], activation: "relu" },
};

const matrix = (rows: number, columns: number) => new Draws().tensor(rows, columns);
const edges = { offsets: Int32Array.of(0, 1, 2), sources: Int32Array.of(0, 1), sourceCount: 2, mean: false };
const sum = (term: Partial<KernelTerm>) =>
  kernels().linearSum([{ table: matrix(2, 3), ...term }], [2, 3], { relu: false });
const upstream = () => ({ gradient: matrix(2, 3), scale: 1 });
const sparse = () => new Draws().sparse(2, 3);

const MALFORMED: Record<string, () => unknown> = {
  "a weight of another shape": () => sum({ weight: matrix(3, 4) }),
  "a bias of another length": () => sum({ bias: matrix(1, 2) }),
  "an unweighted term of another width": () => sum({ table: matrix(2, 4) }),
  "too few ids": () => sum({ ids: Int32Array.of(0) }),
  "ids of another type": () => sum({ ids: Float32Array.of(0, 1) as never }),
  "ids in a plain array": () => sum({ ids: [0, 1] as never }),
  "too few offsets": () => sum({ edges: { ...edges, offsets: Int32Array.of(0, 1) } }),
  "no offsets": () => sum({ edges: { ...edges, offsets: new Int32Array() } }),
  "too few sources": () => sum({ edges: { ...edges, sources: Int32Array.of(0) } }),
  "too few edge weights": () => sum({ edges: { ...edges, weights: Float32Array.of(1) } }),
  "more sources than rows": () => sum({ edges: { ...edges, sourceCount: 3 } }),
  "reversed edges to more rows": () => sum({ edges: { ...edges, sourceCount: 3 }, reversed: true }),
  "too few dropout ids": () =>
    kernels().linearSum([{ table: matrix(2, 3) }], [2, 3], {
      relu: true,
      dropout: { rate: 0.5, key: 1, ids: range(1) },
    }),
  "a mask of another shape": () => kernels().activationGradient({ ...upstream(), output: matrix(1, 3) }),
  "too few joined rows": () => kernels().weightGradients(upstream(), matrix(1, 4), [4]),
  "widths that are not the joined rows'": () => kernels().weightGradients(upstream(), matrix(2, 4), [4, 1]),
  "a weight with other outputs": () => kernels().inputGradients(upstream(), [matrix(4, 3)]),
  "more sparse rows than there are": () => kernels().sparseLinear(sparse(), 3, matrix(2, 3)),
  "sparse rows of another width": () => kernels().sparseLinear(sparse(), 2, matrix(2, 4)),
  "a gradient with too many rows": () => kernels().sparseWeightGradient(sparse(), matrix(3, 2)),
  "too few classes": () => kernels().loss(matrix(2, 3), { kind: "cross-entropy", classes: range(1), share: 1 }),
  "too few targets": () => kernels().loss(matrix(2, 3), { kind: "squared", values: new Float32Array(5), share: 1 }),
  "pieces that overlap": () =>
    kernels().pack(
      [0, 5].map((start) => ({ start, values: matrix(2, 3) })),
      20,
    ),
  "a piece past its buffer's end": () => kernels().pack([{ start: 15, values: matrix(2, 3) }], 20),
  "a segment past the weights' end": () => {
    const step = { gradientScale: 1, beta1: 0, beta2: 0, stepSize: 1, secondCorrection: 1, epsilon: 1 };
    const segments = [{ start: 0, end: 7, coupledDecay: 0, shrink: 1 }];
    kernels().optimize(step, segments, matrix(2, 3) as tf.Variable, matrix(2, 3), []);
  },
  "an update of another shape": () => kernels().addScaled(matrix(2, 3) as tf.Variable, 1, matrix(3, 3), 1),
};

describe.skipIf(CPU_BACKENDS.length === 0)("the cpu backend", () => {
  onEveryBackend(({ options }) => {
    it.each(Object.entries(THREADED))("gives the same bits on 1, 2 and 5 threads for %s", async (_, given) => {
      const runs: Float32Array[][] = [];
      for (const threads of [1, 2, 5]) {
        await useBackend("cpu", { ...options, threads });
        tf.tidy(() => {
          const built = buildSum(given);
          const { output, gradients } = runSum(built);
          const outputs = tf.tensor(output, built.shape);
          const { summary } = kernels().loss(outputs, built.targets);
          const totals = Float32Array.of(...summary.dataSync(), kernels().sumSquares([outputs])());
          runs.push([output, totals, ...[...gradients.values()].map((own) => own ?? expect.fail("No gradient."))]);
        });
      }
      for (const run of runs.slice(1)) expect(run.filter((values, i) => !sameBits(values, runs[0][i])).length).toBe(0);
    });
  }, CPU_BACKENDS);

  onEveryBackend(
    () => {
      it.each(Object.entries(MALFORMED))("refuses %s", (_, call) => {
        tf.tidy(() => void expect(call).toThrow(/A kernel was given/));
      });

      it("refuses a disposed tensor, a tensor of integers and an unknown instruction set", async () => {
        const table = matrix(2, 3);
        table.dispose();
        expect(() => kernels().sumSquares([table])).toThrow(/disposed/);
        expect(() => tf.tensor([1], [1], "int32")).toThrow(/float32/);
        await expect(useBackend("cpu", { instructionSet: "abacus" })).rejects.toThrow(/instruction set/);
      });

      it(
        "gives a step's memory back to the arena",
        tidily(() => {
          const built = buildSum(THREADED["many rows"]);
          const { liveBytes } = arena();
          runSum(built);
          expect(arena().liveBytes).toBe(liveBytes);
        }),
      );

      it("computes the same values in a spilled tensor, and leaves no file", async () => {
        const scratchFolder = newFolder();
        await useBackend("cpu", { scratchFolder, threads: 2 });
        // Never written, so it fills the budget without taking memory.
        const ballast = arena().allocate(2 ** 30);
        tf.tidy(() => {
          const draws = new Draws();
          const [rows, width] = [33_000, 257];
          const term = { table: draws.tensor(50, 3), ids: draws.integers(rows, 50), weight: draws.tensor(width, 3) };
          const run = () => kernels().linearSum([term], [rows, width], { relu: true }).output;
          const { liveBytes } = arena();
          const spilled = backend().spilling(run);
          expect(arena().liveBytes).toBe(liveBytes);
          const held = run();
          expect(arena().liveBytes).toBeGreaterThanOrEqual(liveBytes + 4 * rows * width);
          expect(sameBits(spilled.dataSync<"float32">(), held.dataSync<"float32">())).toBe(true);
        });
        ballast.free();
        expect(fs.readdirSync(scratchFolder)).toEqual([]);
      });
    },
    CPU_BACKENDS.slice(0, 1),
  );
});

// What a training step of the se3-qm9 preset asks of a GPU.
import { expect, it } from "vitest";
import type { MoleculeBatch } from "../../../../src/engine/graph/molecule.js";
import { type Se3Sizes, se3Transformer } from "../../../../src/engine/models/se3/transformer.js";
import { Params } from "../../../../src/engine/ops/params.js";
import { backpropagate } from "../../../../src/engine/tensor/tape.js";
import { Gradients } from "../../../../src/engine/training/gradients.js";
import { Optimizer } from "../../../../src/engine/training/optimizer.js";
import { PRESETS } from "../../../../src/planning/presets.js";
import type { OptimizerSpec } from "../../../../src/spec/job-spec.js";
import { takeCounts } from "../../../native/counts.js";
import { CUDA_BACKENDS, onEveryBackend, REAL_GPU } from "../../backends.js";
import { Draws } from "../../draws.js";

const ADAMW = { kind: "adamw", weightDecay: 0.1, otherWeightDecay: 0.1, clipGradNorm: 1 } as OptimizerSpec;

onEveryBackend(() => {
  it.skipIf(REAL_GPU)("takes a step of the se3-qm9 preset in at most 600 launches and one wait", () => {
    const draws = new Draws();
    const params = new Params(0);
    const model = se3Transformer(PRESETS["se3-qm9"].spec.model as Se3Sizes, { inputs: 6, outputs: 1 }, params);
    const optimizer = new Optimizer(params, ADAMW);
    const names = [...params.variables.keys()];
    const train = (step: number): number => {
      const batch: MoleculeBatch = {
        starts: Int32Array.of(0, 3, 5),
        atomFeatures: draws.floats(5 * 6),
        positions: draws.floats(5 * 3),
        pairs: Int32Array.of(0, 1, 0, 2, 3, 4),
        pairFeatures: new Float32Array(12).map((_, i) => Number(i % 4 === 0)),
      };
      const targets = { kind: "absolute", values: draws.floats(2), share: 1 / 2 } as const;
      const result = backpropagate([...params.variables.values()], targets, () => model(batch).outputs);
      const gradients = new Gradients(optimizer.layout);
      gradients.add(new Map(result.gradients.flatMap((values, i) => (values ? [[names[i], { values }]] : []))));
      optimizer.apply({ step, learningRate: 0.002, norm: gradients.normLater()() }, gradients);
      expect(gradients.reached.size).toBe(names.length);
      gradients.dispose();
      return result.summary()[0];
    };
    train(1);
    takeCounts();
    expect(train(2)).toBeGreaterThan(0);
    const { launches, byName, waits } = takeCounts();
    expect(launches, JSON.stringify(byName)).toBeLessThanOrEqual(600);
    expect(waits).toBe(1);
    optimizer.dispose();
    params.dispose();
  });
}, CUDA_BACKENDS);

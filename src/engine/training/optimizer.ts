import type { Tensor, Variable } from "@tensorflow/tfjs-core";
import type { OptimizerSpec } from "../../spec/job-spec.js";
import { kernels } from "../backends/active.js";
import { variableOf } from "../models/params.js";

const [BETA1, BETA2, EPSILON] = [0.9, 0.999, 1e-8];

export const gradientNorm = (gradients: (Tensor | undefined)[]): number =>
  Math.sqrt(gradients.reduce((sum, gradient) => sum + (gradient ? kernels().sumSquares(gradient) : 0), 0));

/** PyTorch's Adam, with its coupled weight decay and its clipping by the norm of all gradients together. */
export class Optimizer {
  /** The moving averages, by name: what a checkpoint must hold. */
  readonly state = new Map<string, Variable>();

  constructor(
    private readonly weights: Map<string, Variable>,
    private readonly spec: OptimizerSpec,
    private readonly decayOf: (name: string) => number = () => spec.weightDecay,
  ) {
    for (const [name, { shape, size }] of weights) {
      for (const moment of ["first", "second"]) {
        this.state.set(`${moment}.${name}`, variableOf({ shape, values: new Float32Array(size) }));
      }
    }
  }

  /** Takes step number `step`, counted from 1. `gradients` are in the weights' order, and have the norm `norm`. */
  apply(step: number, learningRate: number, gradients: (Tensor | undefined)[], norm: number): void {
    const { clipGradNorm } = this.spec;
    const shared = {
      gradientScale: clipGradNorm === null ? 1 : Math.min(1, clipGradNorm / (norm + 1e-6)),
      shrink: 1,
      beta1: BETA1,
      beta2: BETA2,
      stepSize: learningRate / (1 - BETA1 ** step),
      secondCorrection: 1 / (1 - BETA2 ** step),
      epsilon: EPSILON,
    };
    [...this.weights].forEach(([name, weight], i) => {
      const [gradient, first, second] = [
        gradients[i],
        this.state.get(`first.${name}`),
        this.state.get(`second.${name}`),
      ];
      if (gradient && first && second)
        kernels().adam({ ...shared, coupledDecay: this.decayOf(name) }, weight, gradient, first, second);
    });
  }

  dispose(): void {
    for (const variable of this.state.values()) variable.dispose();
    this.state.clear();
  }
}

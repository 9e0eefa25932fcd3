// PyTorch's Adam, AdamW and plain SGD, with clipping by the norm of all gradients together.

import type { OptimizerSpec } from "../../spec/job-spec.js";
import { type Params, zeroVariable } from "../ops/params.js";
import { takeRows } from "../ops/rows.js";
import { kernels } from "../tensor/active.js";
import { dispose, type Tensor, tidy, type Variable, variable } from "../tensor/tensor.js";
import type { Gradients } from "./gradients.js";

const [BETA1, BETA2, EPSILON] = [0.9, 0.999, 1e-8];
const MOMENTS = ["first", "second"];

export interface OptimizerStep {
  /** Counted from 1. */
  step: number;
  learningRate: number;
  /** Of all the gradients together. */
  norm: number;
}

export class Optimizer {
  /** The moving averages, by name: what a checkpoint must hold. */
  readonly state = new Map<string, Variable>();

  constructor(
    private readonly params: Pick<Params, "variables" | "others">,
    private readonly spec: OptimizerSpec,
  ) {
    if (spec.kind === "sgd") return;
    for (const [name, { shape }] of params.variables) {
      for (const moment of MOMENTS) this.state.set(`${moment}.${name}`, zeroVariable(shape));
    }
  }

  /** A gradient of some rows changes only those rows, and their moving averages. */
  apply(step: OptimizerStep, gradients: Gradients): void {
    for (const [name, weight] of this.params.variables) {
      const gradient = gradients.get(name);
      if (!gradient) continue;
      const { values, rows } = gradient;
      const whole = [weight, ...MOMENTS.flatMap((moment) => this.state.get(`${moment}.${name}`) ?? [])];
      const touched = rows ? whole.map((table) => tidy(() => variable(takeRows(table, rows)))) : whole;
      this.update(
        step,
        this.params.others.has(name) ? this.spec.otherWeightDecay : this.spec.weightDecay,
        touched,
        values,
      );
      if (!rows) continue;
      for (const [i, table] of whole.entries()) kernels().putRows(table, rows, touched[i]);
      dispose(touched);
    }
  }

  dispose(): void {
    for (const moment of this.state.values()) moment.dispose();
    this.state.clear();
  }

  private update(
    { step, learningRate, norm }: OptimizerStep,
    decay: number,
    [weight, first, second]: Variable[],
    gradient: Tensor,
  ): void {
    const { kind, clipGradNorm } = this.spec;
    const gradientScale = clipGradNorm === null ? 1 : Math.min(1, clipGradNorm / (norm + 1e-6));
    if (kind === "sgd") {
      kernels().addScaled(weight, 1 - learningRate * decay, gradient, -learningRate * gradientScale);
      return;
    }
    const settings = {
      gradientScale,
      coupledDecay: kind === "adam" ? decay : 0,
      shrink: kind === "adamw" ? 1 - learningRate * decay : 1,
      beta1: BETA1,
      beta2: BETA2,
      stepSize: learningRate / (1 - BETA1 ** step),
      secondCorrection: 1 / (1 - BETA2 ** step),
      epsilon: EPSILON,
    };
    kernels().adam(settings, weight, gradient, first, second);
  }
}

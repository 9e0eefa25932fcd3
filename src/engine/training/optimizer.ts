// PyTorch's Adam, AdamW and plain SGD, with clipping by the norm of all gradients together.
// The weights, their gradients and each moment are flat buffers of one layout, so a step is one kernel call. Embedding
// tables stay outside: a step changes few of their rows.

import type { OptimizerSpec } from "../../spec/job-spec.js";
import { isEmbedding } from "../features/input.js";
import { assignAll, copyAll, type Params, zeroVariable } from "../ops/params.js";
import { kernels } from "../tensor/active.js";
import type { Decay, OptimizerStep, Segment } from "../tensor/kernels.js";
import type { Variable } from "../tensor/tensor.js";
import { FlatBuffer, FlatLayout } from "./flat-buffer.js";
import type { Gradient, Gradients } from "./gradients.js";

const BETA1 = 0.9;
const BETA2 = 0.999;
const EPSILON = 1e-8;

export interface StepSettings {
  /** Counted from 1. */
  step: number;
  learningRate: number;
  /** Of all the gradients together. */
  norm: number;
}

export class Optimizer {
  /** The moments and the average, by name: what a checkpoint must hold. */
  readonly state = new Map<string, Variable>();
  readonly layout: FlatLayout;
  /** By name: the weights, then each moment. */
  private readonly groups: Map<string, Variable>[];
  /** Of each group, without the embedding tables. */
  private readonly flats: FlatBuffer[];
  /** The running average of those weights, by their names. */
  private readonly average?: { variables: Map<string, Variable>; buffer: FlatBuffer };

  constructor(
    private readonly params: Params,
    private readonly spec: OptimizerSpec,
  ) {
    const weights = params.trained();
    const moments = (spec.kind === "sgd" ? [] : ["first", "second"]).map((moment) => {
      const zeros = new Map([...weights].map(([name, { shape }]) => [name, zeroVariable(shape)]));
      for (const [name, values] of zeros) this.state.set(`${moment}.${name}`, values);
      return zeros;
    });
    this.groups = [weights, ...moments];
    const dense = this.groups.map((group) => new Map([...group].filter(([name]) => !isEmbedding(name))));
    this.layout = new FlatLayout(dense[0]);
    this.flats = dense.map((group) => new FlatBuffer(this.layout, group));
    if (!spec.averageSteps) return;
    const variables = new Map([...dense[0]].map(([name, { shape }]) => [name, zeroVariable(shape)]));
    for (const [name, values] of variables) this.state.set(`average.${name}`, values);
    this.average = { variables, buffer: new FlatBuffer(this.layout, variables) };
  }

  /** A weight without a gradient stays as it is, with its moments. So does an embedding's row. */
  apply(settings: StepSettings, { flat, reached, tables }: Gradients): void {
    const step = this.stepOf(settings);
    if (flat) {
      const [weights, ...moments] = this.flats.map((buffer) => buffer.open());
      kernels().optimize(step, this.segmentsOf(reached, settings), weights, flat, moments);
      for (const buffer of this.flats) buffer.close();
    }
    for (const [name, gradient] of tables) this.updateTable(name, gradient, step, this.decayOf(name, settings));
    if (!this.average) return;
    // Early on it spans the last quarter of the run, so that it forgets the random start.
    const share = Math.max(1 / (this.spec.averageSteps ?? 1), 4 / (settings.step + 3));
    kernels().addScaled(this.average.buffer.open(), 1 - share, this.flats[0].open(), share);
    this.average.buffer.close();
  }

  /** Puts the average, if there is one, in the weights' place. What it returns puts the weights back. */
  useAverage(): () => void {
    if (!this.average) return () => {};
    const { variables } = this.average;
    const weights = new Map([...this.groups[0]].filter(([name]) => variables.has(name)));
    const current = copyAll(weights);
    assignAll(weights, copyAll(variables));
    return () => assignAll(weights, current);
  }

  /** It may be called again. */
  dispose(): void {
    for (const buffer of this.flats.splice(0)) buffer.dispose();
    this.average?.buffer.dispose();
    for (const moment of this.state.values()) moment.dispose();
    this.state.clear();
  }

  private stepOf({ step, learningRate, norm }: StepSettings): OptimizerStep {
    const { kind, clipGradNorm } = this.spec;
    return {
      gradientScale: clipGradNorm === null ? 1 : Math.min(1, clipGradNorm / (norm + 1e-6)),
      beta1: BETA1,
      beta2: BETA2,
      stepSize: kind === "sgd" ? learningRate : learningRate / (1 - BETA1 ** step),
      secondCorrection: 1 / (1 - BETA2 ** step),
      epsilon: EPSILON,
    };
  }

  private decayOf(name: string, { learningRate }: StepSettings): Decay {
    const { kind, weightDecay, otherWeightDecay } = this.spec;
    const decay = this.params.others.has(name) ? otherWeightDecay : weightDecay;
    return kind === "adam" ? { coupledDecay: decay, shrink: 1 } : { coupledDecay: 0, shrink: 1 - learningRate * decay };
  }

  /** The slots of these weights, joined where neighbours decay alike. */
  private segmentsOf(names: Set<string>, settings: StepSettings): Segment[] {
    const segments: Segment[] = [];
    for (const [name, { start, end }] of this.layout.slots) {
      if (!names.has(name)) continue;
      const { coupledDecay, shrink } = this.decayOf(name, settings);
      const last = segments.at(-1);
      if (last?.end === start && last.coupledDecay === coupledDecay && last.shrink === shrink) last.end = end;
      else segments.push({ start, end, coupledDecay, shrink });
    }
    return segments;
  }

  private updateTable(name: string, { values, rows }: Gradient, step: OptimizerStep, decay: Decay): void {
    const [weights, ...moments] = this.groups.flatMap((group) => group.get(name) ?? []);
    if (rows) kernels().optimizeRows(step, decay, weights, { rows, values }, moments);
    else kernels().optimize(step, [{ start: 0, end: values.size, ...decay }], weights, values, moments);
  }
}

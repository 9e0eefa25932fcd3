// Makes a classifier's probabilities true on the validation part: temperature scaling with a bias for each class.
import { logSumExp, sigmoid, softPlus } from "../tensor/scalar.js";

/** The outputs z become scale·z + shift. */
export interface Correction {
  scale: number;
  shift: number[];
}

export interface CalibrationSample {
  /** Whether the outputs are those of one softmax, or of a sigmoid each. */
  exclusive: boolean;
  /** [rows, classes] */
  outputs: Float32Array;
  /** [rows, classes]: 1, 0, or NaN where unknown. */
  truth: Float32Array;
  /** For each row, how much of the output layer's bias reaches it; by default all. */
  gains?: Float32Array;
  /** The outputs of a model that knows only the training labels' frequencies. */
  prior: Float32Array;
  /** What the class weights add to the outputs: their logarithms. */
  leaning: Float32Array;
}

/** The scale stays positive, so that the order of the items is kept. */
const SCALES = { least: 0.02, most: 50 };
const NEWTON_STEPS = 30;
const CONJUGATE_STEPS = 25;

/** Platt's targets: about two of the rows count as mislabelled, so a separable sample does not give 0 and 1. */
function smoothed({ exclusive, truth, prior }: CalibrationSample): Float32Array {
  const classes = prior.length;
  const yes = new Float64Array(classes);
  const no = new Float64Array(classes);
  for (let i = 0; i < truth.length; i++) if (!Number.isNaN(truth[i])) (truth[i] ? yes : no)[i % classes]++;
  if (!exclusive)
    return truth.map((own, i) => (own === 1 ? 1 - 1 / (yes[i % classes] + 2) : own + 1 / (no[i % classes] + 2)));
  const targets = new Float32Array(truth.length);
  for (let at = 0; at < truth.length; at += classes) {
    const actual = truth.indexOf(1, at);
    const doubt = 2 / (classes * (yes[actual - at] + 2));
    targets.fill(doubt / (classes - 1), at, at + classes);
    targets[actual] = 1 - doubt;
  }
  return targets;
}

const dot = (a: Float64Array, b: Float64Array): number => a.reduce((total, value, i) => total + value * b[i], 0);

/**
 * The cross-entropy of scale·evidence + gain·(prior + bias), plus ½·|bias|², which keeps a class that validation
 * hardly has at its frequency in training. It is convex. A point is the biases, followed by the scale.
 */
class Objective {
  private readonly classes: number;
  private readonly targets: Float32Array;
  /** What the outputs say beyond the frequencies and the weights. */
  private readonly evidence: Float32Array;
  /** At the last point that was evaluated. */
  private readonly probabilities: Float32Array;

  constructor(private readonly sample: CalibrationSample) {
    const { outputs, prior, leaning } = sample;
    this.classes = prior.length;
    this.targets = smoothed(sample);
    this.evidence = outputs.map((output, i) => {
      const c = i % this.classes;
      return output - this.gainAt(i) * (prior[c] + leaning[c]);
    });
    this.probabilities = new Float32Array(outputs.length);
  }

  evaluate(point: Float64Array): number {
    const { classes, targets, evidence, probabilities } = this;
    const { exclusive, prior } = this.sample;
    const logits = new Float64Array(classes);
    let loss = (dot(point, point) - point[classes] ** 2) / 2;
    for (let at = 0; at < evidence.length; at += classes) {
      const gain = this.gainAt(at);
      for (let c = 0; c < classes; c++) logits[c] = point[classes] * evidence[at + c] + gain * (prior[c] + point[c]);
      const total = exclusive ? logSumExp(logits) : 0;
      for (let c = 0; c < classes; c++) {
        const target = targets[at + c];
        if (Number.isNaN(target)) continue;
        probabilities[at + c] = exclusive ? Math.exp(logits[c] - total) : sigmoid(logits[c]);
        loss += exclusive ? target * (total - logits[c]) : softPlus(logits[c]) - target * logits[c];
      }
    }
    return loss;
  }

  gradient(point: Float64Array): Float64Array {
    const { targets, probabilities } = this;
    return this.pullBack(point, (at, into) => {
      for (let c = 0; c < into.length; c++) into[c] = probabilities[at + c] - targets[at + c] || 0;
    });
  }

  /** The Hessian times `direction`. */
  curvature(direction: Float64Array): Float64Array {
    const { classes, evidence, probabilities } = this;
    return this.pullBack(direction, (at, into) => {
      let mean = 0;
      for (let c = 0; c < classes; c++) {
        into[c] = direction[classes] * evidence[at + c] + this.gainAt(at) * direction[c];
        mean += probabilities[at + c] * into[c];
      }
      for (let c = 0; c < classes; c++) {
        const p = probabilities[at + c];
        into[c] = this.sample.exclusive ? p * (into[c] - mean) : p * (1 - p) * into[c];
      }
    });
  }

  private gainAt(value: number): number {
    return this.sample.gains?.[Math.floor(value / this.classes)] ?? 1;
  }

  /** Sums derivatives by each row's logits into derivatives by the point, starting from the penalty's at `penalised`. */
  private pullBack(penalised: Float64Array, byLogits: (at: number, into: Float64Array) => void): Float64Array {
    const { classes, evidence } = this;
    const result = penalised.with(classes, 0);
    const row = new Float64Array(classes);
    for (let at = 0; at < evidence.length; at += classes) {
      byLogits(at, row);
      const gain = this.gainAt(at);
      for (let c = 0; c < classes; c++) {
        result[c] += gain * row[c];
        result[classes] += evidence[at + c] * row[c];
      }
    }
    return result;
  }
}

/** Solves Hessian·step = −gradient by conjugate gradients. Unless `scales`, the step leaves the scale alone. */
function newtonStep(objective: Objective, gradient: Float64Array, scales: boolean): Float64Array {
  const free = (vector: Float64Array): Float64Array => (scales ? vector : vector.with(-1, 0));
  let step: Float64Array = new Float64Array(gradient.length);
  let rest: Float64Array = free(gradient).map((value) => -value);
  let direction = rest;
  const enough = 1e-8 * dot(rest, rest);
  for (let i = 0; i < CONJUGATE_STEPS && dot(rest, rest) > enough; i++) {
    const curved = free(objective.curvature(direction));
    const before = dot(rest, rest);
    const length = before / dot(direction, curved);
    if (!(length > 0 && length < Infinity)) break;
    step = step.map((value, j) => value + length * direction[j]);
    rest = rest.map((value, j) => value - length * curved[j]);
    const carried = dot(rest, rest) / before;
    direction = direction.map((value, j) => rest[j] + carried * value);
  }
  return step;
}

function minimise(objective: Objective, start: Float64Array, scales: boolean): Float64Array {
  let point = start;
  let loss = objective.evaluate(point);
  for (let i = 0; i < NEWTON_STEPS; i++) {
    const gradient = objective.gradient(point);
    const step = newtonStep(objective, gradient, scales);
    // The loss is a sum over rows, so a gain this small is far below what the sample can tell.
    if (!(-dot(gradient, step) > 1e-9)) break;
    const from = point;
    const before = loss;
    for (let length = 1; length === 1 || (!(loss < before) && length > 1e-6); length /= 2) {
      point = from.map((value, j) => value + length * step[j]);
      loss = objective.evaluate(point);
    }
    if (!(loss < before)) return from;
  }
  return point;
}

/** Without rows, it only takes the class weights out, and applies `knownScale`. */
export function fitCorrection(sample: CalibrationSample, knownScale = 1): Correction {
  const { outputs, prior, leaning } = sample;
  const classes = prior.length;
  const objective = new Objective(sample);
  let point: Float64Array = new Float64Array(classes + 1).with(classes, knownScale);
  if (outputs.length > 0) {
    // From a scale of 0, no probability is saturated.
    point = minimise(objective, point.with(classes, 0), true);
    const allowed = Math.min(SCALES.most, Math.max(SCALES.least, point[classes]));
    if (allowed !== point[classes]) point = minimise(objective, point.with(classes, allowed), false);
  }
  const scale = point[classes];
  return { scale, shift: Array.from(prior, (own, c) => own + point[c] - scale * (own + leaning[c])) };
}

// What a model's outputs leave unexplained, and how much of a guess at that to add to them.

import { Spread } from "../graph/columns/spread.js";
import type { LossTargets } from "../tensor/kernels.js";
import { logSumExp, sigmoid, tweedie } from "../tensor/scalar.js";

/** In standard errors. It is well above 1%'s, since the guess is the best of several and may have either sign. */
const SIGNIFICANT_Z = 3.3;
/** A guess that tells the rows apart perfectly would be given any strength, so it moves an output by about this at most. */
const LARGEST_MOVE = 8;
const BISECTIONS = 16;

/**
 * [rows, width]: each target less the answer of its output, or 0 where either is missing. Under the Tweedie loss it is
 * divided by their sum, since the exponential of one large residual would run away.
 */
export function residualsOf(targets: LossTargets, outputs: Float32Array): Float32Array {
  const residuals = new Float32Array(outputs.length);
  if (targets.kind === "cross-entropy") {
    const width = outputs.length / targets.classes.length;
    for (const [i, actual] of targets.classes.entries()) {
      const logits = outputs.subarray(i * width, (i + 1) * width);
      const total = logSumExp(logits);
      for (let c = 0; c < width; c++) residuals[i * width + c] = Number(c === actual) - Math.exp(logits[c] - total);
    }
  } else {
    const { kind, values } = targets;
    for (let i = 0; i < values.length; i++) {
      if (kind === "tweedie") residuals[i] = Math.tanh((Math.log(values[i]) - outputs[i]) / 2);
      else residuals[i] = values[i] - (kind === "binary-cross-entropy" ? sigmoid(outputs[i]) : outputs[i]);
    }
  }
  return residuals.map((residual) => (Number.isFinite(residual) ? residual : 0));
}

function dot(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

/** Some rows' outputs, against which guesses at their residuals are tried. All are [rows, width]. */
export class ResidualFit {
  private readonly descent: Float32Array;

  constructor(
    private readonly targets: LossTargets,
    private readonly outputs: Float32Array,
    private readonly width: number,
  ) {
    this.descent = this.descentAt(outputs);
  }

  /** Grows with what the guess could take off the loss, to second order. */
  promise(guess: Float32Array): number {
    return dot(this.descent, guess) ** 2 / dot(guess, guess) || 0;
  }

  /** The multiple of the guess that minimises the loss. It is 0 unless the rows agree with the guess beyond chance. */
  strength(guess: Float32Array): number {
    const { outputs, width } = this;
    const agreements = new Spread();
    for (let at = 0; at < guess.length; at += width)
      agreements.add(dot(this.descent.subarray(at, at + width), guess.subarray(at, at + width)));
    const { mean, squares, count } = agreements;
    // The variance is that of no agreement, so a handful of rows can never pass.
    if (!(Math.abs(mean) * count > SIGNIFICANT_Z * Math.sqrt(squares + count * mean ** 2))) return 0;

    // The loss is convex in the strength, so its slope changes sign once.
    let short = 0;
    let long = (Math.sign(mean) * LARGEST_MOVE) / Math.sqrt(dot(guess, guess) / count);
    for (let i = 0; i < BISECTIONS; i++) {
      const middle = (short + long) / 2;
      const moved = outputs.map((output, at) => output + middle * guess[at]);
      if (dot(this.descentAt(moved), guess) * mean > 0) short = middle;
      else long = middle;
    }
    return short;
  }

  /** The direction in which the loss falls. */
  private descentAt(outputs: Float32Array): Float32Array {
    const { targets } = this;
    if (targets.kind === "tweedie") return targets.values.map((value, i) => -tweedie(outputs[i], value).slope || 0);
    const residuals = residualsOf(targets, outputs);
    return targets.kind === "absolute" ? residuals.map(Math.sign) : residuals;
  }
}

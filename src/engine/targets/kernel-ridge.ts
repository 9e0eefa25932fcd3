// Kernel ridge regression of one target by conjugate residuals. Stopping early regularises it (Blanchard and Krämer,
// 2010), so validation chooses the step, at the cost of one solve.

import { errorOf } from "./bounds.js";

const RIDGE = { validated: 0.02, unvalidated: 0.2 };
const MOST_STEPS = 40;
const PATIENCE = 6;
/** How often the bounds that count are chosen anew. */
const ROUNDS = 3;
/** Fewer validation values would choose by chance. */
const FEWEST_VALIDATED = 20;

export interface KernelSample {
  /** For each item, its kernel with every training item. */
  kernel: Float32Array[];
  /** NaN for a blank. */
  values: number[];
  /** 1 or −1 for a bound that the truth lies above or below, else 0. */
  sides: number[];
}

/** A prediction is `mean` plus the `weights` of the kernel at these training `items`. */
export interface Ridge {
  mean: number;
  items: Int32Array;
  weights: Float64Array;
}

export function ridgeOutput({ mean, items, weights }: Ridge, kernel: Float32Array): number {
  let total = mean;
  for (let i = 0; i < items.length; i++) total += weights[i] * kernel[items[i]];
  return total;
}

const dot = (a: Float64Array, b: Float64Array): number => a.reduce((total, value, i) => total + value * b[i], 0);
const filledItems = ({ values }: KernelSample): Int32Array =>
  Int32Array.from(values.keys()).filter((item) => !Number.isNaN(values[item]));

/** Takes the values of `items` as exact. */
function solve(train: KernelSample, items: Int32Array, val: KernelSample): Ridge {
  const checked = filledItems(val);
  const validates = checked.length >= FEWEST_VALIDATED;
  const ridge = validates ? RIDGE.validated : RIDGE.unvalidated;
  const times = (weights: Float64Array): Float64Array =>
    weights.map((weight, i) => ridgeOutput({ mean: ridge * weight, items, weights }, train.kernel[items[i]]));
  const errorOfAll = (fit: Ridge): number =>
    checked.reduce((total, i) => total + errorOf(ridgeOutput(fit, val.kernel[i]), val.values[i], val.sides[i]) ** 2, 0);

  const mean = items.reduce((total, item) => total + train.values[item], 0) / items.length || 0;
  let weights = new Float64Array(items.length);
  let rest = Float64Array.from(items, (item) => train.values[item] - mean);
  let direction = rest;
  let image = times(rest);
  let energy = dot(rest, image);
  const settled = 1e-12 * energy;
  let best = { fit: { mean, items, weights }, error: Infinity, step: 0 };
  for (let step = 1; step <= Math.min(MOST_STEPS, best.step + PATIENCE) && energy > settled; step++) {
    const length = energy / dot(image, image);
    weights = weights.map((weight, i) => weight + length * direction[i]);
    rest = rest.map((value, i) => value - length * image[i]);
    const fit = { mean, items, weights };
    const error = validates ? errorOfAll(fit) : -step;
    if (error < best.error) best = { fit, error, step };
    const restImage = times(rest);
    const carried = dot(rest, restImage) / energy;
    energy *= carried;
    direction = direction.map((value, i) => rest[i] + carried * value);
    image = image.map((value, i) => restImage[i] + carried * value);
  }
  return best.fit;
}

/** A bound counts while it pulls the fit towards its side, or the fit is on the other. */
export function fitRidge(train: KernelSample, val: KernelSample): Ridge {
  const { kernel, values, sides } = train;
  const filled = filledItems(train);
  let fit = solve(train, filled, val);
  for (let round = 1; round < ROUNDS; round++) {
    const last = fit;
    const pulls = new Map(Array.from(last.items, (item, i) => [item, last.weights[i]]));
    const items = filled.filter(
      (item) =>
        sides[item] === 0 || sides[item] * (pulls.get(item) ?? values[item] - ridgeOutput(last, kernel[item])) > 0,
    );
    if (items.length === 0 || items.join() === last.items.join()) break;
    fit = solve(train, items, val);
  }
  return fit;
}

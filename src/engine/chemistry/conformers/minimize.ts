// L-BFGS (Nocedal, 1980) with a backtracking line search.

/** Gives the value at `point`, and writes the gradient there. */
export type Objective = (point: Float64Array, gradient: Float64Array) => number;

const MEMORY = 6;
const HALVINGS = 12;
/** Armijo's share of the decrease that the slope promises. */
const SUFFICIENT = 1e-4;
/** It stops when the gradient's root mean square is below this. */
const SETTLED = 1e-4;
const FIRST_SCALE = 0.01;

interface Step {
  move: Float64Array;
  gradientChange: Float64Array;
  curvature: number;
}

function dot(u: Float64Array, v: Float64Array): number {
  let total = 0;
  for (let i = 0; i < u.length; i++) total += u[i] * v[i];
  return total;
}

function addScaled(into: Float64Array, factor: number, v: Float64Array): void {
  for (let i = 0; i < into.length; i++) into[i] += factor * v[i];
}

/** The two-loop recursion: writes −H⁻¹ · gradient. */
function descent(direction: Float64Array, gradient: Float64Array, steps: Step[]): void {
  for (let i = 0; i < direction.length; i++) direction[i] = -gradient[i];
  const shares: number[] = [];
  for (let k = steps.length - 1; k >= 0; k--) {
    shares[k] = dot(steps[k].move, direction) / steps[k].curvature;
    addScaled(direction, -shares[k], steps[k].gradientChange);
  }
  const last = steps.at(-1);
  const scale = last ? last.curvature / dot(last.gradientChange, last.gradientChange) : FIRST_SCALE;
  for (let i = 0; i < direction.length; i++) direction[i] *= scale;
  for (const [k, { move, gradientChange, curvature }] of steps.entries())
    addScaled(direction, shares[k] - dot(gradientChange, direction) / curvature, move);
}

/** Moves `point` downhill for at most `iterations` steps, and gives the value there. */
export function minimize(objective: Objective, point: Float64Array, iterations: number): number {
  const blank = (): Float64Array => new Float64Array(point.length);
  const gradient = blank();
  const direction = blank();
  const trial = blank();
  const trialGradient = blank();
  const steps: Step[] = [];
  let value = objective(point, gradient);
  for (let done = 0; done < iterations && dot(gradient, gradient) > point.length * SETTLED ** 2; done++) {
    descent(direction, gradient, steps);
    const slope = dot(gradient, direction);
    let length = 2;
    let reached = Number.POSITIVE_INFINITY;
    for (let halvings = 0; !(reached <= value + SUFFICIENT * length * slope); halvings++) {
      if (halvings === HALVINGS) return value;
      length /= 2;
      for (let i = 0; i < point.length; i++) trial[i] = point[i] + length * direction[i];
      reached = objective(trial, trialGradient);
    }
    const oldest = steps.length === MEMORY ? steps.shift() : undefined;
    const { move, gradientChange } = oldest ?? { move: blank(), gradientChange: blank() };
    for (let i = 0; i < point.length; i++) {
      move[i] = trial[i] - point[i];
      gradientChange[i] = trialGradient[i] - gradient[i];
    }
    const curvature = dot(move, gradientChange);
    if (curvature > 0) steps.push({ move, gradientChange, curvature });
    point.set(trial);
    gradient.set(trialGradient);
    value = reached;
  }
  return value;
}

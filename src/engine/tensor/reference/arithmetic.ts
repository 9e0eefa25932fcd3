import { tensor } from "@tensorflow/tfjs-core";
import type { UnaryName } from "../general-kernels.js";
import type { Kernels } from "../kernels.js";
import { sigmoid } from "../scalar.js";
import { valuesOf, widthOf } from "./values.js";

const normalDensity = (x: number): number => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);

/** Φ(x) = ½ + φ(x)·(x + x³/3 + x⁵/(3·5) + …). Beyond ±6 it is 0 or 1 to nine places. */
function normalBelow(x: number): number {
  if (Math.abs(x) > 6) return Number(x > 0);
  let sum = 0;
  for (let term = x, odd = 3; Math.abs(term) > 1e-12; term *= (x * x) / odd, odd += 2) sum += term;
  return 0.5 + normalDensity(x) * sum;
}

const FUNCTIONS: Record<UnaryName, Record<"value" | "slope", (x: number, parameter: number) => number>> = {
  leakyRelu: { value: (x, p) => (x < 0 ? p * x : x), slope: (x, p) => (x < 0 ? p : 1) },
  sigmoid: { value: sigmoid, slope: (x) => sigmoid(x) * sigmoid(-x) },
  tanh: { value: Math.tanh, slope: (x) => Math.cosh(x) ** -2 },
  exp: { value: Math.exp, slope: Math.exp },
  log1p: { value: Math.log1p, slope: (x) => 1 / (1 + x) },
  gelu: { value: (x) => x * normalBelow(x), slope: (x) => normalBelow(x) + x * normalDensity(x) },
  rsqrt: { value: (x, p) => (x + p) ** -0.5, slope: (x, p) => -0.5 * (x + p) ** -1.5 },
};

export const unary: Kernels["unary"] = (name, values, parameter, gradient) => {
  const { value, slope } = FUNCTIONS[name];
  const upstream = gradient && valuesOf(gradient);
  const result = valuesOf(values).map((x, i) => (upstream ? upstream[i] * slope(x, parameter) : value(x, parameter)));
  return tensor(result, values.shape);
};

export const binary: Kernels["binary"] = (name, left, right) => {
  const others = valuesOf(right);
  const groupWidth = widthOf(left) / widthOf(right);
  const result = valuesOf(left).map((value, i) => {
    const other = others[Math.floor(i / groupWidth) % others.length];
    return name === "add" ? value + other : value * other;
  });
  return tensor(result, left.shape);
};

export const groupSums: Kernels["groupSums"] = (values, groups, factors) => {
  const groupWidth = widthOf(values) / groups;
  const others = factors && valuesOf(factors);
  const sums = new Float64Array(values.size / groupWidth);
  for (const [i, value] of valuesOf(values).entries()) sums[Math.floor(i / groupWidth)] += value * (others?.[i] ?? 1);
  return tensor(Float32Array.from(sums), [sums.length / groups, groups]);
};

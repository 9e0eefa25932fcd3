import type { Tensor } from "@tensorflow/tfjs-core";

export const valuesOf = (tensor: Tensor): Float32Array => tensor.dataSync() as Float32Array;

export const widthOf = (tensor: Tensor): number => tensor.shape.at(-1) ?? 1;

/** into[at…] += scale · from[start…], for `count` entries. */
export function addRun(
  into: Float32Array,
  at: number,
  from: Float32Array,
  start: number,
  count: number,
  scale: number,
): void {
  for (let i = 0; i < count; i++) into[at + i] += scale * from[start + i];
}

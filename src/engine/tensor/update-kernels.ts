// Calls either addon's kernels that fill flat buffers, or change a variable in place.

import type { PortableAddon } from "../native/portable-binding.js";
import type { Kernels } from "./kernels.js";
import type { NativeStorage } from "./native-storage.js";
import type { Operands } from "./operands.js";

export type UpdateKernels = Pick<Kernels, "pack" | "unpack" | "optimize" | "optimizeRows" | "addScaled" | "putRows">;

/** Makes a call that takes a list of `length` items, with the further arguments that its addon needs for that. */
export type ListCaller = (length: number, call: (room: object) => void) => void;

export function updateKernels(
  addon: PortableAddon,
  storage: NativeStorage,
  { matrix, array }: Operands,
  withList: ListCaller = (_, call) => call({}),
): UpdateKernels {
  return {
    pack(tensors, size) {
      const pieces = tensors.map(({ start, values }) => ({ start, values: matrix(values) }));
      const flat = storage.create([size]);
      withList(pieces.length, (room) => addon.pack({ ...room, pieces, flat: matrix(flat) }));
      return flat;
    },
    unpack: (flat, start, shape) => storage.view(flat, start, shape),
    optimize(step, segments, weights, gradient, moments) {
      const [first, second] = moments.map(matrix);
      const buffers = { weights: matrix(weights), gradient: matrix(gradient), first, second };
      withList(segments.length, (room) => addon.optimize({ ...room, ...buffers, step, segments }));
    },
    optimizeRows(step, decay, weights, { rows, values }, moments) {
      const [first, second] = moments.map(matrix);
      const buffers = { weights: matrix(weights), gradient: matrix(values), first, second };
      addon.optimizeRows({ ...buffers, step, decay, rows: array(rows) });
    },
    addScaled: (target, keep, source, scale) =>
      addon.addScaled({ target: matrix(target), keep, source: matrix(source), scale }),
    putRows: (target, rows, source, sourceRows) =>
      addon.putRows({
        target: matrix(target),
        rows: array(rows),
        source: matrix(source),
        sourceRows: sourceRows && array(sourceRows),
      }),
  };
}

// Calls either addon's kernels that change a variable in place.
import type { PortableAddon } from "../native/portable-binding.js";
import type { Kernels } from "./kernels.js";
import type { Operands } from "./operands.js";

type Name = "adam" | "addScaled" | "putRows";

export function updateKernels(addon: PortableAddon, { matrix, array }: Operands): Pick<Kernels, Name> {
  return {
    adam: (step, weight, gradient, first, second) =>
      addon.adam({
        step,
        weight: matrix(weight),
        gradient: matrix(gradient),
        first: matrix(first),
        second: matrix(second),
      }),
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

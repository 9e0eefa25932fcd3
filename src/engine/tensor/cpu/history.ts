import { randomUUID } from "node:crypto";
import path from "node:path";
import { keep } from "@tensorflow/tfjs-core";
import { memoryBytes } from "../../native/addon.js";
import type { Addon } from "../../native/binding.js";
import type { History } from "../history.js";
import type { Shape } from "../kernels.js";
import type { Allocation } from "../memory-pool.js";
import type { NativeStorage } from "../native-storage.js";

/** Zeros, in memory or in a file in `folder`. */
export function hostZeros(addon: Addon, bytes: number, folder?: string): Allocation {
  const region = folder
    ? addon.mapScratch({ file: path.join(folder, randomUUID()), bytes, memoryBytes })
    : addon.reserve({ bytes });
  return { region, offset: 0, free: () => addon.unmap({ region }) };
}

/** Kernels read it in place, so a pull copies nothing. */
export function cpuHistory(addon: Addon, storage: NativeStorage, shape: Shape, folder?: string): History {
  const table = keep(storage.create(shape, hostZeros(addon, 4 * shape[0] * shape[1], folder)));
  return {
    push: (places, rows) =>
      addon.putRows({ target: storage.matrix(table), rows: places, source: storage.matrix(rows) }),
    pull: (ids) => ({ table, ids }),
    dispose: () => table.dispose(),
  };
}

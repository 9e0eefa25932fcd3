// The feature cache for batches that are drawn on the device. It holds the same rows as the host's would.

import type { Tensor } from "@tensorflow/tfjs-core";
import type { RowCache } from "../device.js";
import type { DeviceArray } from "./device-array.js";
import type { Gpu } from "./gpu.js";

const NONE = 0xff;

export function deviceCache(gpu: Gpu, table: Tensor, size: number): RowCache {
  const { rows: stored, columns } = gpu.matrix(table);
  const slots = Math.min(size, stored);
  const cached = gpu.storage.create([slots, columns]);
  const [slotOf, rowOf] = [gpu.filled(stored, NONE), gpu.filled(slots, NONE)];
  let order: DeviceArray | undefined;
  return {
    request: (ids) => () =>
      gpu.scoped((temporary) => {
        const [rows, nextOrder] = [gpu.storage.create([ids.length, columns]), gpu.array(Int32Array, slots)];
        const missRanks = temporary(gpu.array(Int32Array, ids.length + 1));
        const work = temporary(gpu.array(Int32Array, ids.length + 2 * slots + 1));
        const [store, cache, result] = [table, cached, rows].map((tensor) => gpu.matrix(tensor));
        gpu.addon.readThroughCache({
          ids: gpu.span(ids),
          store,
          cache,
          result,
          slotOf,
          rowOf,
          order,
          nextOrder,
          missRanks,
          work,
        });
        order?.free();
        order = nextOrder;
        const misses = missRanks.lastLater();
        return { rows, missed: () => misses() / ids.length };
      }),
    dispose() {
      cached.dispose();
      for (const array of [slotOf, rowOf, order]) array?.free();
    },
  };
}

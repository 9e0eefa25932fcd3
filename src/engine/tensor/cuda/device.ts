import { arraysOf } from "../../graph/block.js";
import { memoryBytes } from "../../native/addon.js";
import type { Device, Placement } from "../device.js";
import { deviceCache } from "./cache.js";
import { DeviceArray } from "./device-array.js";
import type { Gpu } from "./gpu.js";

/** The rest of the device is for activations, and the rest of the host cannot be locked away from the system. */
const [DEVICE_SHARE, PINNED_SHARE] = [0.6, 0.5];

export function choosePlacement(dataBytes: number, deviceBytes: number, hostBytes: number): Placement {
  if (dataBytes <= DEVICE_SHARE * deviceBytes) return "device";
  return dataBytes <= PINNED_SHARE * hostBytes ? "pinned" : "host";
}

export interface CudaDevice extends Device {
  gpu: Gpu;
}

export function cudaDevice(gpu: Gpu, wanted?: Placement): CudaDevice {
  return {
    gpu,
    name: gpu.info.name,
    get placement() {
      return gpu.placement;
    },
    place(graph, otherBytes) {
      const arrays = arraysOf(graph).filter((array) => ArrayBuffer.isView(array));
      const bytes = arrays.reduce((sum, { byteLength }) => sum + byteLength, otherBytes);
      gpu.memory.releaseIdle();
      gpu.placement = wanted ?? choosePlacement(bytes, gpu.addon.freeBytes({}), memoryBytes);
      if (gpu.placement !== "host") for (const array of arrays) gpu.send(array, true);
    },
    handOver(tensor) {
      const matrix = gpu.matrix(tensor);
      gpu.transfers.wait();
      return matrix;
    },
    cache: (table, size) => deviceCache(gpu, table, size),
    sendAhead: (blocks, work) =>
      gpu.transfers.ahead(() => {
        for (const array of blocks.flatMap(arraysOf)) gpu.send(array);
        work();
      }),
    forget: (array) => gpu.copies.forget(array),
    release(blocks) {
      // The whole graph's block comes again at the next step.
      const drawn = blocks.filter(({ nodes }) => Object.values(nodes).some(({ ids }) => ids));
      for (const array of new Set(drawn.flatMap(arraysOf))) {
        gpu.copies.forget(array);
        if (array instanceof DeviceArray) array.free();
      }
    },
  };
}

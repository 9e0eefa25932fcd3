import os from "node:os";
import * as tf from "@tensorflow/tfjs-core";
import { loadAddon } from "../../native/addon.js";
import { loadCublas, loadCudaAddon } from "../../native/cuda-addon.js";
import type { Backend, BackendOptions } from "../backend.js";
import { cudaDevice } from "./device.js";
import { BACKEND_NAME, Gpu } from "./gpu.js";
import { cudaHistory } from "./history.js";
import { cudaKernels } from "./kernels.js";

/** TF32 and bfloat16 came with sm_80. */
const TENSOR_CORES = 80;

export let opened: Gpu | undefined;

/** A process uses one GPU. Opening it again forgets the copies made for the job before. */
export async function open(options: BackendOptions): Promise<Backend> {
  const { device = 0, threads = os.availableParallelism(), placement } = options;
  const [host, addon] = [loadAddon(), loadCudaAddon()];
  if (!host) throw new Error('The native kernels are not built. Run "npm run build".');
  host.configure({ threads, instructionSet: host.instructionSets[0] });
  addon.open({ device });
  loadCublas(addon);
  opened ??= new Gpu(addon, host, addon.devices({})[device]);
  await tf.setBackend(BACKEND_NAME);
  const gpu = opened;
  const { memory } = gpu;
  gpu.copies.clear();
  gpu.placement = placement ?? "device";
  const precision = gpu.info.capability >= TENSOR_CORES ? (options.precision ?? "highest") : "highest";
  return {
    precision,
    kernels: cudaKernels(gpu, precision),
    device: cudaDevice(gpu, placement),
    history: (shape, own) => cudaHistory(gpu, shape, own),
    peakTensorBytes: () => memory.tensors.peakBytes,
    spilling(work) {
      const before = memory.spills;
      memory.spills = true;
      try {
        return work();
      } finally {
        memory.spills = before;
      }
    },
  };
}

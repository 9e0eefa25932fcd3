import os from "node:os";
import * as tf from "@tensorflow/tfjs-core";
import { loadAddon } from "../../native/addon.js";
import type { Addon } from "../../native/binding.js";
import type { Backend, BackendOptions } from "../kernels.js";
import { nativeKernels } from "./kernels.js";
import { NativeStorage } from "./storage.js";

const NAME = "nodewise-cpu";

/** Registers the storage, and the two stock kernels that the tape itself calls. */
function register(addon: Addon): NativeStorage {
  const storage = new NativeStorage(addon);
  tf.registerBackend(NAME, () => storage);
  const define = (kernelName: string, run: (inputs: Record<string, tf.TensorInfo>) => tf.TensorInfo): void =>
    tf.registerKernel({
      kernelName,
      backendName: NAME,
      kernelFunc: ({ inputs }) => run(inputs as Record<string, tf.TensorInfo>),
    });

  define(tf.Identity, ({ x: { dataId, shape, dtype } }) => {
    storage.incRef(dataId);
    return { dataId, shape, dtype };
  });
  define(tf.Add, ({ a, b }) => {
    const dataId = storage.allocate(a.shape);
    const terms = [a, b].map((tensor) => ({ table: storage.matrix(tensor) }));
    const sum = { dataId, shape: a.shape, dtype: a.dtype };
    addon.linearSum({ terms, activation: { relu: false }, output: storage.matrix(sum) });
    return sum;
  });
  return storage;
}

let registered: NativeStorage | undefined;

export async function open(options: BackendOptions): Promise<Backend> {
  const addon = loadAddon();
  if (!addon) throw new Error('The native kernels are not built. Run "npm run build".');
  const { threads = os.availableParallelism(), instructionSet = addon.instructionSets[0], scratchFolder } = options;
  addon.configure({ threads, instructionSet });
  const hasBfloat16 = options.emulateBfloat16 || addon.bfloat16Sets.includes(instructionSet);
  const precision = options.precision === "medium" && hasBfloat16 ? "medium" : "highest";
  registered ??= register(addon);
  await tf.setBackend(NAME);
  const { arena } = registered;
  return {
    precision,
    kernels: nativeKernels(addon, registered, precision),
    peakTensorBytes: () => arena.peakBytes,
    spilling: (work) => arena.spilling(scratchFolder, work),
  };
}

import os from "node:os";
import * as tf from "@tensorflow/tfjs-core";
import { loadAddon } from "../../native/addon.js";
import type { Addon } from "../../native/binding.js";
import type { Backend, BackendOptions } from "../backend.js";
import { NativeStorage } from "../native-storage.js";
import { Arena } from "./arena.js";
import { cpuHistory } from "./history.js";
import { nativeKernels } from "./kernels.js";

const NAME = "nodewise-cpu";

function register(addon: Addon): { arena: Arena; storage: NativeStorage } {
  const arena = new Arena(addon);
  const storage = new NativeStorage(NAME, {
    allocate: (bytes) => arena.allocate(bytes),
    read: addon.read,
    write: addon.write,
    add: (a, b, output) =>
      addon.linearSum({ terms: [{ table: a }, { table: b }], activation: { relu: false }, output }),
  });
  return { arena, storage };
}

export let registered: ReturnType<typeof register> | undefined;

export async function open(options: BackendOptions): Promise<Backend> {
  const addon = loadAddon();
  if (!addon) throw new Error('The native kernels are not built. Run "npm run build".');
  const { threads = os.availableParallelism(), instructionSet = addon.instructionSets[0], scratchFolder } = options;
  addon.configure({ threads, instructionSet });
  const hasBfloat16 = options.emulateBfloat16 || addon.bfloat16Sets.includes(instructionSet);
  const precision = options.precision === "medium" && hasBfloat16 ? "medium" : "highest";
  registered ??= register(addon);
  await tf.setBackend(NAME);
  const { arena, storage } = registered;
  return {
    precision,
    kernels: nativeKernels(addon, storage, precision),
    setThreads: (count) => addon.configure({ threads: count, instructionSet }),
    history: (shape, { folder }) => cpuHistory(addon, storage, shape, folder),
    peakTensorBytes: () => arena.peakBytes,
    spilling: (work) => arena.spilling(scratchFolder, work),
  };
}

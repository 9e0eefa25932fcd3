// Finds and loads @tensorflow/tfjs-node-gpu. Importing this file loads no TensorFlow.js, so the API process can ask.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import util from "node:util";
import type { Tensor, TensorInfo } from "@tensorflow/tfjs-core";
import { ROOT } from "../../native/compile.js";
import type { BackendOptions } from "../backend.js";
import { explainingMemory } from "./out-of-memory.js";

const PACKAGE = "@tensorflow/tfjs-node-gpu";
const VERSION = "4.22.0";
const HOW_TO_INSTALL = `In a checkout, run "scripts/install-tensorflow.sh --gpu"; in a project that depends on nodewise, "npm install ${PACKAGE}@${VERSION}".`;

/** Made by scripts/install-tensorflow.sh. It lies inside our package, so what is in it finds our tfjs-core. */
const OWN_FOLDER = path.join(ROOT, ".tensorflow");

export const BACKEND_NAME = "tensorflow";

export interface Attribute {
  name: string;
  type: number;
  value: number | boolean;
}

/** The part of the package's NodeJSKernelBackend that we use. */
export interface Libtensorflow {
  isUsingGpuDevice: boolean;
  binding: Record<"TF_ATTR_TYPE" | "TF_ATTR_INT" | "TF_ATTR_BOOL" | "TF_FLOAT" | "TF_INT32", number>;
  executeSingleOutput(op: string, attributes: Attribute[], inputs: TensorInfo[]): Tensor;
}

const require = createRequire(import.meta.url);

function findPackage(): string | undefined {
  try {
    return require.resolve(PACKAGE, { paths: [OWN_FOLDER, ROOT] });
  } catch {
    return undefined;
  }
}

export const tensorflowInstalled = (): boolean => findPackage() !== undefined;

/** The package calls these two, which Node 23 removed. */
function restoreUtil(): void {
  Object.assign(util, {
    isArray: Array.isArray,
    isNullOrUndefined: (value: unknown) => value === null || value === undefined,
  });
}

/** The GPUs that CUDA_VISIBLE_DEVICES leaves, narrowed to the one at `device`. "-1" hides them all. */
export function onlyDevice(visible: string | undefined, device: number): string {
  return visible === undefined ? String(device) : visible.split(",")[device]?.trim() || "-1";
}

/** The binding takes no options, and runs on the last GPU that it sees. */
function configure({ device = 0, threads }: BackendOptions): void {
  const { env } = process;
  env.CUDA_VISIBLE_DEVICES = onlyDevice(env.CUDA_VISIBLE_DEVICES, device);
  if (threads) env.TF_NUM_INTRAOP_THREADS = String(threads);
  env.TF_NUM_INTEROP_THREADS = "1";
  env.TF_DETERMINISTIC_OPS = "1";
  // Products would otherwise be TF32 on recent GPUs.
  env.NVIDIA_TF32_OVERRIDE = "0";
  env.TF_FORCE_GPU_ALLOW_GROWTH ??= "true";
  env.TF_CPP_MIN_LOG_LEVEL ??= "2";
  // The default differs between releases and processors, and oneDNN sums in another order.
  env.TF_ENABLE_ONEDNN_OPTS ??= "0";
}

let loaded: Libtensorflow | undefined;

/** The library reads its device and threads once, so the first call's options hold for the process. */
export async function loadTensorflow(options: BackendOptions): Promise<Libtensorflow> {
  if (loaded) return loaded;
  const file = findPackage();
  if (!file) throw new Error(`${PACKAGE} is not installed. ${HOW_TO_INSTALL}`);
  const tf = await import("@tensorflow/tfjs-core");
  tf.enableProdMode();
  restoreUtil();
  configure(options);
  let theirs: typeof tf;
  try {
    theirs = require(file);
  } catch (error) {
    throw new Error(`${PACKAGE} does not load (${(error as Error).message.split("\n")[0].trim()}). ${HOW_TO_INSTALL}`);
  }
  if (theirs.tidy !== tf.tidy) {
    throw new Error(`${PACKAGE} has its own copy of tfjs-core. Install version ${VERSION}, and run "npm dedupe".`);
  }
  loaded = tf.findBackend(BACKEND_NAME) as unknown as Libtensorflow;
  // In place, so that the tape's own sums are covered too.
  if (loaded.isUsingGpuDevice) loaded.executeSingleOutput = explainingMemory(loaded.executeSingleOutput.bind(loaded));
  return loaded;
}

/** Loads the library, so call it in a process of its own. */
export async function probeTensorflow(): Promise<{ gpus: number }> {
  const visible = process.env.CUDA_VISIBLE_DEVICES;
  if (!(await loadTensorflow({})).isUsingGpuDevice) return { gpus: 0 };
  // The binding tells only whether it has a GPU, so the others are counted by their device files.
  const gpus = visible?.split(",") ?? fs.readdirSync("/dev").filter((name) => /^nvidia\d+$/.test(name));
  return { gpus: Math.max(gpus.length, 1) };
}

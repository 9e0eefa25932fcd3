// Opens a backend by its name. Each is imported only when it is asked for.
import * as tf from "@tensorflow/tfjs-core";
import { setBackend } from "./active.js";
import type { BackendName } from "./availability.js";
import type { Backend, BackendOptions } from "./backend.js";

const OPENERS: Record<BackendName, () => Promise<{ open(options: BackendOptions): Promise<Backend> }>> = {
  cuda: () => import("./cuda/backend.js"),
  tensorflow: () => import("./tensorflow/backend.js"),
  cpu: () => import("./cpu/backend.js"),
  js: () => import("./js.js"),
};

export async function useBackend(name: BackendName, options: BackendOptions = {}): Promise<Backend> {
  // Also silences the advice to install another backend.
  tf.enableProdMode();
  const opened = await (await OPENERS[name]()).open(options);
  setBackend(opened);
  return opened;
}

import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import type { Addon } from "./binding.js";
import { addonPath } from "./build.js";

/** The machine's memory, or the container's limit if that is lower. */
export const memoryBytes = Math.min(os.totalmem(), process.constrainedMemory() || Infinity);

let loaded: Addon | null | undefined;

/** The native addon, or undefined where it has not been built. */
export function loadAddon(): Addon | undefined {
  if (loaded === undefined) {
    const file = addonPath();
    loaded = fs.existsSync(file) ? (createRequire(import.meta.url)(file) as Addon) : null;
  }
  return loaded ?? undefined;
}

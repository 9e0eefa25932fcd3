import { createRequire } from "node:module";
import path from "node:path";
import { Problem } from "../../spec/problem.js";
import type { CudaAddon } from "./cuda-binding.js";
import { cudaAddonPath, findNvcc } from "./cuda-build.js";

const CUBLAS_NAMES = ["libcublas.so.13", "libcublas.so.12", "libcublas.so"];

export function outOfDeviceMemory(what: string): Problem {
  const advice =
    'Lower sampler.batchSize, the fanouts, model.hidden or runtime.cacheSize, or set runtime.placement to "pinned" or "host".';
  return new Problem(422, "out-of-device-memory", `The GPU ran out of memory: ${what}. ${advice}`);
}

function withAdvice(exports: Record<string, unknown>): CudaAddon {
  for (const [name, call] of Object.entries(exports)) {
    if (typeof call !== "function") continue;
    exports[name] = (args: object): unknown => {
      try {
        return call(args);
      } catch (error) {
        const cause = /^cudaErrorMemoryAllocation: (.*)/.exec((error as Error).message)?.[1];
        throw cause ? outOfDeviceMemory(cause) : error;
      }
    };
  }
  return exports as unknown as CudaAddon;
}

let loaded: CudaAddon | undefined;

/** Throws unless it has been built. */
export function loadCudaAddon(): CudaAddon {
  loaded ??= withAdvice(createRequire(import.meta.url)(cudaAddonPath()));
  return loaded;
}

/** For the GPU that is open. */
export function loadCublas(addon: CudaAddon): void {
  const [named, nvcc] = [process.env.NODEWISE_CUBLAS, findNvcc()];
  const beside = nvcc ? ["lib64", "lib"].map((folder) => path.join(nvcc, "..", "..", folder)) : [];
  const libraries = named
    ? [named]
    : ["", ...beside].flatMap((folder) => CUBLAS_NAMES.map((name) => path.join(folder, name)));
  const failures: string[] = [];
  for (const library of libraries) {
    try {
      addon.loadBlas({ library });
      return;
    } catch (error) {
      if (error instanceof Problem) throw error;
      failures.push((error as Error).message);
    }
  }
  const telling = failures.find((message) => !message.includes("No such file")) ?? failures[0];
  throw new Error(`cuBLAS could not be loaded (${telling}). Install it, or set NODEWISE_CUBLAS to the library's path.`);
}

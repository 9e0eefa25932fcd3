// The CUDA sources, built for the host against simulated_gpu.cc. As vitest's global set-up, it builds them once.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { compile, type Recipe, ROOT, targetOf } from "../../src/engine/native/compile.js";
import { cudaRecipe, findNvcc, NVCC_FLAGS } from "../../src/engine/native/cuda-build.js";

const HERE = path.join(ROOT, "test", "native");

function recipe(): Recipe {
  const own = cudaRecipe(["-x", "c++", "-U__NVCC__"]);
  const renamed = ["-Dnapi_register_module_v1=registerAddon", "-Dnode_api_module_get_api_version_v1=addonVersion"];
  const units = own.units.map((unit) => ({ ...unit, flags: [...unit.flags, ...renamed] }));
  const standIns = ["simulated_gpu.cc", "simulated_nccl.cc"].map((name) => path.join(HERE, name));
  return {
    ...own,
    name: "simulated-gpu",
    includes: [HERE],
    units: [...units, ...standIns.map((source) => ({ source, flags: NVCC_FLAGS }))],
    linkFlags: [...own.linkFlags, "-cudart=none", "-nodlink"],
  };
}

/** The settings under which a process takes the simulation for a GPU; nothing where it cannot be built. */
export function simulatedGpu(): Record<string, string> | undefined {
  const file = targetOf(recipe());
  return fs.existsSync(file) ? { NODEWISE_CUDA_ADDON: file, NODEWISE_CUBLAS: file, NODEWISE_NCCL: file } : undefined;
}

export async function setup(): Promise<void> {
  const hasBlas = process.platform === "linux" && execFileSync("/sbin/ldconfig", ["-p"]).includes("libblas.so.3");
  if (findNvcc() && hasBlas && !simulatedGpu()) await compile(recipe());
}

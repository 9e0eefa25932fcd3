// The recipe of the cuda addon. It holds the CUDA runtime, so running it takes only a driver and cuBLAS.
import fs from "node:fs";
import path from "node:path";
import { announcing, compile, explainFailure, type Recipe, sourcesIn, targetOf } from "./compile.js";

export const NVCC_FLAGS = ["-std=c++17", "-O3", "-Xcompiler=-fPIC,-fvisibility=hidden"];
/** Code for sm_80 also runs on sm_86 to sm_89, and later GPUs compile the PTX. */
const DEVICE_FLAGS = [
  "-gencode=arch=compute_75,code=[sm_75,sm_80]",
  "-gencode=arch=compute_90,code=[sm_90,compute_90]",
  "-lineinfo",
];

/** On Linux, in a container, and under WSL. */
const DRIVER_FILES = ["/proc/driver/nvidia/version", "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"];

export const hasNvidiaDriver = (): boolean => DRIVER_FILES.some((file) => fs.existsSync(file));

export function findNvcc(): string | undefined {
  const { NVCC, CUDA_HOME = "/usr/local/cuda", PATH = "" } = process.env;
  const folders = [...PATH.split(path.delimiter), path.join(CUDA_HOME, "bin")];
  return (NVCC ? [NVCC] : folders.map((folder) => path.join(folder, "nvcc"))).find((file) => fs.existsSync(file));
}

export function cudaRecipe(deviceFlags = DEVICE_FLAGS): Recipe {
  const sources = sourcesIn("cuda");
  const unitsOf = (extension: string, flags: string[]): Recipe["units"] =>
    sources.filter((source) => source.endsWith(extension)).map((source) => ({ source, flags }));
  return {
    name: "nodewise-cuda",
    compiler: findNvcc() ?? process.env.NVCC ?? "nvcc",
    units: [...unitsOf(".cu", [...NVCC_FLAGS, ...deviceFlags]), ...unitsOf(".cc", NVCC_FLAGS)],
    linkFlags: ["-shared", "-ldl", "-Wno-deprecated-gpu-targets"],
  };
}

export const cudaAddonPath = (): string => process.env.NODEWISE_CUDA_ADDON ?? targetOf(cudaRecipe());

/** Builds the addon unless it is there. `reason` says why that was not possible. */
export async function buildCudaAddon(onCompile = announcing("the CUDA kernels")): Promise<{ reason?: string }> {
  if (fs.existsSync(cudaAddonPath())) return {};
  if (process.env.NODEWISE_CUDA_ADDON) return { reason: "NODEWISE_CUDA_ADDON names no file. Correct it, or unset it." };
  const recipe = cudaRecipe();
  if (findNvcc()) onCompile();
  try {
    await compile(recipe);
    return {};
  } catch (error) {
    const missing = "nvcc was not found. Install the CUDA toolkit, 12 or later, or set NVCC, then restart.";
    return { reason: `The CUDA kernels are not built: ${explainFailure(recipe, error, missing)}` };
  }
}

// Readies this machine's GPU for the stages, through the environment that they inherit, and describes it.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildAddon } from "../../dist/engine/native/build.js";
import { buildCudaAddon, findNvcc } from "../../dist/engine/native/cuda-build.js";
import { outputOf, ROOT } from "./programs.mjs";
import { findPackage } from "./python.mjs";
import { buildSimulation } from "./simulation.mjs";

/** Where the wheels for CUDA 13, for CUDA 12, and older ones keep their libraries. */
const WHEEL_FOLDERS = ["nvidia/cu13/lib", "nvidia/cublas/lib", "nvidia/nccl/lib", "torch/lib"];

function libraryOfPyTorch(pattern) {
  const site = findPackage("torch")?.site;
  const folders = site ? WHEEL_FOLDERS.map((folder) => path.join(site, folder)).filter(fs.existsSync) : [];
  return folders
    .flatMap((folder) => fs.readdirSync(folder).map((name) => path.join(folder, name)))
    .find((file) => pattern.test(file));
}

/** Where the system has none. */
function useNcclOfPyTorch() {
  if (process.env.NODEWISE_NCCL || outputOf("/sbin/ldconfig", "-p")?.includes("libnccl.so.2")) return;
  const library = libraryOfPyTorch(/libnccl\.so\.2$/);
  if (library) process.env.NODEWISE_NCCL = library;
}

function probe() {
  const output = outputOf(process.execPath, path.join(ROOT, "scripts/gpu/probe.mjs"));
  return output ? JSON.parse(output) : { error: "opening it crashed or hung" };
}

function openGpu() {
  const found = probe();
  const library = found.gpu && found.error && !process.env.NODEWISE_CUBLAS && libraryOfPyTorch(/libcublas\.so\.\d+$/);
  if (!library) return found;
  process.env.NODEWISE_CUBLAS = library;
  // cuBLAS needs cuBLASLt, which lies beside it.
  process.env.LD_LIBRARY_PATH = [process.env.LD_LIBRARY_PATH, path.dirname(library)].filter(Boolean).join(":");
  return probe();
}

async function build(builder, what) {
  const { reason } = await builder(() => console.log(`Compiling the ${what} kernels…`));
  if (reason) throw new Error(reason);
}

/** Throws what is missing. */
export async function prepareGpu(simulated) {
  await build(buildAddon, "native");
  if (simulated) {
    const settings = await buildSimulation();
    if (!settings) throw new Error("The simulated GPU needs Linux, nvcc and libblas.so.3 (Debian: libblas3).");
    Object.assign(process.env, settings, { TEST_REAL_GPU: "" });
  } else {
    await build(buildCudaAddon, "CUDA");
    process.env.TEST_REAL_GPU = "1";
    useNcclOfPyTorch();
  }
  const { gpu, error } = openGpu();
  const advice = "The check needs an NVIDIA GPU and its driver; --simulated runs it without one.";
  if (!gpu) throw new Error(`No GPU can be used: ${error}. ${advice}`);
  if (error) throw new Error(error);
  if (!simulated && /simulated/i.test(gpu.name))
    throw new Error("NODEWISE_CUDA_ADDON names the simulated GPU. Unset it, or pass --simulated.");
  return gpu;
}

export function describeMachine(gpu) {
  const gibibytes = (bytes) => `${Math.round(bytes / 2 ** 30)} GiB`;
  const nvcc = findNvcc();
  return {
    GPU: gpu && `${gpu.name}, sm_${gpu.capability}, ${gibibytes(gpu.memoryBytes)}`,
    Driver: outputOf("nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader")?.split("\n")[0],
    nvcc: nvcc && outputOf(nvcc, "--version")?.match(/V([\d.]+)/)?.[1],
    cuBLAS: gpu && (process.env.NODEWISE_CUBLAS ?? "the system's"),
    NCCL: gpu && (process.env.NODEWISE_NCCL ?? "the system's"),
    Host: `${os.cpus()[0]?.model}, ${os.availableParallelism()} cores, ${gibibytes(os.totalmem())}`,
    System: `${os.type()} ${os.release()}, Node ${process.version}`,
    nodewise: JSON.parse(fs.readFileSync(path.join(ROOT, "package.json"), "utf8")).version,
  };
}

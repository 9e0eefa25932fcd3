// Whether the cuda backend works here, from the cheapest question to the dearest.
import type { Logger } from "pino";
import type { GpuInfo } from "../../../engine/native/cuda-binding.js";
import { buildCudaAddon, hasNvidiaDriver } from "../../../engine/native/cuda-build.js";
import type { BackendStatus, CudaStatus } from "../../../engine/tensor/availability.js";
import type { GpuStatus } from "../../../spec/system-reply.js";
import type { Prober } from "./prober.js";

const OLDEST_CAPABILITY = 75;

const IN_DOCKER = "in Docker, run with --gpus all";
const NO_DRIVER = `No NVIDIA driver was found. On a machine with an NVIDIA GPU, install its driver (${IN_DOCKER}), then restart.`;
const NO_GPU = `The NVIDIA driver finds no GPU. Check nvidia-smi and CUDA_VISIBLE_DEVICES (${IN_DOCKER}), then restart.`;
const OLD_DRIVER = `The NVIDIA driver is too old for the CUDA toolkit that built the kernels, or its libcuda.so.1 is missing (${IN_DOCKER}). Update the driver, then restart.`;

/** Ends with one full stop, whether or not it had one. */
export const sentence = (text: string): string => `${text.trim().replace(/\.$/, "")}.`;

const without = (reason: string, cause?: CudaStatus["cause"]): CudaStatus => ({ reason, cause, devices: [], gpus: [] });

function unlisted(error: string): CudaStatus {
  if (error.startsWith("cudaErrorNoDevice")) return without(NO_GPU, "absent");
  if (error.startsWith("cudaErrorInsufficientDriver")) return without(OLD_DRIVER);
  return without(`The GPUs could not be listed: ${sentence(error)} Check that nvidia-smi works, then restart.`);
}

async function examine(prober: Prober, gpu: GpuInfo, device: number): Promise<{ reason?: string; faulty?: boolean }> {
  const title = `GPU ${device} (${gpu.name})`;
  if (gpu.capability < OLDEST_CAPABILITY) {
    const capability = (gpu.capability / 10).toFixed(1);
    return { reason: `${title} has compute capability ${capability}. Use one of ${OLDEST_CAPABILITY / 10} or more.` };
  }
  const probed = await prober.ask({ kind: "self-test", device });
  const failure = "value" in probed ? probed.value.failure : { kernel: probed.kernel, fault: probed.error };
  if (!failure) return {};
  if (!failure.kernel) return { reason: `${title} could not be opened: ${sentence(failure.fault)}` };
  const advice = "Check the GPU, its driver and cuBLAS, then restart.";
  return {
    reason: `${title} failed the self-test of ${failure.kernel}: ${sentence(failure.fault)} ${advice}`,
    faulty: true,
  };
}

export async function cudaStatus(prober: Prober, cpu: Promise<BackendStatus>, log: Logger): Promise<CudaStatus> {
  // An addon that is named outright is tried wherever its driver may be.
  if (!hasNvidiaDriver() && !process.env.NODEWISE_CUDA_ADDON) return without(NO_DRIVER, "absent");
  const missing = (await cpu).reason ?? (await buildCudaAddon(() => log.info("Compiling the CUDA kernels"))).reason;
  if (missing) return without(missing);
  const listed = await prober.ask({ kind: "gpus" });
  if ("error" in listed) return unlisted(listed.error);
  if (listed.value.length === 0) return without(NO_GPU, "absent");

  const findings = await Promise.all(listed.value.map((gpu, device) => examine(prober, gpu, device)));
  const gpus = listed.value.map(({ name, memoryBytes }, number): GpuStatus => {
    const { reason } = findings[number];
    return { number, name, memoryBytes, available: !reason, reason };
  });
  const devices = gpus.filter(({ available }) => available).map(({ number }) => number);
  if (devices.length > 0) return { devices, gpus };
  const faulty = findings.find((finding) => finding.faulty);
  return { devices, gpus, reason: (faulty ?? findings[0]).reason, cause: faulty && "faulty" };
}

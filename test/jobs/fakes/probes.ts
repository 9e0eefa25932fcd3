import type { BackendStatus, CudaStatus, Probes } from "../../../src/engine/tensor/availability.js";

export const lacking = (reason: string, cause?: CudaStatus["cause"]): CudaStatus => ({
  reason,
  cause,
  devices: [],
  gpus: [],
});

export function gpusOf(count: number): CudaStatus {
  const devices = Array.from({ length: count }, (_, number) => number);
  return { devices, gpus: devices.map((number) => ({ number, name: "Fake", memoryBytes: 1, available: true })) };
}

export interface Findings {
  cuda?: CudaStatus;
  tensorflow?: BackendStatus;
  cpu?: BackendStatus;
}

/** By default, a machine with a compiler and nothing else. */
export const probesOf = ({ cuda, tensorflow, cpu }: Findings = {}): Probes => ({
  cuda: async () => cuda ?? lacking("No driver.", "absent"),
  tensorflow: async () => tensorflow ?? lacking("Not installed."),
  cpu: async () => cpu ?? { devices: [] },
  js: async () => ({ devices: [] }),
});

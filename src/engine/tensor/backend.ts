// A backend: its kernels, and how it holds memory.
import type { RuntimeSpec } from "../../spec/job-spec.js";
import type { Device } from "./device.js";
import type { History, HistoryOptions } from "./history.js";
import type { Kernels, Precision, Shape } from "./kernels.js";

export interface Backend {
  /** The precision of products in training: the one asked for, or `highest` if the hardware lacks it. */
  precision: Precision;
  kernels: Kernels;
  /** Its tensors and blocks have no values: see shapes.ts. */
  shapesOnly?: boolean;
  /** Of a backend whose memory is not the host's. */
  device?: Device;
  /** Of one with threads, between kernels. No result depends on their number. */
  setThreads?(threads: number): void;
  history(shape: Shape, options: HistoryOptions): History;
  /** The most that tensors have held at once, constant tables and histories left out. */
  peakTensorBytes(): number;
  /** Runs `work`, putting tensors that would pass the memory budget in mapped files, where the backend can. */
  spilling<T>(work: () => T): T;
}

export interface BackendOptions {
  precision?: Precision;
  threads?: number;
  /** The GPU's number. */
  device?: number;
  /** For `cuda`; by default chosen by size. */
  placement?: RuntimeSpec["placement"];
  /** Where spilled tensors go; without it nothing is spilled. */
  scratchFolder?: string;
  /** For `cpu`: one of the addon's `instructionSets`; by default the widest. */
  instructionSet?: string;
  /** For `cpu`: run `medium` without bfloat16 instructions too, slowly, which lets any machine test it. */
  emulateBfloat16?: boolean;
}

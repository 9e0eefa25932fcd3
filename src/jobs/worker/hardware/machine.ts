import type { Logger } from "pino";
import { buildAddon } from "../../../engine/native/build.js";
import type { BackendStatus, CudaStatus, Probes } from "../../../engine/tensor/availability.js";
import { BACKEND_NAMES } from "../../../engine/tensor/availability.js";
import { tensorflowInstalled } from "../../../engine/tensor/tensorflow/load.js";
import type { System } from "../../../spec/system-reply.js";
import { cudaStatus, sentence } from "./cuda-status.js";
import { Prober } from "./prober.js";

const NO_TENSORFLOW =
  'The package @tensorflow/tfjs-node-gpu is not installed. Run "npm install @tensorflow/tfjs-node-gpu@4.22.0" or scripts/install-tensorflow.sh, then restart.';

export function once<T>(find: () => Promise<T>): () => Promise<T> {
  let found: Promise<T> | undefined;
  return () => {
    found ??= find();
    return found;
  };
}

export async function describeProbes(probes: Probes): Promise<Pick<System, "backends" | "gpus">> {
  const statuses = await Promise.all(BACKEND_NAMES.map((name) => probes[name]()));
  return {
    backends: statuses.map(({ reason }, i) => ({ name: BACKEND_NAMES[i], available: !reason, reason })),
    gpus: (await probes.cuda()).gpus,
  };
}

/** What this machine can run. Each backend is probed once, when it is first asked about. */
export class Machine implements Probes {
  readonly #prober: Prober;

  constructor(
    entry: URL,
    private readonly log: Logger,
    limitMs?: number,
  ) {
    this.#prober = new Prober(entry, log, limitMs);
  }

  readonly cuda = once((): Promise<CudaStatus> => cudaStatus(this.#prober, this.cpu(), this.log));

  readonly tensorflow = once(async (): Promise<BackendStatus> => {
    if (!tensorflowInstalled()) return { reason: NO_TENSORFLOW, devices: [] };
    const probed = await this.#prober.ask({ kind: "tensorflow" });
    if ("error" in probed) return { reason: `TensorFlow does not work: ${sentence(probed.error)}`, devices: [] };
    return { devices: Array.from({ length: probed.value.gpus }, (_, device) => device) };
  });

  /** Compiles the native kernels if they are missing. */
  readonly cpu = once(async (): Promise<BackendStatus> => ({ ...(await buildAddon()), devices: [] }));

  readonly js = async (): Promise<BackendStatus> => ({ devices: [] });

  describe(): Promise<Pick<System, "backends" | "gpus">> {
    return describeProbes(this);
  }

  /** Ends the probes that are under way. */
  close(): void {
    this.#prober.close();
  }
}

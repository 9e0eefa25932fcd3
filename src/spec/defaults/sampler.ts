import { unworkable } from "../problem.js";
import type { DatasetReport } from "../report.js";
import type { SamplerRequest, SamplerSpec } from "../requests/sampler.js";

const BATCH_SIZE = 1024;

export interface SamplerFacts {
  layers: number;
  trainCount: number;
  report: DatasetReport;
}

/** The number of layers that the request implies, if any. */
export const layersOf = (request?: SamplerRequest): number | undefined => request?.fanouts?.length;

export function resolveSampler(request: SamplerRequest = {}, { layers }: SamplerFacts): SamplerSpec {
  const fanouts = request.fanouts ?? Array<number>(layers).fill(10);
  if (fanouts.length !== layers) {
    const detail = `sampler.fanouts has ${fanouts.length} entries and the model ${layers} layers. Give one for each layer.`;
    throw unworkable("fanouts-mismatch", "/sampler/fanouts", detail);
  }
  return { kind: "neighbor", batchSize: BATCH_SIZE, dropLast: false, ...request, fanouts };
}

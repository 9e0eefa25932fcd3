// Where a task's batches are drawn: on the host, on a device, or by the owners of a graph's parts.

import type { SamplerSpec } from "../../spec/job-spec.js";
import type { Input } from "../features/input.js";
import type { Graph } from "../graph/whole.js";
import { deviceSampler, drawsOnDevice } from "../samplers/cuda.js";
import { createSampler, type DrawingSpec, type Sampler } from "../samplers/sampler.js";
import type { Shard } from "../samplers/shard.js";
import { backend } from "../tensor/active.js";
import type { Device } from "../tensor/device.js";
import type { BatchRecipe, Task } from "./task.js";

export function samplerOn(graph: Graph, spec: DrawingSpec, seed: number, device?: Device, shard?: Shard): Sampler {
  if (shard) return shard.sampler(graph, spec, seed);
  if (device && drawsOnDevice(spec, device)) return deviceSampler(device, graph, spec, seed);
  return createSampler(graph, spec, seed);
}

/** What lets the loader work ahead. A part's draws are collective, so they stay in step on the main thread. */
export function drawingAhead(
  sampler: SamplerSpec,
  recipe: BatchRecipe,
  input: Input,
  shard?: Shard,
): Pick<Task, "recipe" | "sendAhead"> {
  const { device } = backend();
  if (shard || sampler.kind === "full" || drawsOnDevice(sampler, device)) return {};
  return { recipe, sendAhead: device && (({ blocks }) => device.sendAhead(blocks, () => input.expect?.(blocks[0]))) };
}

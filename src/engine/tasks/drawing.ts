// Where a task's batches are drawn: on the host, on a device, or by the owners of a graph's parts.
import type { SamplerSpec } from "../../spec/job-spec.js";
import type { Input } from "../features/input.js";
import type { Graph } from "../graph/whole.js";
import type { Part } from "../samplers/part.js";
import { createSampler, type DrawingSpec, type Sampler } from "../samplers/sampler.js";
import { backend } from "../tensor/active.js";
import type { Device } from "../tensor/device.js";
import type { BatchRecipe, Task } from "./task.js";

export function samplerOn(graph: Graph, spec: DrawingSpec, seed: number, device?: Device, part?: Part): Sampler {
  if (part) return part.sampler(graph, spec, seed);
  return (device?.samples(spec) ? device.sampler : createSampler)(graph, spec, seed);
}

/** What lets the loader work ahead. A part's draws are collective, so they stay in step on the main thread. */
export function drawingAhead(
  sampler: SamplerSpec,
  recipe: BatchRecipe,
  input: Input,
  part?: Part,
): Pick<Task, "recipe" | "sendAhead"> {
  const { device } = backend();
  if (part || sampler.kind === "full" || device?.samples(sampler)) return {};
  return { recipe, sendAhead: device && (({ blocks }) => device.sendAhead(blocks, () => input.expect?.(blocks[0]))) };
}

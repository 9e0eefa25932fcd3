import type { Input } from "../features/input.js";
import { drawsInWorkers } from "../samplers/sampling.js";
import type { Shard } from "../samplers/shard.js";
import { backend } from "../tensor/active.js";
import type { BatchRecipe, Task } from "./task.js";

/** What lets the loader work ahead. */
export function drawingAhead(recipe: BatchRecipe, input: Input, shard?: Shard): Pick<Task, "recipe" | "sendAhead"> {
  const { device } = backend();
  if (!drawsInWorkers(recipe.batching, device, shard)) return {};
  return { recipe, sendAhead: device && (({ blocks }) => device.sendAhead(blocks, () => input.expect?.(blocks[0]))) };
}

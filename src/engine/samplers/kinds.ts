// Every kind of sampler. A new one is a file beside this one, and a line here.
import type { SamplerSpec } from "../../spec/requests/sampler.js";
import { full } from "./full.js";
import { gas } from "./gas.js";
import type { SamplerKind } from "./kind.js";
import { labor } from "./labor.js";
import { ladies, poissonLadies } from "./ladies.js";
import { neighbor } from "./neighbor.js";

export const SAMPLERS: Record<string, SamplerKind> = {
  neighbor,
  labor,
  ladies,
  "poisson-ladies": poissonLadies,
  gas,
  full,
};

export function samplerKind({ kind }: { kind: string }): SamplerKind {
  if (!Object.hasOwn(SAMPLERS, kind)) throw new Error(`There is no "${kind}" sampler.`);
  return SAMPLERS[kind];
}

export const readsWholeGraph = ({ kind }: { kind?: string }): boolean =>
  kind !== undefined && samplerKind({ kind }).blocks === "whole";

/** How many parts the graph is cut into, where batches are made of parts. */
export function partCount(spec: SamplerSpec): number | undefined {
  const kind = samplerKind(spec);
  return kind.blocks === "parts" ? kind.parts(spec) : undefined;
}

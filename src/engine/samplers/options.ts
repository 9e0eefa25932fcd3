// The options of samplers, as the table of kinds gives them.
import Type, { type TSchema } from "#typebox";
import { quoted } from "../../spec/defaults/options.js";
import { unworkable } from "../../spec/problem.js";
import { type SamplerRequest, SHARED_SAMPLER_OPTIONS } from "../../spec/requests/sampler.js";
import { string } from "../../spec/schema.js";
import { SAMPLERS } from "./kinds.js";

/** Each option that only some kinds take, with those kinds. */
const TAKERS = new Map<string, string[]>();
for (const [name, { options }] of Object.entries(SAMPLERS))
  for (const option of Object.keys(options)) TAKERS.set(option, [...(TAKERS.get(option) ?? []), name]);

/** The options that the request gives and only some kinds take, with those kinds. */
export const givenOptions = (request: SamplerRequest): [option: string, kinds: string[]][] =>
  [...TAKERS].filter(([option]) => request[option] !== undefined);

/** The kind that the request names, or else the only one that takes some option of it. */
export const impliedSampler = (request: SamplerRequest = {}): string | undefined =>
  request.kind ?? givenOptions(request).findLast(([, kinds]) => kinds.length === 1)?.[1][0];

/** The request without the options that this kind does not take. */
export const takenBySampler = (kind: string, request: SamplerRequest): SamplerRequest =>
  Object.fromEntries(Object.entries(request).filter(([option]) => TAKERS.get(option)?.includes(kind) ?? true));

export function refuseForeignOptions(kind: string, request: SamplerRequest): void {
  for (const [option, kinds] of givenOptions(request)) {
    if (kinds.includes(kind)) continue;
    const advice = `Remove it, or set sampler.kind to ${quoted(kinds, " or ")}.`;
    const detail = `sampler.${option} does not apply to the "${kind}" sampler. ${advice}`;
    throw unworkable("inapplicable-option", `/sampler/${option}`, detail);
  }
}

/** What a request's `sampler` may hold. */
export function samplerSchema(): TSchema {
  const summaries = Object.entries(SAMPLERS).map(([name, { summary }]) => `- \`${name}\`: ${summary}`);
  const properties: Record<string, TSchema> = {
    kind: Type.Enum(Object.keys(SAMPLERS), { ...string, description: summaries.join("\n") }),
    ...SHARED_SAMPLER_OPTIONS,
  };
  for (const [option, kinds] of TAKERS) {
    const schema = SAMPLERS[kinds[0]].options[option] as { description: string };
    properties[option] = { ...schema, description: `${kinds.join(", ")}: ${schema.description}` };
  }
  return { type: "object", properties, additionalProperties: false };
}

export interface SamplerDescription {
  name: string;
  summary: string;
  /** The shared ones included. */
  options: Record<string, TSchema>;
  supports: Record<"typedGraphs" | "links" | "ranks" | "device" | "workers", boolean>;
}

export const describeSamplers = (): SamplerDescription[] =>
  Object.entries(SAMPLERS).map(([name, kind]) => ({
    name,
    summary: kind.summary,
    options: { ...SHARED_SAMPLER_OPTIONS, ...kind.options },
    supports: {
      typedGraphs: !kind.refuses?.typedGraphs,
      links: !kind.refuses?.links,
      ranks: !kind.refuses?.ranks,
      device: "deviceDraw" in kind,
      workers: kind.blocks !== "whole",
    },
  }));

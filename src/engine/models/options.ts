// The options of models, as the table of kinds gives them.

import type { TSchema } from "#typebox";
import Type from "#typebox";
import Value from "#typebox/value";
import { quoted } from "../../spec/defaults/options.js";
import { unworkable } from "../../spec/problem.js";
import type { ModelRequest } from "../../spec/requests/training.js";
import { SHARED_MODEL_OPTIONS } from "../../spec/requests/training.js";
import { string } from "../../spec/schema.js";
import { kindOf } from "./create.js";
import type { ModelKind } from "./kind.js";
import { isLayered, LAYER_OPTIONS } from "./kind.js";
import { MODELS } from "./kinds.js";

/** Besides those that every model has. */
export const optionsOf = (kind: ModelKind): Record<string, TSchema> =>
  isLayered(kind) ? { ...LAYER_OPTIONS, ...kind.options } : kind.options;

/** Whether a model of this kind takes that value for that option. */
export function takes(kind: string, option: string, value: unknown): boolean {
  if (Object.hasOwn(SHARED_MODEL_OPTIONS, option) || value === undefined) return true;
  const options = optionsOf(kindOf({ kind }));
  return Object.hasOwn(options, option) && Value.Check(options[option], value);
}

/** The request without the options that this kind does not take. */
export const takenBy = (kind: string, request: ModelRequest): ModelRequest =>
  Object.fromEntries(Object.entries(request).filter(([option, value]) => takes(kind, option, value)));

export function refuseForeignOptions(kind: string, request: ModelRequest): void {
  for (const [option, value] of Object.entries(request)) {
    if (takes(kind, option, value)) continue;
    const named = Object.hasOwn(optionsOf(kindOf({ kind })), option) ? ` ${JSON.stringify(value)}` : "";
    const others = Object.keys(MODELS).filter((other) => takes(other, option, value));
    const advice = `Remove it, or set model.kind to ${quoted(others, " or ")}.`;
    const detail = `model.${option}${named} does not apply to the "${kind}" model. ${advice}`;
    throw unworkable("inapplicable-option", `/model/${option}`, detail);
  }
}

/** Each option, in each of its meanings, with the kinds that take it so. */
export function optionTable(): { option: string; schema: TSchema; kinds: string[] }[] {
  const rows: ReturnType<typeof optionTable> = [];
  for (const [name, kind] of Object.entries(MODELS)) {
    for (const [option, schema] of Object.entries(optionsOf(kind))) {
      const row = rows.find((known) => known.option === option && known.schema === schema);
      if (row) row.kinds.push(name);
      else rows.push({ option, schema, kinds: [name] });
    }
  }
  return rows;
}

/** What a request's `model` may hold. */
export function modelSchema(): TSchema {
  const table = optionTable();
  const summaries = Object.entries(MODELS).map(([name, { summary }]) => `- \`${name}\`: ${summary}`);
  const properties: Record<string, TSchema> = {
    ...SHARED_MODEL_OPTIONS,
    kind: Type.Enum(Object.keys(MODELS), { ...string, description: summaries.join("\n") }),
  };
  for (const option of new Set(table.map((row) => row.option))) {
    const meanings = table.filter((row) => row.option === option);
    const bare = meanings.map(({ schema }) => ({ ...schema, description: undefined }));
    const forms = [...new Map(bare.map((schema) => [JSON.stringify(schema), schema])).values()];
    const description = meanings
      .map(({ schema, kinds }) => `${kinds.join(", ")}: ${(schema as { description: string }).description}`)
      .join(". ");
    properties[option] = { ...(forms.length === 1 ? forms[0] : { anyOf: forms }), description };
  }
  return { type: "object", properties, additionalProperties: false };
}

// The public schemas leave the kinds open, so that clients need no engine. This fills them in from the engine's tables.

import { modelSchema } from "../engine/models/options.js";
import { samplerSchema } from "../engine/samplers/options.js";
import { taskSchema } from "../engine/tasks/table.js";

const FILLED: Record<string, object> = { model: modelSchema(), sampler: samplerSchema(), task: taskSchema() };
const copies = new WeakMap<object, object>();

/** The schema with each placeholder replaced. Parts that hold none are the same objects as before. */
export function withKinds<Schema>(schema: Schema): Schema {
  if (typeof schema !== "object" || schema === null) return schema;
  if ("$comment" in schema && typeof schema.$comment === "string") return (FILLED[schema.$comment] ?? schema) as Schema;
  if (!copies.has(schema)) {
    const entries = Object.entries(schema).map(([key, value]) => [key, withKinds(value)]);
    const same = Object.values(schema).every((value, i) => value === entries[i][1]);
    const copy = Array.isArray(schema) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
    copies.set(schema, same ? schema : copy);
  }
  return copies.get(schema) as Schema;
}

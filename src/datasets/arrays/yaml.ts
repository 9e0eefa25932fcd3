import fs from "node:fs";
import YAML from "yaml";
import Type, { type Static, type TNull, type TOptional, type TSchema, type TUnion } from "#typebox";
import Value from "#typebox/value";
import type { InputFile } from "../context.js";
import { refusal } from "../refusals.js";
import { textOf } from "../tables/encoding.js";

const MAX_BYTES = 1 << 22;

export const Maybe = <T extends TSchema>(schema: T): TOptional<TUnion<[T, TNull]>> =>
  Type.Optional(Type.Union([schema, Type.Null()]));

/** The file that describes a dataset in `layout`. */
export function readYaml<T extends TSchema>(file: InputFile, schema: T, layout: string): Static<T> {
  const refuse = (detail: string): Error => refusal("invalid-metadata", { file: file.name, detail });
  if (fs.statSync(file.path).size > MAX_BYTES) throw refuse("It is over 4 MiB. Keep data in the files that it names.");
  const text = textOf(file, fs.readFileSync(file.path));
  let parsed: unknown;
  try {
    parsed = YAML.parse(text, { logLevel: "error" });
  } catch (error) {
    throw refuse(`It is not valid YAML. ${(error as Error).message.split(":\n")[0]}.`);
  }
  if (Value.Check(schema, parsed)) return parsed;
  const [{ instancePath, message }] = Value.Errors(schema, parsed);
  throw refuse(`${instancePath || "The top level"} ${message}. Follow ${layout} layout.`);
}

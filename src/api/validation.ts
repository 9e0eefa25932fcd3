// Fastify's own validator turns null into 0 and drops unknown keys. This one refuses both, and says what was meant.

import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import type { FastifySchemaCompiler, RouteOptions } from "fastify";
import type { Static, TSchema } from "#typebox";
import { withKinds } from "../planning/schemas.js";
import { Cursor } from "../spec/list.js";
import { Alias } from "../spec/model-reference.js";
import { nearestName } from "../spec/nearest.js";
import { Problem } from "../spec/problem.js";
import { Closed, NAME_PATTERN } from "../spec/schema.js";
import { DURATION_PATTERN } from "../spec/times.js";

const exact = new Ajv({ verbose: true });
/** For query strings and headers, in which every value arrives as text. */
const coercing = new Ajv({ verbose: true, coerceTypes: true });

const patternOf = (schema: object): string => (schema as { pattern: string }).pattern;
const escapeKey = (key: string): string => key.replaceAll("~", "~0").replaceAll("/", "~1");

function show(value: unknown): string {
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "a list" : "an object";
  return value === undefined ? "nothing" : JSON.stringify(typeof value === "string" ? value.slice(0, 100) : value);
}

function suggest(typed: string, valid: string[]): string {
  if (valid.length === 0) return "Leave it out.";
  if (valid.length === 1) return `Use "${valid[0]}".`;
  return `Did you mean "${nearestName(typed, valid)}"? Valid here: ${valid.join(", ")}.`;
}

const KINDS: Record<string, string> = { array: "a list", object: "an object", integer: "an integer", null: "null" };
const kindOf = (type: string): string => KINDS[type] ?? `a ${type}`;
const either = new Intl.ListFormat("en-GB", { type: "disjunction" });

/** What each pattern asks for, in words. */
const PATTERNS: Record<string, string> = {
  [NAME_PATTERN]: 'a name is not empty, holds no ".", "@" or "/", and does not start like an id',
  [DURATION_PATTERN]: 'a duration is a number and one of the units s, m, h, d and w, such as "30d"',
  [patternOf(Alias)]: 'an alias starts with a letter, and holds no ".", "@", "/" or control character',
  [patternOf(Cursor)]: 'a cursor is the "next" of the page before',
  "^[A-Za-z0-9][A-Za-z0-9_-]*$": 'it starts with a letter or digit, and holds only those, "_" and "-"',
  "^[^\\x00-\\x1f]+$": "it is not empty, and holds no control character",
};

/** A union fails in every branch. The one to explain is that of the value's own type, or else the union itself. */
function telling(errors: ErrorObject[]): ErrorObject {
  const isOtherType = ({ keyword, instancePath }: ErrorObject): boolean =>
    keyword === "type" && errors.some((union) => union.keyword === "anyOf" && union.instancePath === instancePath);
  return errors.find((error) => !isOtherType(error)) ?? errors[0];
}

function fault({ keyword, params, message, data, schema }: ErrorObject): string {
  if (keyword === "anyOf") {
    const kinds = (schema as { type: string; enum?: unknown[] }[]).flatMap(
      (branch) => branch.enum?.map(show) ?? kindOf(branch.type),
    );
    return `must be ${either.format(new Set(kinds))}, not ${show(data)}.`;
  }
  if (keyword === "enum") return `cannot be ${show(data)}. ${suggest(show(data), params.allowedValues)}`;
  if (keyword === "type" && params.type === "string" && typeof data === "number") {
    return "must be a string, not a number. Put it in quotes: a JSON number can lose digits and leading zeros.";
  }
  if (keyword === "pattern" && params.pattern in PATTERNS) {
    return `cannot be ${show(data)}: ${PATTERNS[params.pattern]}.`;
  }
  if (keyword === "type") return `must be ${kindOf(params.type)}, not ${show(data)}.`;
  return typeof data === "object" ? `${message}.` : `${message}, not ${show(data)}.`;
}

/** `root` is the pointer of the value that was checked, within its request. */
function explain(error: ErrorObject, noun: string, root: string): Problem {
  const at = root + error.instancePath;
  const refuse = (code: string, pointer: string, detail: string): Problem =>
    new Problem(400, code, detail, [{ pointer, detail }]);
  const label = (pointer: string): string => pointer.slice(1, 200).replaceAll("/", ".");

  if (error.keyword !== "required" && error.keyword !== "additionalProperties") {
    return refuse("invalid-field", at, `${at ? `The ${noun} "${label(at)}"` : "The request's body"} ${fault(error)}`);
  }
  // A required field that is missing is most often there, misspelt.
  const valid = Object.keys(error.parentSchema?.properties ?? {});
  const unknown: string | undefined =
    error.params.additionalProperty ?? Object.keys(error.data as object).find((key) => !valid.includes(key));
  const pointer = `${at}/${escapeKey(unknown ?? error.params.missingProperty)}`;
  if (unknown === undefined) return refuse("missing-field", pointer, `The ${noun} "${label(pointer)}" is required.`);
  return refuse("unknown-field", pointer, `There is no ${noun} "${label(pointer)}". ${suggest(unknown, valid)}`);
}

/** `value`, if it meets the schema. */
export function check<S extends TSchema>(schema: S, value: unknown, root = ""): Static<S> {
  const validate = exact.compile(withKinds(schema));
  if (!validate(value) && validate.errors) throw explain(telling(validate.errors), "field", root);
  return value as Static<S>;
}

/** A schema is compiled on its first request, since compiling them all would slow every start. */
export const compileValidator: FastifySchemaCompiler<TSchema> = ({ schema, httpPart }) => {
  const noun = { body: "field", headers: "header" }[httpPart ?? ""] ?? "parameter";
  let validate: ValidateFunction | undefined;
  return (value: unknown) => {
    validate ??= (httpPart === "body" ? exact : coercing).compile(schema);
    return validate(value) || !validate.errors || { error: explain(telling(validate.errors), noun, "") };
  };
};

/** A route that describes no query string takes none, so that `?version=2` is never silently ignored. */
export function refuseUnknownParameters({ url, schema }: Pick<RouteOptions, "url" | "schema">): void {
  if (schema && url.startsWith("/v1/")) schema.querystring ??= Closed({});
}

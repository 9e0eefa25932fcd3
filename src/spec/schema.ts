import Type, {
  type TInteger,
  type TObject,
  type TObjectOptions,
  type TProperties,
  type TSchema,
  type TString,
} from "#typebox";
import { DURATION_PATTERN } from "./times.js";

/** An object that refuses unknown keys, so that a typo is an error and not a silent default. */
export function Closed<P extends TProperties>(properties: P, options: TObjectOptions = {}): TObject<P> {
  return Type.Object(properties, { additionalProperties: false, ...options });
}

/** No `.`, `@`, `/` or control character, and never the start of an id. */
export const NAME_PATTERN = "^(?!(ds|job|mdl)_)[^.@/\\x00-\\x1f]+$";

export const Name = (description: string): TString =>
  Type.String({ pattern: NAME_PATTERN, maxLength: 128, description });

export const Reference = (what: string): TString =>
  Type.String({ minLength: 1, maxLength: 200, description: `A ${what}'s id, name (newest version) or name@version` });

export const Count = (minimum: number, maximum: number, description: string): TInteger =>
  Type.Integer({ minimum, maximum, description });

export const Seed = (description: string): TInteger => Count(0, Number.MAX_SAFE_INTEGER, description);

export const Duration = (description: string): TString => Type.String({ pattern: DURATION_PATTERN, description });

export const Timestamp = Type.String({ format: "date-time" });

export const Nullable = <T extends TSchema>(schema: T): Type.TUnion<[T, Type.TNull]> =>
  Type.Union([schema, Type.Null()]);

/** Options for an enum, which OpenAPI tools want typed. */
export const string = { type: "string" };

export const MAX_LAYERS = 128;

// How a request names a stored model.
import Type, { type TString } from "#typebox";
import { Reference } from "./schema.js";

export const Alias = Type.String({
  pattern: "^[A-Za-z][^.@/\\x00-\\x1f]*$",
  maxLength: 64,
  description: 'Starts with a letter, and holds no ".", "@" or "/"',
});

export const ModelReference = (what: string): TString =>
  Type.String({
    ...Reference("model"),
    description: `${what}: its id, name (newest version), name@version or name@alias`,
  });

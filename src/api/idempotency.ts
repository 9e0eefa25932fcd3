import { createHash } from "node:crypto";
import Type, { type Static } from "typebox";
import type { Idempotency } from "../db/idempotency.js";

export const IdempotencyHeader = Type.Object({
  "idempotency-key": Type.Optional(
    Type.String({
      minLength: 1,
      maxLength: 255,
      description: "A repeat of the request with this key returns what the first one created",
    }),
  ),
});

function sortKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The request's key, with a digest of `content` that does not depend on the order of its fields. */
export function idempotencyOf(headers: Static<typeof IdempotencyHeader>, content: unknown): Idempotency | undefined {
  const idempotencyKey = headers["idempotency-key"];
  if (idempotencyKey === undefined) return undefined;
  return { idempotencyKey, fingerprint: createHash("sha256").update(JSON.stringify(content, sortKeys)).digest("hex") };
}

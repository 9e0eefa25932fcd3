import { createHash } from "node:crypto";
import type { FastifyReply } from "fastify";
import Type, { type Static } from "#typebox";
import type { Idempotency } from "../db/idempotency.js";
import type { Repeatable, StoredReply } from "../db/reply-store.js";
import type { Services } from "./services.js";

export const IdempotencyHeader = Type.Object({
  "idempotency-key": Type.Optional(
    Type.String({
      minLength: 1,
      maxLength: 255,
      description:
        "A repeat of the request with this key gets the first reply again, and another request with it gets " +
        "422. A key lasts until what it made is deleted",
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

/** Answers a POST that created something. Under an Idempotency-Key, `answer` is heard once, and then repeated. */
export async function replyOnce<Body>(
  { database }: Services,
  reply: FastifyReply,
  created: Pick<Repeatable, "resource" | "id">,
  answer: () => Promise<StoredReply<Body>>,
): Promise<Body> {
  const { headers, routeOptions } = reply.request;
  const key = headers["idempotency-key"];
  const request = typeof key === "string" ? { ...created, key, route: routeOptions.url ?? "" } : undefined;
  let sent = request && (await database.replies.find<Body>(request));
  if (!sent) {
    sent = await answer();
    // A client that left while it waited has had no reply, and its retry should wait again.
    if (request && !reply.raw.destroyed) sent = await database.replies.keep(request, sent);
  }
  reply.code(sent.status).header("location", `/v1/${created.resource}s/${created.id}`);
  return sent.body;
}

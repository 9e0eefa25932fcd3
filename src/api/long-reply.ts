// Replies that may be too long to hold, or to wait for.
import { Readable } from "node:stream";
import type { FastifyReply } from "fastify";
import { Problem } from "../spec/problem.js";

export const JSON_TYPE = "application/json; charset=utf-8";

/** Nothing is sent until there is this much, so most failures can still be answered as problems. */
export const HELD_BYTES = 2 ** 20;

/** Aborts if the connection closes before the reply is whole. */
export function whenClientLeaves({ raw, request }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  function leave(): void {
    if (!raw.writableFinished) controller.abort(new Problem(499, "client-left", "The client left before the reply."));
  }
  if (request.raw.socket.destroyed) leave();
  else raw.once("close", leave);
  return controller.signal;
}

// Here and below, the route's schema describes the text, which its types cannot show.
export const sendJsonText = (reply: FastifyReply, text: string): never => reply.type(JSON_TYPE).send(text) as never;

/** Text stays text, which Node writes in one go with the headers. */
function concatenated(pieces: (string | Buffer)[]): string | Buffer {
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  return Buffer.concat(pieces.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)));
}

/**
 * Sends a short body whole, and a long one as fast as the client reads it. If that fails, the connection is cut before
 * the last chunk, which every HTTP client reports as an error.
 */
export async function sendPieces(reply: FastifyReply, pieces: AsyncGenerator<string | Buffer, void>): Promise<never> {
  const head: (string | Buffer)[] = [];
  for (let length = 0; length < HELD_BYTES; length += head[head.length - 1].length) {
    const { done, value } = await pieces.next();
    if (done) return reply.send(concatenated(head)) as never;
    head.push(value);
  }
  const body = Readable.from(pieces, { objectMode: false });
  body.unshift(concatenated(head));
  body.once("error", (err) => {
    if (!reply.raw.destroyed) reply.log.warn({ err }, "A reply failed after its first bytes, and was cut short");
  });
  return reply.send(body) as never;
}

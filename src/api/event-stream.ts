// A job's events as server-sent events.
import { once } from "node:events";
import { PassThrough } from "node:stream";
import type { FastifyReply } from "fastify";
import type { JobEvent } from "../spec/job-reply.js";
import type { Services } from "./services.js";

const KEEP_ALIVE_MS = 15_000;

export const wantsEventStream = (accept = ""): boolean =>
  accept
    .split(",")
    .some((range) => /^\s*text\/event-stream\s*(;|$)/i.test(range) && !/;\s*q=0(\.0*)?\s*$/i.test(range));

/** With no `event:` line, so that EventSource's `onmessage` gets them all. */
const frame = (event: JobEvent): string => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n`;

/** Ends after the job's last event, or earlier at shutdown or an error, when the client is to reconnect. */
export function sendEventStream(
  { database, closing }: Services,
  reply: FastifyReply,
  id: string,
  after: number,
): FastifyReply {
  const body = new PassThrough();
  const over = new AbortController();
  const { signal } = over;
  const abort = (): void => over.abort();
  const keepAlive = setInterval(() => body.writableNeedDrain || body.write(": waiting\n\n"), KEEP_ALIVE_MS);
  reply.raw.once("close", abort);
  closing.addEventListener("abort", abort);
  if (closing.aborted || reply.raw.destroyed) abort();

  async function pump(): Promise<void> {
    // Sends the headers, even while there is no event.
    body.write("retry: 1000\n\n");
    for await (const events of database.events.follow(id, after, signal)) {
      if (!body.write(events.map(frame).join(""))) await once(body, "drain", { signal });
    }
  }

  void pump()
    .catch((error) => signal.aborted || reply.log.warn(`The stream of ${id} broke off: ${error}`))
    .finally(() => {
      clearInterval(keepAlive);
      closing.removeEventListener("abort", abort);
      body.end();
    });
  // The last header keeps nginx from holding events back.
  return reply
    .type("text/event-stream")
    .header("cache-control", "no-store")
    .header("x-accel-buffering", "no")
    .send(body);
}

// Bodies that are not multipart are held in memory until they are answered, so together they have a budget.
import { Transform } from "node:stream";
import type { FastifyReply } from "fastify";
import { Problem } from "../spec/problem.js";
import type { App } from "./services.js";
import { busy } from "./sockets.js";

/** So much of any body is not counted, so that large requests never shut out ordinary ones. */
const FREE_BYTES = 1 << 16;

export class BodyBudget {
  readonly #sizes = new WeakMap<FastifyReply, number>();
  #held = 0;

  constructor(private readonly mostBytes: number) {}

  /** Counts `bytes` more for a request until its reply closes, or gives the refusal. */
  take(reply: FastifyReply, bytes: number): Problem | undefined {
    if (reply.raw.destroyed) return new Problem(400, "bad-request", "The connection was closed.");
    const counted = (): number => Math.max(0, (this.#sizes.get(reply) ?? 0) - FREE_BYTES);
    const size = (this.#sizes.get(reply) ?? 0) + bytes;
    const more = Math.max(0, size - FREE_BYTES) - counted();
    if (this.#held + more > this.mostBytes) {
      return busy(reply, "too-many-bodies", `This server holds ${this.mostBytes} bytes of large requests at once.`);
    }
    if (!this.#sizes.has(reply)) {
      reply.raw.once("close", () => {
        this.#held -= counted();
      });
    }
    this.#sizes.set(reply, size);
    this.#held += more;
    return undefined;
  }
}

export function limitBodies(app: App): void {
  const { bufferedBytes, jsonBodyBytes } = app.limits;
  const budget = new BodyBudget(bufferedBytes);
  app.decorate("bodyBudget", budget);
  app.addHook("preParsing", ({ headers, url }, reply, payload, done) => {
    // The inference protocol buffers a body whatever its type.
    if (/^multipart\/form-data/i.test(headers["content-type"] ?? "") && url.startsWith("/v1/")) return done();
    if (headers["transfer-encoding"]) {
      const meter = new Transform({ transform: (chunk, _, pass) => pass(budget.take(reply, chunk.length), chunk) });
      // Fastify listens only while it reads, and what it leaves unread must not hold the connection up.
      meter.on("error", () => {});
      reply.raw.once("finish", () => payload.unpipe().resume());
      return done(null, payload.on("error", (error) => meter.destroy(error)).pipe(meter));
    }
    const length = Number(headers["content-length"] ?? 0);
    if (length <= jsonBodyBytes) return done(length > FREE_BYTES ? budget.take(reply, length) : null);
    done(
      new Problem(413, "body-too-large", `A body may have ${jsonBodyBytes} bytes, not ${length}. Send less at once.`),
    );
  });
}

// Bounds how many connections and streams are open, and how long one may do nothing.
import type { Socket } from "node:net";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Problem } from "../spec/problem.js";
import { wantsEventStream } from "./event-stream.js";
import type { App } from "./services.js";

const RETRY_SECONDS = 5;
/** Connections past the limit that are accepted, to be told so. Any more are closed unanswered. */
const SURPLUS_CONNECTIONS = 1000;

/** A refusal that the same request will not meet once others have ended. */
export function busy(reply: FastifyReply, code: string, cause: string): Problem {
  reply.header("retry-after", RETRY_SECONDS);
  return new Problem(503, code, `${cause} Try again in ${RETRY_SECONDS} s.`);
}

const isStream = ({ ws, routeOptions, headers }: FastifyRequest): boolean =>
  ws || (routeOptions.url === "/v1/jobs/:id/events" && wantsEventStream(headers.accept));

/** Node closes a silent connection unless its reply listens, and one that waits for the server should stay. */
function closeWhenStalled(request: FastifyRequest, reply: FastifyReply, idleMs: number): void {
  const { raw } = request;
  const { socket } = raw;
  reply.raw.on("timeout", () => {
    if (!raw.complete || (reply.raw.writableNeedDrain && !isStream(request))) socket.destroy();
  });
  // Many clients read a refusal only when they have sent everything, so the rest is discarded, but not for ever.
  reply.raw.once("finish", () => {
    if (raw.complete) return;
    const cutOff = setTimeout(() => raw.complete || socket.destroy(), idleMs).unref();
    raw.once("close", () => clearTimeout(cutOff));
  });
}

/** Comes before the check of keys, which may ask the database. */
export function limitConnections(app: App): void {
  const { connections, idleSeconds } = app.limits;
  const admitted = new Set<Socket>();
  const surplus = new WeakSet<Socket>();
  app.server.maxConnections = connections + SURPLUS_CONNECTIONS;
  app.server.timeout = 1000 * idleSeconds;
  app.server.on("connection", (socket: Socket) => {
    if (admitted.size >= connections) surplus.add(socket);
    else admitted.add(socket.once("close", () => admitted.delete(socket)));
  });
  app.addHook("onRequest", (request, reply, done) => {
    closeWhenStalled(request, reply, 1000 * idleSeconds);
    if (!surplus.has(request.raw.socket)) return done();
    reply.header("connection", "close");
    // A supervisor would restart a server that is merely full.
    if (request.routeOptions.url === "/healthz") return done();
    done(busy(reply, "too-many-connections", `This server has its ${connections} connections open.`));
  });
}

/** Comes after the check of keys, so that strangers take no place. */
export function limitStreams(app: App): void {
  const { streams } = app.limits;
  let open = 0;
  app.addHook("onRequest", (request, reply, done) => {
    if (!isStream(request) || request.raw.socket.destroyed) return done();
    if (open >= streams) return done(busy(reply, "too-many-streams", `This server has its ${streams} streams open.`));
    open++;
    reply.raw.once("close", () => open--);
    done();
  });
}

// Request ids, and log lines that hold no key, wherever in a request one was put.
import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { FastifyBaseLogger, FastifyReply, FastifyRequest } from "fastify";
import { stdSerializers } from "pino";
import type { Redact } from "./credentials.js";
import { isChange } from "./roles.js";
import type { App } from "./services.js";

export const REQUEST_ID_HEADER = "x-request-id";
const SANE_ID = /^[\w.:=+/@-]{1,128}$/;

export function requestId({ headers }: IncomingMessage, redact: Redact): string {
  const sent = headers[REQUEST_ID_HEADER];
  return typeof sent === "string" && SANE_ID.test(sent) && redact(sent) === sent ? sent : randomUUID();
}

/** Covers what Fastify and its plugins log too: URLs, and errors, of which a query's carries its parameters. */
export function withoutKeys(log: FastifyBaseLogger, redact: Redact): FastifyBaseLogger {
  const text = (value: unknown): string => redact(String(value));
  function err(error: unknown): unknown {
    if (!(error instanceof Error)) return text(error);
    const { type, code, message, stack } = stdSerializers.err(error);
    return { type, code, message: text(message), stack: text(stack) };
  }
  const req = ({ method }: IncomingMessage): object => ({ method });
  return log.child({}, { serializers: { msg: text, path: text, url: text, err, req } });
}

/** Names the route's pattern, and never the URL. */
function logReply(request: FastifyRequest, reply: FastifyReply, startedAt: number, address: string): void {
  const { method, caller, routeOptions } = request;
  const status = request.ws && reply.statusCode === 200 ? 101 : reply.statusCode;
  const isNotable = status === 401 || status === 403 || (status !== 429 && isChange(method, routeOptions.url));
  if (!isNotable && request.log.level !== "debug") return;
  const ms = Math.round((performance.now() - startedAt) * 10) / 10;
  const fields = { method, route: routeOptions.url, status, ms, project: caller?.project, actor: caller?.id };
  request.log[isNotable ? "info" : "debug"]({ ...fields, address }, "Request");
}

export function logRequests(app: App): void {
  app.addHook("onRequest", (request, reply, done) => {
    const startedAt = performance.now();
    // A socket that has closed no longer knows it.
    const { ip } = request;
    // On the raw reply, since streams and replies that are cut off pass by Fastify's hooks.
    reply.raw.setHeader(REQUEST_ID_HEADER, request.id).once("close", () => logReply(request, reply, startedAt, ip));
    done();
  });
}

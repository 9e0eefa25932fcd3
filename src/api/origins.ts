// Which hosts and web pages a server answers.
import type { FastifyRequest } from "fastify";
import { isLoopback } from "../outbound/loopback.js";
import { Problem } from "../spec/problem.js";
import type { App } from "./services.js";

/** Any web page can send requests to a loopback port, under its own origin or a name that it points at 127.0.0.1. */
export function refuseStrangers({ hostname, headers: { host, origin } }: FastifyRequest): void {
  const wayOut = "Set NODEWISE_ADMIN_KEY to serve others.";
  if (!isLoopback(hostname)) {
    throw new Problem(403, "foreign-host", `Host "${host}" is not localhost or a loopback address. ${wayOut}`);
  }
  if (origin !== undefined && origin.toLowerCase() !== `http://${host?.toLowerCase()}`) {
    throw new Problem(403, "foreign-origin", `Origin "${origin}" is not this server's own. ${wayOut}`);
  }
}

/** Lets pages of these origins read replies (CORS). Call before guarding: a preflight carries no key. */
export function allowOrigins(app: App, origins: string[]): void {
  if (origins.length === 0) return;
  app.addHook("onRequest", ({ method, headers }, reply, done) => {
    // On the raw reply, which a stream writes to directly.
    reply.raw.setHeader("vary", "origin");
    if (!headers.origin || !origins.includes(headers.origin)) return done();
    reply.raw.setHeader("access-control-allow-origin", headers.origin).setHeader("access-control-expose-headers", "*");
    if (method !== "OPTIONS") return done();
    reply.header("access-control-allow-methods", "GET, POST, PUT, DELETE");
    // The wildcard does not cover Authorization.
    reply.header("access-control-allow-headers", "authorization, *").header("access-control-max-age", 600);
    reply.code(204).send();
  });
}

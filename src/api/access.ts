import { createHash, timingSafeEqual } from "node:crypto";
import net from "node:net";
import type { FastifyRequest } from "fastify";
import { Problem } from "../spec/problem.js";
import type { App } from "./services.js";

declare module "fastify" {
  interface FastifyRequest {
    /** Whose datasets, jobs and models the request may see. */
    project: string;
  }
}

/** Matched against the route's pattern and never the URL as sent, which has many spellings. */
const OPEN_ROUTE = /^\/(healthz|readyz|openapi\.(json|yaml)|docs(\/.*)?)$/;

const LOOPBACK = new net.BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, "$1");
  const family = net.isIP(address);
  return family ? LOOPBACK.check(address, family === 6 ? "ipv6" : "ipv4") : host.toLowerCase() === "localhost";
}

/** Any web page can send requests to a loopback port, under its own origin or a name that it points at 127.0.0.1. */
function refuseStrangers({ hostname, headers: { host, origin } }: FastifyRequest): void {
  const wayOut = "Set NODEWISE_ADMIN_KEY to serve others.";
  if (!isLoopback(hostname)) {
    throw new Problem(403, "foreign-host", `Host "${host}" is not localhost or a loopback address. ${wayOut}`);
  }
  if (origin !== undefined && origin.toLowerCase() !== `http://${host?.toLowerCase()}`) {
    throw new Problem(403, "foreign-origin", `Origin "${origin}" is not this server's own. ${wayOut}`);
  }
}

const digest = (key: string): Buffer => createHash("sha256").update(key).digest();

function requireKey({ headers, routeOptions }: FastifyRequest, expected: Buffer): void {
  if (OPEN_ROUTE.test(routeOptions.url ?? "")) return;
  const key = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  if (key && timingSafeEqual(digest(key), expected)) return;
  const what = key ? "The key is not valid." : "This server needs a key.";
  throw new Problem(401, "unauthorized", `${what} Send "Authorization: Bearer KEY" with its NODEWISE_ADMIN_KEY.`);
}

/** Checks every request, WebSocket upgrades included, before its body is read. */
export function guardAccess(app: App, adminKey: string | undefined): void {
  const expected = adminKey === undefined ? undefined : digest(adminKey);
  app.decorateRequest("project", "default");
  app.addHook("onRequest", async (request) => (expected ? requireKey(request, expected) : refuseStrangers(request)));
}

import { createHash, timingSafeEqual } from "node:crypto";
import type { FastifyReply, FastifyRequest } from "fastify";
import { keyRevoked } from "../db/actions.js";
import { SECRET_PREFIX } from "../db/key-store.js";
import { Problem } from "../spec/problem.js";
import { ROLES, type Role } from "../spec/teams.js";
import { HOW_TO_SEND, keySentWith } from "./credentials.js";
import { OpenReplies } from "./open-replies.js";
import { allowOrigins, refuseStrangers } from "./origins.js";
import { databaseUnavailable } from "./problems.js";
import { rateLimits } from "./rate-limits.js";
import { roleFor } from "./roles.js";
import type { App, Services } from "./services.js";

export interface Caller {
  /** A key's id, "operator" or "anonymous". */
  id: string;
  project: string;
  role: Role;
  /** May manage every project's keys, and import any local file. */
  isOperator?: boolean;
}

declare module "fastify" {
  interface FastifyRequest {
    /** Whose datasets, jobs and models the request may see. */
    project: string;
    /** Unset on a route that is open to all, and until the key has been accepted. */
    caller: Caller;
  }
}

export interface AccessSettings {
  adminKey?: string;
  /** Requests a minute for each project. */
  rateLimit?: number;
  allowedOrigins?: string[];
}

const OPERATOR: Caller = { id: "operator", project: "default", role: "admin", isOperator: true };
export const ANONYMOUS: Caller = { ...OPERATOR, id: "anonymous" };

export function keysOff(): Problem {
  const detail = "This server has no NODEWISE_ADMIN_KEY, so it checks no keys and keeps no projects apart. Set one.";
  return new Problem(403, "keys-off", detail);
}

/** The project that `named` means, if the caller may manage it. For the operator, none means all of them. */
export function managedProject({ isOperator, project }: Caller, named?: string): string | undefined {
  if (isOperator) return named;
  if (named === undefined || named === project) return project;
  throw new Problem(403, "foreign-project", `This key manages only the project "${project}". Ask the operator.`);
}

function assertRole({ role }: Caller, needed: Role): void {
  if (ROLES.indexOf(role) >= ROLES.indexOf(needed)) return;
  const detail = `This route needs the role "${needed}", and this key has "${role}". Ask the project's admin for another.`;
  throw new Problem(403, "role-not-allowed", detail);
}

const digest = (key: string): Buffer => createHash("sha256").update(key).digest();

/** A key that cannot be looked up may have been revoked, so it is not let in. */
function findKey({ database }: Services, key: string, request: FastifyRequest): Promise<Caller | null> {
  return database.keys.find(key).catch((error) => {
    throw databaseUnavailable(error, request);
  });
}

/** For when a body has arrived, which may be long after its key was accepted. */
export async function assertNotRevoked(services: Services, request: FastifyRequest): Promise<void> {
  const key = request.caller.isOperator ? undefined : keySentWith(request);
  if (key && !(await findKey(services, key, request))) throw keyRevoked();
}

/** Checks every request, WebSocket upgrades included, before its body is read. */
export async function guardAccess(app: App, services: Services, settings: AccessSettings): Promise<void> {
  const operatorDigest = settings.adminKey === undefined ? undefined : digest(settings.adminKey);
  const limits = await rateLimits(app, settings.rateLimit);
  const openReplies = new OpenReplies(app, services);
  const operatorAddresses = new Set<string>();

  async function identify(request: FastifyRequest, reply: FastifyReply): Promise<Caller> {
    const key = keySentWith(request);
    if (!operatorDigest) {
      // Its holder would take the project "default" for their own.
      if (key?.startsWith(SECRET_PREFIX)) throw keysOff();
      return ANONYMOUS;
    }
    if (key && timingSafeEqual(digest(key), operatorDigest)) {
      // A person chose this key, so it might be guessed: past the limit, a right guess is answered as a wrong one.
      if (!operatorAddresses.has(request.ip)) await limits.failures(request, reply, { increment: false });
      operatorAddresses.add(request.ip);
      return OPERATOR;
    }
    const issued = key?.startsWith(SECRET_PREFIX) && (await findKey(services, key, request));
    if (key && issued) {
      if (request.method === "GET") openReplies.add(reply.raw, key);
      return issued;
    }
    await limits.failures(request, reply);
    const what = key ? "The key is not valid, or has been revoked." : "This server needs a key.";
    throw new Problem(401, "unauthorized", `${what} ${HOW_TO_SEND}`);
  }

  app.decorateRequest("project", "");
  app.decorateRequest("caller");
  allowOrigins(app, settings.allowedOrigins ?? []);
  app.addHook("onRequest", async (request, reply) => {
    if (!operatorDigest) refuseStrangers(request);
    const needed = roleFor(request.method, request.routeOptions.url);
    if (!needed) return;
    request.caller = await identify(request, reply);
    request.project = request.caller.project;
    if (limits.requests) await limits.requests(request, reply);
    assertRole(request.caller, needed);
  });
  app.addHook("preValidation", async (request) => {
    if (request.caller && request.body !== undefined) await assertNotRevoked(services, request);
  });
}

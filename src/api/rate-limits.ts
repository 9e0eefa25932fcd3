import rateLimit from "@fastify/rate-limit";
import type { FastifyReply, FastifyRequest } from "fastify";
import { Problem } from "../spec/problem.js";
import { roleFor } from "./roles.js";
import type { App } from "./services.js";

const MINUTE_MS = 60_000;
export const FAILURES_A_MINUTE = 100;

/** Counts a request, unless told only to look, and throws a 429 past the limit. */
type Limit = (request: FastifyRequest, reply: FastifyReply, options?: { increment: boolean }) => Promise<void>;

/** Administration is counted by key, so that a key that uses up its project's allowance can still be revoked. */
function allowanceOf({ caller, method, routeOptions }: FastifyRequest): string {
  return caller.isOperator || roleFor(method, routeOptions.url) === "admin" ? `:${caller.id}` : caller.project;
}

/** Limits on each address's failures to authenticate, and on each project's requests. Each server counts its own. */
export async function rateLimits(app: App, requestsAMinute?: number): Promise<{ failures: Limit; requests?: Limit }> {
  await app.register(rateLimit, { global: false, timeWindow: MINUTE_MS });

  function limit(count: ReturnType<App["createRateLimit"]>, code: string, rule: string): Limit {
    return async (request, reply, options) => {
      const state = await count(request, options);
      if (state.isAllowed || !state.isExceeded) return;
      reply.header("retry-after", state.ttlInSeconds);
      throw new Problem(429, code, `${rule} Try again in ${state.ttlInSeconds} s.`);
    };
  }

  const failures = limit(
    app.createRateLimit({ max: FAILURES_A_MINUTE }),
    "too-many-failures",
    `This address has sent ${FAILURES_A_MINUTE} requests without a valid key within a minute. Check the key.`,
  );
  if (!requestsAMinute) return { failures };
  const requests = limit(
    app.createRateLimit({ max: requestsAMinute, keyGenerator: allowanceOf }),
    "rate-limited",
    `A project may send ${requestsAMinute} requests a minute (NODEWISE_RATE_LIMIT).`,
  );
  return { failures, requests };
}

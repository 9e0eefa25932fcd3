import type { FastifyReply, FastifyRequest } from "fastify";
import { type Action, type Changed, perform, recordAction } from "../db/actions.js";
import type { Redact } from "./credentials.js";
import { isChange } from "./roles.js";
import type { App, Services } from "./services.js";

declare module "fastify" {
  interface FastifyReply {
    /**
     * Adds the request to the trail now, unless a store has. That leaves those which change nothing: a repeat under an
     * Idempotency-Key, or the revealing of a secret. If the entry cannot be written, they fail.
     */
    audit(changed?: Changed): Promise<void>;
  }
}

/** Runs each route that follows, if it may change anything, as an action that the stores record. */
export function auditChanges(app: App, services: Services, redact: Redact): void {
  const actions = new WeakMap<FastifyReply, Action>();

  function describe({ caller, method, routeOptions, url, id }: FastifyRequest, reply: FastifyReply): Action {
    const request = {
      project: caller.project,
      actor: caller.id,
      action: routeOptions.schema?.operationId ?? `${method} ${routeOptions.url}`,
      path: redact(url.split("?")[0]),
      requestId: id,
      createdAt: new Date(Date.now() - reply.elapsedTime),
    };
    return { request };
  }

  async function audit(this: FastifyReply, changed?: Changed): Promise<void> {
    const action = actions.get(this);
    if (action && !action.entryId) await perform(action, () => recordAction(services.database.source.manager, changed));
  }

  async function auditSuccess({ query }: FastifyRequest, reply: FastifyReply, payload: unknown): Promise<unknown> {
    if (reply.statusCode < 300 && (query as { dryRun?: boolean }).dryRun !== true) await reply.audit();
    return payload;
  }

  app.decorateReply("audit", audit);
  app.addHook("onRoute", (route) => {
    if (![route.method].flat().some((method) => isChange(method, route.url))) return;
    const { handler } = route;
    route.handler = function (request, reply) {
      const action = describe(request, reply);
      actions.set(reply, action);
      return perform(action, () => handler.call(this, request, reply));
    };
    route.onSend = [route.onSend ?? [], auditSuccess].flat();
  });
}

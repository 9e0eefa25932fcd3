import type { FastifyReply, FastifyRequest } from "fastify";
import type { Redact } from "./credentials.js";
import { isChange } from "./roles.js";
import type { App, Services } from "./services.js";

declare module "fastify" {
  interface FastifyRequest {
    /** For the audit trail. By default the reply's `id`, or the path's, in the caller's project. */
    changed?: { id: string; project?: string };
  }
  interface FastifyReply {
    /** Adds the request to the trail now, for a route that has changed `id` and will wait before it answers. */
    audit(id?: string): Promise<void>;
  }
}

async function noteId(request: FastifyRequest, _reply: FastifyReply, payload: unknown): Promise<unknown> {
  const id = (payload as { id?: unknown } | null)?.id;
  if (typeof id === "string") request.changed ??= { id };
  return payload;
}

/** Makes each route that follows, if it changes anything, add to the trail before it answers with success. */
export function auditChanges(app: App, services: Services, redact: Redact): void {
  const recorded = new WeakSet<FastifyReply>();

  async function audit(this: FastifyReply, id?: string): Promise<void> {
    const { request } = this;
    const { caller, changed, method, routeOptions } = request;
    if (recorded.has(this)) return;
    recorded.add(this);
    const entry = {
      project: changed?.project ?? caller.project,
      actor: caller.id,
      action: routeOptions.schema?.operationId ?? `${method} ${routeOptions.url}`,
      path: redact(request.url.split("?")[0]),
      resource: id ?? changed?.id ?? (request.params as { id?: string }).id ?? null,
      requestId: request.id,
      createdAt: new Date(Date.now() - this.elapsedTime),
    };
    // The change has been made, so the reply must still say so.
    await services.database.audit
      .add(entry)
      .catch((err) => request.log.error({ err, entry }, "A change is missing from the audit trail"));
  }

  async function record({ query }: FastifyRequest, reply: FastifyReply, payload: unknown): Promise<unknown> {
    if (reply.statusCode < 300 && (query as { dryRun?: boolean }).dryRun !== true) await reply.audit();
    return payload;
  }

  app.decorateReply("audit", audit);
  app.decorateRequest("changed");
  app.addHook("onRoute", (route) => {
    if (![route.method].flat().some((method) => isChange(method, route.url))) return;
    route.preSerialization = [route.preSerialization ?? [], noteId].flat();
    route.onSend = [route.onSend ?? [], record].flat();
  });
}

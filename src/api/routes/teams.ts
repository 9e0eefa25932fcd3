import Type from "#typebox";
import type { KeyRow } from "../../db/team-entities.js";
import { List, ListQuery } from "../../spec/list.js";
import { AuditEntry, Key, KeyRequest, NewKey, Project } from "../../spec/teams.js";
import { ANONYMOUS, keysOff, managedProject } from "../access.js";
import { keySentWith } from "../credentials.js";
import { IdempotencyHeader, idempotencyOf } from "../idempotency.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";

function present({ id, project, role, name, createdAt }: KeyRow): Key {
  return { id, project, role, name, createdAt: createdAt.toISOString() };
}

export function teamRoutes(app: App, services: Services): void {
  const tags = ["teams"];
  const querystring = ListQuery({
    project: Type.Optional(Project("By default the key's own, or for the operator every project")),
  });

  app.post(
    "/v1/keys",
    {
      schema: {
        tags,
        operationId: "createKey",
        summary: "Make a key",
        description:
          "Only this reply shows `key`. 403 on a server without NODEWISE_ADMIN_KEY. A repeat with the same " +
          "Idempotency-Key from the same sender shows it again, until the key is revoked.",
        headers: IdempotencyHeader,
        body: KeyRequest,
        response: { 201: NewKey, ...PROBLEMS },
      },
    },
    async (request, reply) => {
      const { caller, headers, body } = request;
      const sender = keySentWith(request);
      if (caller === ANONYMOUS || !sender) throw keysOff();
      const project = managedProject(caller, body.project) ?? caller.project;
      const key = { project, role: body.role, name: body.name ?? null };
      const { row, secret } = await services.database.keys.create(key, sender, idempotencyOf(headers, key));
      reply.code(201).header("cache-control", "no-store");
      return { ...present(row), key: secret };
    },
  );

  app.get(
    "/v1/keys",
    {
      schema: {
        tags,
        operationId: "listKeys",
        summary: "List keys, without their secrets",
        querystring,
        response: { 200: List(Key, "Newest first"), ...PROBLEMS },
      },
    },
    async ({ caller, query }) => {
      const { items, next } = await services.database.keys.list(managedProject(caller, query.project), query);
      return { items: items.map(present), next };
    },
  );

  app.delete(
    "/v1/keys/:id",
    {
      schema: {
        tags,
        operationId: "deleteKey",
        summary: "Revoke a key",
        description: "Its open streams end. The jobs that it started go on.",
        params: Type.Object({ id: Type.String({ description: "The key's id, not its secret" }) }),
        response: { 204: Type.Null({ description: "Revoked" }), ...PROBLEMS },
      },
    },
    async (request, reply) => {
      await services.database.keys.revoke(managedProject(request.caller), request.params.id);
      return reply.code(204).send(null);
    },
  );

  app.get(
    "/v1/audit",
    {
      schema: {
        tags,
        operationId: "listAuditEntries",
        summary: "Who changed what, and when",
        querystring,
        response: { 200: List(AuditEntry, "Newest first"), ...PROBLEMS },
      },
    },
    async ({ caller, query }) => {
      const { items, next } = await services.database.audit.list(managedProject(caller, query.project), query);
      return {
        items: items.map(({ ordinal: _, ...row }) => ({ ...row, createdAt: row.createdAt.toISOString() })),
        next,
      };
    },
  );
}

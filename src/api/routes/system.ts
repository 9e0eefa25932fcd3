import { CATALOG } from "../../datasets/catalog/entries.js";
import { LIMITS } from "../../spec/limits.js";
import { List, ListQuery } from "../../spec/list.js";
import { PRESETS } from "../../spec/presets.js";
import { Problem } from "../../spec/problem.js";
import { CatalogEntry, Health, Preset, System } from "../../spec/system-reply.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { VERSION } from "../version.js";

export function systemRoutes(app: App, services: Services): void {
  const tags = ["system"];
  const health = { tags, security: [], response: { 200: Health, ...PROBLEMS } };

  app.get("/healthz", { schema: { ...health, operationId: "getHealth", summary: "Is the process alive?" } }, () => ({
    status: "ok" as const,
  }));

  app.get(
    "/readyz",
    { schema: { ...health, operationId: "getReadiness", summary: "Can it reach its database? 503 if not" } },
    async (request) => {
      await services.database.ping().catch((error) => {
        request.log.warn(`The database is not answering: ${error}`);
        throw new Problem(503, "database-unavailable", "The database is not answering. The server's log says why.");
      });
      return { status: "ok" as const };
    },
  );

  app.get(
    "/v1/system",
    {
      schema: {
        tags,
        operationId: "getSystem",
        summary: "Version, limits, backends and GPUs",
        response: { 200: System, ...PROBLEMS },
      },
    },
    async () => ({
      version: VERSION,
      database: services.database.embedded ? ("embedded" as const) : ("postgres" as const),
      limits: LIMITS,
      ...(await services.machine.describe()),
    }),
  );

  app.get(
    "/v1/presets",
    {
      schema: {
        tags,
        operationId: "listPresets",
        summary: "Published set-ups that a job can name",
        querystring: ListQuery({}),
        response: { 200: List(Preset, "Every preset"), ...PROBLEMS },
      },
    },
    () => ({ items: Object.values(PRESETS), next: null }),
  );

  app.get(
    "/v1/catalog",
    {
      schema: {
        tags,
        operationId: "listCatalog",
        summary: "Datasets that can be imported by name",
        querystring: ListQuery({}),
        response: { 200: List(CatalogEntry, "The whole catalogue"), ...PROBLEMS },
      },
    },
    () => ({ items: [...CATALOG], next: null }),
  );
}

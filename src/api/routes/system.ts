import { CATALOG } from "../../datasets/catalog/entries.js";
import type { WorkerRow } from "../../db/worker-store.js";
import { capacityOf } from "../../jobs/worker/hardware/capacity.js";
import { describeProbes } from "../../jobs/worker/hardware/machine.js";
import { describeKinds } from "../../planning/kinds.js";
import { PRESETS } from "../../planning/presets.js";
import { Kinds } from "../../spec/kinds-reply.js";
import { List, ListQuery } from "../../spec/list.js";
import { CatalogEntry, Health, type LiveWorker, Preset, System } from "../../spec/system-reply.js";
import { VERSION } from "../../spec/version.js";
import { managedProject } from "../access.js";
import { databaseUnavailable, PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";

async function presentWorker(row: WorkerRow): Promise<LiveWorker> {
  const { findings, startedAt, seenAt, ...fields } = row;
  const capacity = capacityOf(row);
  const hardware = capacity && (await describeProbes(capacity.probes));
  return {
    ...fields,
    ...hardware,
    mpi: findings?.mpi,
    startedAt: startedAt.toISOString(),
    seenAt: seenAt.toISOString(),
  };
}

async function liveWorkers({ database, worker }: Services, project?: string): Promise<LiveWorker[]> {
  await worker.registration?.publish();
  return Promise.all((await database.workers.live(project)).map(presentWorker));
}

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
        throw databaseUnavailable(error, request);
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
        summary: "Version, limits, backends, GPUs and workers",
        response: { 200: System, ...PROBLEMS },
      },
    },
    async ({ caller }) => {
      const hardware = await services.machine.describe();
      const workers = await liveWorkers(services, managedProject(caller));
      return {
        version: VERSION,
        database: services.database.embedded ? ("embedded" as const) : ("postgres" as const),
        limits: { ...app.limits, jobMemoryBytes: Math.max(0, ...workers.map(({ memoryBytes }) => memoryBytes)) },
        ...hardware,
        workers,
      };
    },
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
    "/v1/kinds",
    {
      schema: {
        tags,
        operationId: "listKinds",
        summary: "The models, samplers and tasks, with their options",
        response: { 200: Kinds, ...PROBLEMS },
      },
    },
    describeKinds,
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

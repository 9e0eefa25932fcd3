import { setTimeout as sleep } from "node:timers/promises";
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import Type from "#typebox";
import type { Backlog } from "../../db/delivery-queue.js";
import { Delivery } from "../../spec/delivery.js";
import { JobStatus } from "../../spec/job-reply.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";

const PREFIX = "nodewise_";
const BUCKETS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30];
/** Well within Prometheus's ten seconds for a scrape. */
const DATABASE_MS = 2000;

let ofProcess: Registry | undefined;

/** Its monitors cannot be stopped, so apps share them, and a server that is never scraped has none. */
function processFigures(): Registry {
  if (!ofProcess) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess, prefix: PREFIX });
  }
  return ofProcess;
}

/** Labels hold the route's pattern and never the URL, so there are only so many of them. */
function countRequests(app: App): Registry {
  const registers = [new Registry()];
  const requests = new Counter({
    name: `${PREFIX}http_requests_total`,
    help: "Requests answered",
    labelNames: ["method", "route", "status"],
    registers,
  });
  const durations = new Histogram({
    name: `${PREFIX}http_request_duration_seconds`,
    help: "From a request's arrival to the end of its reply",
    labelNames: ["method", "route"],
    buckets: BUCKETS,
    registers,
  });
  app.addHook("onResponse", ({ method, routeOptions }, { statusCode, elapsedTime }, done) => {
    const route = routeOptions.url ?? "unmatched";
    requests.inc({ method, route, status: statusCode });
    durations.observe({ method, route }, elapsedTime / 1000);
    done();
  });
  return registers[0];
}

/** Made anew for each scrape, so that what cannot be read is absent and not stale. */
function presentState({ predictor, integrations }: Services, backlog?: Backlog): Registry {
  const registers = [new Registry()];
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: PREFIX + name, help, labelNames, registers });
  const counter = (name: string, help: string, ...labelNames: string[]): Counter =>
    new Counter({ name: PREFIX + name, help, labelNames, registers });
  const { usage } = predictor;
  gauge("predictor_models", "Models that are loaded").set(usage.models);
  gauge("predictor_bytes", "Memory that loaded models take").set(usage.bytes);
  gauge("predictor_processes", "Processes in the pool of predictors").set(usage.processes);
  counter("predictor_loads_total", "Loads of a model that were begun").inc(usage.loads);
  counter("predictor_restarts_total", "Times that a predictor died").inc(usage.restarts);
  const depths = gauge("predictor_queue_depth", "Predictions that wait or are under way", "queue");
  for (const [queue, depth] of Object.entries(usage.depths)) depths.set({ queue }, depth);
  const refusals = counter(
    "predictor_refusals_total",
    "Predictions that were refused for want of room or time",
    "reason",
  );
  for (const [reason, count] of Object.entries(usage.refusals)) refusals.inc({ reason }, count);
  gauge("database_up", "Whether the database answered this scrape").set(backlog ? 1 : 0);
  if (!backlog) return registers[0];

  const jobs = gauge("jobs", "Jobs of all servers, by status", "status");
  for (const status of JobStatus.enum) jobs.set({ status }, 0);
  for (const { status, count } of backlog.jobs) jobs.set({ status }, count);
  gauge("queue_oldest_seconds", "The longest wait among queued jobs").set(backlog.oldestQueuedSeconds);
  const deliveries = gauge("deliveries", "Deliveries of all servers, by outlet and status", "outlet", "status");
  for (const outlet of integrations) {
    for (const status of Delivery.properties.status.enum) {
      const row = backlog.deliveries.find((each) => each.outlet === outlet && each.status === status);
      deliveries.set({ outlet, status }, row?.count ?? 0);
    }
  }
  return registers[0];
}

export function prometheusRoute(app: App, services: Services): void {
  const ofRequests = countRequests(app);
  let reading: Promise<Backlog | undefined> | undefined;

  /** Scrapes share one query, so that they do not pile up on a database that hangs. */
  function readBacklog(): Promise<Backlog | undefined> {
    reading ??= services.database.deliveries
      .backlog()
      .catch(() => undefined)
      .finally(() => {
        reading = undefined;
      });
    return Promise.race([reading, sleep(DATABASE_MS, undefined, { ref: false })]);
  }

  app.get(
    "/metrics",
    {
      schema: {
        tags: ["system"],
        operationId: "getMetrics",
        summary: "Figures for Prometheus",
        response: {
          200: { description: "Prometheus's text format", content: { "text/plain": { schema: Type.String() } } },
          ...PROBLEMS,
        },
      },
    },
    async (_, reply) => {
      const all = Registry.merge([ofRequests, presentState(services, await readBacklog()), processFigures()]);
      return reply.type(all.contentType).send(await all.metrics());
    },
  );
}

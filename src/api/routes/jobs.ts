import type { FastifyReply, FastifyRequest } from "fastify";
import Type from "typebox";
import type { JobRow } from "../../db/entities.js";
import { remove } from "../../jobs/data-folder.js";
import { planJob } from "../../jobs/plan.js";
import { hasEnded, Job, JobStatus } from "../../spec/job-reply.js";
import { InferenceRequest, JOB_REQUESTS, type JobType, TrainRequest } from "../../spec/job-request.js";
import { List, ListQuery } from "../../spec/list.js";
import { IdempotencyHeader, idempotencyOf } from "../idempotency.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { check } from "../validation.js";
import { WaitQuery, waitUpTo } from "../waiting.js";

export const JobParams = Type.Object({ id: Type.String({ description: "The job's id" }) });

const JobBody = Type.Union([TrainRequest, InferenceRequest], {
  examples: [
    { dataset: "demo-citations" },
    {
      dataset: "cora",
      seed: 0,
      model: { kind: "sage", layers: 3, hidden: 256, dropout: 0.5 },
      sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024 },
      optimizer: { learningRate: 0.001 },
      stop: { epochs: 100, patience: 10 },
    },
    { type: "inference", model: "cora" },
  ],
});

const Typed = Type.Object({ type: Type.Optional(Type.Enum(Object.keys(JOB_REQUESTS) as JobType[])) });

/** Checks the body against the schema for its `type` alone: the union's errors would be those of every type. */
async function checkByType({ body }: FastifyRequest): Promise<void> {
  check(JOB_REQUESTS[check(Typed, body).type ?? "train"], body);
}

function present(job: JobRow): Job {
  const { id, status, spec, progress, warnings, error, result } = job;
  return {
    id,
    type: spec.type,
    status,
    spec,
    progress,
    checkpoint: job.checkpoint?.info ?? null,
    attempts: job.attempt,
    warnings,
    error,
    result,
    createdAt: job.createdAt.toISOString(),
    startedAt: job.startedAt?.toISOString() ?? null,
    endedAt: job.endedAt?.toISOString() ?? null,
  };
}

export function jobRoutes(app: App, services: Services): void {
  const tags = ["jobs"];
  const waiting = { tags, querystring: WaitQuery(0) };

  async function afterWait(job: JobRow, seconds: number | undefined, reply: FastifyReply): Promise<Job> {
    const { database, closing } = services;
    return present(await waitUpTo(seconds ?? 0, { closing, reply }, (end) => database.jobs.untilEnded(job, end)));
  }

  app.post(
    "/v1/jobs",
    {
      preValidation: checkByType,
      schema: {
        ...waiting,
        operationId: "createJob",
        summary: "Train a model, or score a whole graph",
        description: "Only `dataset` is required. 202, or 200 if the job ended within `wait`.",
        headers: IdempotencyHeader,
        body: JobBody,
        response: { 200: Job, 202: Job, ...PROBLEMS },
      },
    },
    async ({ project, headers, body, query }, reply) => {
      const { database } = services;
      const idempotency = idempotencyOf(headers, body);
      const created = await database.jobs.create(project, () => planJob(database, project, body), idempotency);
      const job = await afterWait(created, query.wait, reply);
      reply.code(hasEnded(job.status) ? 200 : 202).header("location", `/v1/jobs/${job.id}`);
      return job;
    },
  );

  app.get(
    "/v1/jobs",
    {
      schema: {
        tags,
        operationId: "listJobs",
        summary: "List jobs",
        querystring: ListQuery({ status: Type.Optional(JobStatus) }),
        response: { 200: List(Job, "Newest first"), ...PROBLEMS },
      },
    },
    async ({ project, query }) => {
      const { items, next } = await services.database.jobs.list(project, query);
      return { items: items.map(present), next };
    },
  );

  app.get(
    "/v1/jobs/:id",
    {
      schema: {
        ...waiting,
        operationId: "getJob",
        summary: "Read a job",
        params: JobParams,
        response: { 200: Job, ...PROBLEMS },
      },
    },
    async ({ project, params, query }, reply) =>
      afterWait(await services.database.jobs.get(project, params.id), query.wait, reply),
  );

  app.post(
    "/v1/jobs/:id/cancel",
    {
      schema: {
        ...waiting,
        operationId: "cancelJob",
        summary: "Cancel a job",
        description: "202 while the job is saving its checkpoint, 200 once it has ended, in whatever way.",
        params: JobParams,
        response: { 200: Job, 202: Job, ...PROBLEMS },
      },
    },
    async ({ project, params, query }, reply) => {
      const job = await afterWait(await services.database.jobs.cancel(project, params.id), query.wait, reply);
      reply.code(hasEnded(job.status) ? 200 : 202);
      return job;
    },
  );

  app.delete(
    "/v1/jobs/:id",
    {
      schema: {
        tags,
        operationId: "deleteJob",
        summary: "Delete a job that has ended, with its events and files",
        description: "Its model stays.",
        params: JobParams,
        response: { 204: Type.Null({ description: "Deleted" }), ...PROBLEMS },
      },
    },
    async ({ project, params: { id } }, reply) => {
      await services.database.jobs.delete(project, id);
      await remove(services.data.job(id));
      return reply.code(204).send(null);
    },
  );
}

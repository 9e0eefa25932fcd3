import type { FastifyReply, FastifyRequest } from "fastify";
import Type from "#typebox";
import type { JobRow } from "../../db/entities.js";
import { ignoreOutage } from "../../db/outage.js";
import { dryRun, planJob } from "../../jobs/submission/plan.js";
import { resumeJob } from "../../jobs/submission/resume.js";
import { remove } from "../../jobs/upkeep/data-folder.js";
import { changeRowAndFiles } from "../../jobs/upkeep/leftovers.js";
import { DryRun, hasEnded, Job, JobStatus } from "../../spec/job-reply.js";
import {
  InferenceRequest,
  JOB_REQUESTS,
  type JobType,
  ProfileRequest,
  ResumeRequest,
  TrainRequest,
} from "../../spec/job-request.js";
import { List, ListQuery } from "../../spec/list.js";
import { Closed } from "../../spec/schema.js";
import { blameDeletion } from "../deleted.js";
import { IdempotencyHeader, idempotencyOf, replyOnce } from "../idempotency.js";
import { presentJob } from "../job-reply.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { check } from "../validation.js";
import { WaitQuery, waitUpTo } from "../waiting.js";

export const JobParams = Type.Object({ id: Type.String({ description: "The job's id" }) });

const JobBody = Type.Union([TrainRequest, InferenceRequest, ProfileRequest]);

const CreateQuery = Closed({
  ...WaitQuery(0).properties,
  dryRun: Type.Optional(Type.Boolean({ description: "Answer with the spec and an estimate, and start nothing" })),
});

const Typed = Type.Object({ type: Type.Optional(Type.Enum(Object.keys(JOB_REQUESTS) as JobType[])) });

/** Checks the body against the schema for its `type` alone: the union's errors would be those of every type. */
async function checkByType({ body }: FastifyRequest): Promise<void> {
  check(JOB_REQUESTS[check(Typed, body).type ?? "train"], body);
}

export function jobRoutes(app: App, services: Services): void {
  const tags = ["jobs"];
  const waiting = { tags, querystring: WaitQuery(0) };

  async function afterWait(job: JobRow, seconds: number | undefined, reply: FastifyReply): Promise<Job> {
    const { database, closing } = services;
    // They are read first as well, since a wait may end in an outage.
    const before = await database.jobDetails.read([job]);
    const latest = await waitUpTo(seconds ?? 0, { closing, reply }, (end) => database.jobs.untilEnded(job, end));
    const after = latest === job ? undefined : await database.jobDetails.read([latest]).catch(ignoreOutage);
    const [details] = after ?? before;
    return presentJob(latest, details);
  }

  async function accepted(queued: JobRow, seconds: number | undefined, reply: FastifyReply): Promise<Job> {
    await reply.audit(queued);
    return replyOnce(services, reply, { resource: "job", id: queued.id }, async () => {
      const job = await afterWait(queued, seconds, reply);
      return { status: hasEnded(job.status) ? 200 : 202, body: job };
    });
  }

  app.post(
    "/v1/jobs",
    {
      preValidation: checkByType,
      schema: {
        tags,
        querystring: CreateQuery,
        operationId: "createJob",
        summary: "Train a model, score a whole graph, or profile a sampler",
        description: "Only `dataset` is required. 202, or 200 if the job ended within `wait`.",
        headers: IdempotencyHeader,
        body: JobBody,
        response: {
          200: Type.Union([Job, DryRun], { description: "A job that has ended, or a dry run" }),
          202: Job,
          ...PROBLEMS,
        },
      },
    },
    async ({ project, headers, body, query }, reply) => {
      const { database } = services;
      if (query.dryRun) return dryRun(services, project, body);
      const idempotency = idempotencyOf(headers, body);
      const created = await database.jobs.create(project, () => planJob(services, project, body), idempotency);
      return accepted(created, query.wait, reply);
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
      const details = await services.database.jobDetails.read(items);
      return { items: items.map((job, place) => presentJob(job, details[place])), next };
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
      const cancelled = await services.database.jobs.cancel(project, params.id);
      const job = await afterWait(cancelled, query.wait, reply);
      reply.code(hasEnded(job.status) ? 200 : 202);
      return job;
    },
  );

  app.post(
    "/v1/jobs/:id/resume",
    {
      async preValidation(request) {
        if (request.body === undefined) request.body = {};
      },
      schema: {
        ...waiting,
        operationId: "resumeJob",
        summary: "Go on with a job from its checkpoint",
        description:
          "A cancelled or failed job goes on under its own id. One that succeeded needs a longer `stop`, and makes a new job.",
        params: JobParams,
        headers: IdempotencyHeader,
        body: ResumeRequest,
        response: { 200: Job, 202: Job, ...PROBLEMS },
      },
    },
    async ({ project, params: { id }, headers, body, query }, reply) => {
      const resumed = await resumeJob(
        services,
        { project, id, ...body },
        idempotencyOf(headers, { id, ...body }),
      ).catch((error) => blameDeletion(services.database, { job: id }, error));
      return accepted(resumed, query.wait, reply);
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
      const { database, data } = services;
      // Only a job's real id may become a path.
      await database.jobs.get(project, id);
      await changeRowAndFiles(data, id, async () => {
        await database.jobs.delete(project, id);
        await remove(data.job(id));
      });
      return reply.code(204).send(null);
    },
  );
}

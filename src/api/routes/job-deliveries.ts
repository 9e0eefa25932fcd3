import { Readable } from "node:stream";
import Type from "#typebox";
import type { JobRow } from "../../db/entities.js";
import { eventFileName, fileHeader, scalarRecords } from "../../integrations/event-file.js";
import { scalarsOf } from "../../integrations/scalars.js";
import { Delivery } from "../../spec/delivery.js";
import { List } from "../../spec/list.js";
import { Problem } from "../../spec/problem.js";
import { FileReply } from "../download.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { JobParams } from "./jobs.js";

const PAGE_EVENTS = 200;

const WebhookSecret = Type.Object(
  { project: Type.String(), secret: Type.String({ description: "`whsec_…`, for a Standard Webhooks library" }) },
  { title: "WebhookSecret", description: "The key that verifies one project's webhooks" },
);

/** From the stored events and not the file on disk, which may be a moment behind. */
async function* eventFile({ database }: Services, job: JobRow): AsyncGenerator<Buffer> {
  for (let after = 0; after < job.lastSeq; after += PAGE_EVENTS) {
    const { items } = await database.events.list(job.id, after, Math.min(PAGE_EVENTS, job.lastSeq - after));
    if (after === 0) yield fileHeader(Date.parse(items[0].time));
    yield scalarRecords(scalarsOf(items, job.result));
  }
}

export function jobDeliveryRoutes(app: App, services: Services): void {
  const shared = { tags: ["jobs"], params: JobParams };

  app.get(
    "/v1/jobs/:id/tensorboard",
    {
      schema: {
        ...shared,
        operationId: "getJobTensorboard",
        summary: "A job's figures so far, as a TensorBoard event file",
        response: { 200: FileReply('Save it under a name with "tfevents" in it', "tfevents"), ...PROBLEMS },
      },
    },
    async ({ project, params }, reply) => {
      const job = await services.database.jobs.get(project, params.id);
      return reply
        .type("application/octet-stream")
        .header("content-disposition", `attachment; filename="${eventFileName(job.id)}"`)
        .send(Readable.from(eventFile(services, job), { objectMode: false }));
    },
  );

  app.get(
    "/v1/jobs/:id/deliveries",
    {
      schema: {
        ...shared,
        operationId: "listJobDeliveries",
        summary: "How far TensorBoard, MLflow and the webhook have been told of a job",
        description:
          "A `failed` delivery has been given up. MLflow is tried for about a week, and a webhook for about a " +
          "day. Deleting a job leaves its MLflow run. A resumed job's webhooks have different ids, and may " +
          "arrive out of order.",
        response: { 200: List(Delivery, "Oldest first, in one page"), ...PROBLEMS },
      },
    },
    async ({ project, params }) => {
      const { id } = await services.database.jobs.get(project, params.id);
      return { items: await services.database.deliveries.list(id), next: null };
    },
  );

  // A POST, so that it takes the write role and is audited.
  app.post(
    "/v1/webhook-secret/reveal",
    {
      schema: {
        tags: ["jobs"],
        operationId: "revealWebhookSecret",
        summary: "The secret that verifies this project's webhooks",
        response: { 200: WebhookSecret, ...PROBLEMS },
      },
    },
    async ({ project }, reply) => {
      const secret = services.webhookSecretOf(project);
      if (!secret) {
        const wayOut = "Its operator can set NODEWISE_WEBHOOK_HOSTS and NODEWISE_WEBHOOK_SECRET.";
        throw new Problem(404, "webhook-secret-not-found", `This server sends no webhooks. ${wayOut}`);
      }
      reply.header("cache-control", "no-store");
      return { project, secret };
    },
  );
}

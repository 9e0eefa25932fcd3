import Type, { type Static } from "#typebox";
import type { Job } from "./job-reply.js";
import type { JobResult } from "./job-result.js";
import { Nullable, Timestamp } from "./schema.js";

export const IntegrationName = Type.Enum(["tensorboard", "mlflow", "webhook"], { type: "string" });
export type IntegrationName = Static<typeof IntegrationName>;

export const Delivery = Type.Object(
  {
    id: Type.String({ description: "For a webhook, its `webhook-id` header" }),
    outlet: IntegrationName,
    status: Type.Enum(["pending", "delivered", "failed"], {
      type: "string",
      description: "`pending` while there is more to send, `failed` once it has been given up",
    }),
    failures: Type.Integer({ description: "Tries that have failed since the last that worked" }),
    error: Nullable(Type.String({ description: "Why the last try failed" })),
    run: Nullable(Type.String({ description: "The id of the job's run in MLflow" })),
    lastTryAt: Nullable(Timestamp),
    nextTryAt: Nullable(Timestamp),
  },
  { title: "Delivery", description: "How far an outlet has been told of a job" },
);
export type Delivery = Static<typeof Delivery>;

/** What outlets are told of a change of status. It stays when the job is deleted. */
export interface Notice {
  time: string;
  webhook?: string;
  job: Pick<Job, "id" | "type" | "status" | "error"> & {
    project: string;
    tags: Record<string, string>;
    model: string | null;
    metrics: NonNullable<JobResult["metrics"]> | null;
  };
}

import path from "node:path";
import Type from "#typebox";
import type { JobRow } from "../../db/entities.js";
import { OUTPUT_FORMATS, outputFile, SPLIT_FILE } from "../../jobs/runs/context.js";
import { hasEnded } from "../../spec/job-reply.js";
import { Problem } from "../../spec/problem.js";
import { Closed } from "../../spec/schema.js";
import { blameDeletion } from "../deleted.js";
import { type Download, FileReply, openDownload, sendDownload } from "../download.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { JobParams } from "./jobs.js";

const WHO_HAS_OUTPUT = "An inference job that succeeded has one, and so, in jsonl only, has a profile job with `dump`.";

/** Until a job ends, its files may be half written. */
function assertEnded({ id, status }: JobRow): void {
  if (hasEnded(status)) return;
  throw new Problem(409, "job-not-ended", `Job ${id} is ${status}. GET /v1/jobs/${id}?wait=600 waits for it to end.`);
}

function absent({ id }: JobRow, what: string, why: string): Problem {
  return new Problem(404, `${what}-not-found`, `Job ${id} has no ${what}. ${why}`);
}

async function openCheckpoint({ database, data }: Services, project: string, id: string): Promise<Download> {
  // A running job deletes each checkpoint once it has recorded the next, so a missing file calls for another look.
  for (let tried: string | undefined; ; ) {
    const job = await database.jobs.get(project, id);
    const file = job.checkpoint?.file;
    if (!file || file === tried)
      throw absent(job, "checkpoint", "A train job saves one every checkpoint.everySeconds.");
    const download = await openDownload(path.join(data.job(id), file), `${id}-checkpoint`, "safetensors");
    if (download) return download;
    tried = file;
  }
}

export function jobFileRoutes(app: App, services: Services): void {
  const shared = { tags: ["jobs"], params: JobParams };

  app.get(
    "/v1/jobs/:id/output",
    {
      schema: {
        ...shared,
        operationId: "getJobOutput",
        summary: "An inference job's predictions, or the batches that a profile job dumped",
        description:
          "Rows come in the order asked. CSV has `id`, any `smiles`, and then `label` or `labels` with " +
          "`probability_<class>`, or `value_<target>`, or `top_<rank>` with `score_<rank>`. Any " +
          "`embedding_<i>`, `error` and `unusual` follow. npy is a matrix without ids: the embeddings if the " +
          "job asked for them, or else the numeric columns. It is float32 unless a regression needs float64, " +
          "and a row with an error is NaN. `coverage` adds `low_<target>` and `high_<target>`, or a `set` of " +
          "names joined by `|`. `explain` adds `explained`, and `feature`, `feature_effect`, `edge_src`, `edge_dst`, " +
          "`edge_relation` and `edge_effect`, or `atom` and `atom_effect`, each followed by `_<rank>`.",
        querystring: Closed({
          format: Type.Optional(Type.Enum([...OUTPUT_FORMATS], { type: "string", description: "By default jsonl" })),
        }),
        response: {
          200: FileReply(
            "JSON lines have the shape of predictions, Parquet the columns of the CSV, and npy its numbers",
            ...OUTPUT_FORMATS,
          ),
          ...PROBLEMS,
        },
      },
    },
    async ({ project, params, query: { format = "jsonl" } }, reply) => {
      const job = await services.database.jobs.get(project, params.id);
      assertEnded(job);
      const folder = services.data.output(job);
      if (job.status === "succeeded" && (format === "parquet" || format === "npy"))
        await services.converter
          .ensure(folder, format)
          .catch((error) => blameDeletion(services.database, { job: job.id }, error));
      const file = path.join(folder, outputFile(format));
      const download = job.status === "succeeded" && (await openDownload(file, `${job.id}-output`, format));
      if (!download) throw absent(job, "output", WHO_HAS_OUTPUT);
      return sendDownload(reply, download);
    },
  );

  app.get(
    "/v1/jobs/:id/split",
    {
      schema: {
        ...shared,
        operationId: "getJobSplit",
        summary: "Which nodes a job trained, validated and tested on",
        response: { 200: FileReply("The columns are id and split", "csv"), ...PROBLEMS },
      },
    },
    async ({ project, params }, reply) => {
      const job = await services.database.jobs.get(project, params.id);
      assertEnded(job);
      const download = await openDownload(path.join(services.data.output(job), SPLIT_FILE), `${job.id}-split`, "csv");
      if (!download)
        throw absent(job, "split", "Only a train job that has begun to train has one, or a profile job with `split`.");
      return sendDownload(reply, download);
    },
  );

  app.get(
    "/v1/jobs/:id/checkpoint",
    {
      schema: {
        ...shared,
        operationId: "getJobCheckpoint",
        summary: "A job's last checkpoint",
        description: "It stays when the job diverges or is cancelled, and holds the best weights so far.",
        response: { 200: FileReply("A safetensors model file", "safetensors"), ...PROBLEMS },
      },
    },
    async ({ project, params }, reply) => sendDownload(reply, await openCheckpoint(services, project, params.id)),
  );
}

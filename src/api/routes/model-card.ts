import Type from "#typebox";
import { ModelCard } from "../../spec/model-card.js";
import { ModelReference } from "../../spec/model-reference.js";
import { Problem } from "../../spec/problem.js";
import { Closed } from "../../spec/schema.js";
import { modelCard } from "../model-card/card.js";
import { cardMarkdown } from "../model-card/markdown.js";
import { readThreshold } from "../model-threshold.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";

const content = { "application/json": { schema: ModelCard }, "text/markdown": { schema: Type.String() } };

function unlessDeleted(error: unknown): undefined {
  if (error instanceof Problem && error.status === 404) return undefined;
  throw error;
}

export function modelCardRoutes(app: App, services: Services): void {
  app.get(
    "/v1/models/:ref/card",
    {
      schema: {
        tags: ["models"],
        operationId: "getModelCard",
        summary: "A model's card: its data, split, scores, what mattered, calibration and limits",
        params: Type.Object({ ref: ModelReference("The model") }),
        querystring: Closed({
          format: Type.Optional(Type.Enum(["json", "markdown"], { type: "string", description: "By default json" })),
        }),
        response: { 200: { description: "The card", content }, ...PROBLEMS },
      },
    },
    async ({ project, params: { ref }, query }, reply) => {
      const { models, jobs, datasets } = services.database;
      const model = await models.read(project, ref);
      const { jobId, datasetId } = model;
      const job = jobId ? await jobs.get(project, jobId).catch(unlessDeleted) : undefined;
      // An imported model's dataset is the one that it scores, and need not be what it learned from.
      const dataset = jobId && datasetId ? await datasets.read(project, datasetId) : undefined;
      const card = modelCard({ model, job, dataset, ...(await readThreshold(models, model)) });
      return query.format === "markdown" ? reply.type("text/markdown; charset=utf-8").send(cardMarkdown(card)) : card;
    },
  );
}

import Type from "#typebox";
import { choicesFor } from "../../jobs/submission/plan.js";
import { readyDataset } from "../../jobs/submission/ready-dataset.js";
import { Choices } from "../../spec/choices-reply.js";
import { TrainRequest } from "../../spec/job-request.js";
import { Problem } from "../../spec/problem.js";
import { Closed } from "../../spec/schema.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { check } from "../validation.js";

function parseJob(text: string): object {
  try {
    const job: unknown = JSON.parse(text);
    if (typeof job === "object" && job !== null && !Array.isArray(job)) return job;
  } catch {
    // It is refused below.
  }
  const detail = `The parameter "job" is ${JSON.stringify(text.slice(0, 100))}. Give a JSON object, such as {"preset": "labor"}.`;
  throw new Problem(400, "invalid-field", detail, [{ pointer: "/job", detail }]);
}

export function choiceRoutes(app: App, { database }: Services): void {
  app.get(
    "/v1/datasets/:ref/choices",
    {
      schema: {
        tags: ["jobs"],
        operationId: "getChoices",
        summary: "The presets and models that would train on a dataset",
        description: "It judges by the data alone. A dry run also says whether a job fits in memory.",
        params: Type.Object({ ref: TrainRequest.properties.dataset }),
        querystring: Closed({
          job: Type.Optional(Type.String({ description: "The other fields of a train request, as JSON" })),
        }),
        response: { 200: Choices, ...PROBLEMS },
      },
    },
    async ({ project, params: { ref }, query }): Promise<Choices> => {
      const job = { ...parseJob(query.job ?? "{}"), dataset: ref };
      try {
        check(TrainRequest, job);
      } catch (error) {
        if (!(error instanceof Problem)) throw error;
        await readyDataset(database, project, ref);
        // A form asks while its fields are half typed, so this too is an answer.
        return { refusal: error.toJSON(), presets: [], models: [] };
      }
      return choicesFor(database, project, job);
    },
  );
}

import fs from "node:fs/promises";
import Type from "typebox";
import type { ModelRow } from "../../db/entities.js";
import { remove } from "../../jobs/data-folder.js";
import { readyDataset } from "../../jobs/plan.js";
import { checkModelFits } from "../../spec/defaults/inference.js";
import { isGraphTask } from "../../spec/defaults/task.js";
import { LIMITS } from "../../spec/limits.js";
import { Prediction, PredictRequest, type Question } from "../../spec/prediction.js";
import { Problem, unworkable } from "../../spec/problem.js";
import { Reference } from "../../spec/schema.js";
import { PredictForm, receiveMolecules } from "../predict-upload.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { check } from "../validation.js";

const PredictBody = Type.Object(PredictRequest.properties, {
  additionalProperties: false,
  examples: [{ nodes: ["paper-0", "paper-1"] }],
});

const Predictions = Type.Object(
  { model: Type.String({ description: "The id of the model that answered" }), predictions: Type.Array(Prediction) },
  {
    description: "One prediction for each node or molecule asked about, in the same order",
    examples: [
      {
        model: "mdl_c2e87a105b9f4d3e6a70",
        predictions: [{ id: "paper-0", label: "theory", probabilities: { systems: 0.03, theory: 0.97 } }],
      },
    ],
  },
);

/** Described here and checked by the route, since Fastify cannot validate a body that is still arriving. */
const body = {
  content: { "application/json": { schema: PredictBody }, "multipart/form-data": { schema: PredictForm } },
};

function checkQuestion({ spec }: ModelRow, { nodes, molecules, file }: Question): void {
  if ((molecules || file) && !isGraphTask(spec.task)) {
    throw unworkable(
      "task-mismatch",
      "/molecules",
      'The model scores the nodes of a graph, not molecules. Send their ids in "nodes".',
    );
  }
  if (nodes && molecules)
    throw unworkable(
      "conflicting-options",
      "/nodes",
      'The request has both "nodes" and "molecules". Send one of them.',
    );
  if (file) return;
  const [field, items] = molecules || (!nodes && isGraphTask(spec.task)) ? ["molecules", molecules] : ["nodes", nodes];
  const refuse = (status: number, code: string, detail: string): Problem =>
    new Problem(status, code, detail, [{ pointer: `/${field}`, detail }]);
  if (!items) throw refuse(400, "missing-field", `The field "${field}" is required.`);
  if (items.length > LIMITS.predictItems) {
    throw refuse(
      413,
      "too-many-items",
      `A call may ask about ${LIMITS.predictItems} ${field}, not ${items.length}. Use an inference job.`,
    );
  }
}

async function predict(services: Services, model: ModelRow, question: Question): Promise<Prediction[]> {
  checkQuestion(model, question);
  const other = question.dataset && (await readyDataset(services.database, model.project, question.dataset));
  if (other) checkModelFits(model.spec, other);
  return services.predictor.predict(model, other ? other.id : model.datasetId, question);
}

export function predictRoute(app: App, services: Services): void {
  app.post(
    "/v1/models/:ref/predict",
    {
      config: { swaggerTransform: ({ schema, url }) => ({ url, schema: { ...schema, body } }) },
      schema: {
        tags: ["models"],
        operationId: "predict",
        summary: "Score nodes by their ids, or molecules",
        description: "An item that cannot be scored gets an `error`, and the rest are answered.",
        params: Type.Object({ ref: Reference("model") }),
        response: { 200: Predictions, ...PROBLEMS },
      },
    },
    async (request) => {
      const json = request.isMultipart() ? undefined : check(PredictBody, request.body);
      const model = await services.database.models.get(request.project, request.params.ref);
      if (json) return { model: model.id, predictions: await predict(services, model, json) };
      await fs.mkdir(services.data.scratch(), { recursive: true });
      const folder = await fs.mkdtemp(services.data.scratch(`${model.id}.`));
      try {
        return {
          model: model.id,
          predictions: await predict(services, model, await receiveMolecules(request, folder)),
        };
      } finally {
        await remove(folder);
      }
    },
  );
}

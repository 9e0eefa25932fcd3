import type { FastifyReply, FastifyRequest } from "fastify";
import Type from "#typebox";
import type { ModelRow } from "../../db/entities.js";
import { remove } from "../../jobs/upkeep/data-folder.js";
import { ExplainRequest, Explanation } from "../../spec/explanation.js";
import { Prediction, PredictRequest, type Question } from "../../spec/prediction.js";
import { Reference } from "../../spec/schema.js";
import { assertNotRevoked } from "../access.js";
import { describedBody } from "../described-body.js";
import { JSON_TYPE, sendPieces, whenClientLeaves } from "../long-reply.js";
import { ExplainForm, PredictForm, receiveMolecules } from "../predict-upload.js";
import { predict } from "../prediction.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { check } from "../validation.js";

const PredictBody = Type.Object(PredictRequest.properties, { additionalProperties: false });

const Predictions = Type.Object(
  { model: Type.String({ description: "The id of the model that answered" }), predictions: Type.Array(Prediction) },
  {
    description: "One prediction for each node, pair or molecule asked about, in the same order",
    examples: [
      {
        model: "mdl_c2e87a105b9f4d3e6a70",
        predictions: [{ id: "paper-0", label: "theory", probabilities: { systems: 0.03, theory: 0.97 } }],
      },
    ],
  },
);

const body = {
  content: { "application/json": { schema: PredictBody }, "multipart/form-data": { schema: PredictForm } },
};

const ExplainBody = Type.Object(ExplainRequest.properties, { additionalProperties: false });

const Explanations = Type.Object(
  { model: Predictions.properties.model, explanations: Type.Array(Explanation) },
  {
    description: "One explanation for each item asked about, in the same order",
    examples: [
      {
        model: "mdl_c2e87a105b9f4d3e6a70",
        explanations: [
          {
            id: "paper-0",
            label: "theory",
            probabilities: { systems: 0.03, theory: 0.97 },
            explained: "theory",
            features: [{ column: "proofs", value: 12, effect: 2.1 }],
            edges: [{ src: "paper-7", dst: "paper-0", relation: "cites", effect: 0.8 }],
          },
        ],
      },
    ],
  },
);

const explainBody = {
  content: { "application/json": { schema: ExplainBody }, "multipart/form-data": { schema: ExplainForm } },
};

type Request = FastifyRequest<{ Params: { ref: string } }>;
type Field = "predictions" | "explanations";

/** `{"model": …, field: […]}`, from lists of the items. */
async function* joined(model: string, field: Field, lists: AsyncIterable<string>): AsyncGenerator<string, void> {
  yield `{"model":"${model}","${field}":[`;
  let separator = "";
  for await (const list of lists) {
    yield separator + list.slice(1, -1);
    separator = ",";
  }
  yield "]}";
}

async function* predictUpload(
  services: Services,
  request: Request,
  model: ModelRow,
  field: Field,
  signal: AbortSignal,
): AsyncGenerator<string, void> {
  const folder = await services.data.makeModelScratch(model.id);
  try {
    const molecules = await receiveMolecules(request, folder, field === "explanations");
    await assertNotRevoked(services, request);
    yield* predict(services, model, molecules, signal);
  } finally {
    await remove(folder);
  }
}

/** Without `json`, the request is an upload of molecules. */
async function answer(
  services: Services,
  request: Request,
  reply: FastifyReply,
  field: Field,
  json?: Question,
): Promise<never> {
  const signal = whenClientLeaves(reply);
  const model = await services.database.models.get(request.project, request.params.ref);
  const lists = json ? predict(services, model, json, signal) : predictUpload(services, request, model, field, signal);
  return sendPieces(reply.type(JSON_TYPE), joined(model.id, field, lists));
}

function explainQuestion({ top, target, drawing, ...question }: ExplainRequest): Question {
  return { ...question, explain: { top, target, drawing } };
}

export function predictRoutes(app: App, services: Services): void {
  app.post(
    "/v1/models/:ref/predict",
    {
      config: describedBody(body),
      schema: {
        tags: ["models"],
        operationId: "predict",
        summary: "Score nodes or pairs by their ids, list a node's best partners, or score molecules",
        description: "An item that cannot be scored gets an `error`, and the rest are answered.",
        params: Type.Object({ ref: Reference("model") }),
        response: { 200: Predictions, ...PROBLEMS },
      },
    },
    (request, reply) => {
      const json = request.isMultipart() ? undefined : check(PredictBody, request.body);
      return answer(services, request, reply, "predictions", json);
    },
  );

  app.post(
    "/v1/models/:ref/explain",
    {
      config: describedBody(explainBody),
      schema: {
        tags: ["models"],
        operationId: "explain",
        summary: "Predict, and say which columns, edges or atoms made each answer",
        description:
          "Each cause is taken away alone, and its effect is how much the answer falls. An item that cannot be scored gets an `error`, and the rest are answered.",
        params: Type.Object({ ref: Reference("model") }),
        response: { 200: Explanations, ...PROBLEMS },
      },
    },
    (request, reply) => {
      const json = request.isMultipart() ? undefined : explainQuestion(check(ExplainBody, request.body));
      return answer(services, request, reply, "explanations", json);
    },
  );
}

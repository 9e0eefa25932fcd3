import type { FastifyReply, FastifyRequest } from "fastify";
import Type from "#typebox";
import type { ModelRow } from "../../db/entities.js";
import {
  InferenceProblem,
  InferReply,
  InferRequest,
  ModelMetadata,
  ServerMetadata,
} from "../../spec/inference-protocol.js";
import { Closed, Reference } from "../../spec/schema.js";
import { VERSION } from "../../spec/version.js";
import { describedBody } from "../described-body.js";
import { JSON_LENGTH, splitBody } from "../inference-protocol/binary.js";
import { askFor, chooseOutputs, describeOutputs } from "../inference-protocol/outputs.js";
import { gatherTensors, replyJson } from "../inference-protocol/reply.js";
import { describeInputs, inflate, toQuestion } from "../inference-protocol/request.js";
import { Spool } from "../inference-protocol/spool.js";
import { readValueType, type ValueType } from "../inference-protocol/value-type.js";
import { HELD_BYTES, JSON_TYPE, sendPieces, whenClientLeaves } from "../long-reply.js";
import { predict } from "../prediction.js";
import { databaseUnavailable, sendNoRoute } from "../problems.js";
import type { App, Services } from "../services.js";
import { check } from "../validation.js";

const tags = ["inference-protocol"];
const BYTES = "application/octet-stream";

const PROBLEM_JSON = "application/problem+json";
const problem = { "application/json": { schema: InferenceProblem }, [PROBLEM_JSON]: { schema: InferenceProblem } };
const PROBLEMS = {
  "4xx": { description: "The request was refused", content: problem },
  "5xx": { description: "The server cannot answer", content: problem },
};

const JsonLength = Type.Integer({ minimum: 1, description: "The bytes of JSON, when binary tensors follow it" });
const InferHeaders = Type.Object({
  "inference-header-content-length": Type.Optional(JsonLength),
  "content-encoding": Type.Optional(Type.String({ description: "gzip or deflate" })),
});
const framed = { schema: Type.String({ format: "binary", description: "The same JSON, and then the tensors' bytes" }) };
const body = { content: { "application/json": { schema: InferRequest }, [BYTES]: framed } };
const answered = {
  description: "A row of each output for each item, in the request's order",
  headers: { [JSON_LENGTH]: JsonLength },
  content: { "application/json": { schema: InferReply }, [BYTES]: framed },
};

const name = Reference("model");
const version = Type.String({ minLength: 1, maxLength: 128, description: "A version's number, or an alias" });
/** Every route of a model exists in both forms. */
const MODEL_PATHS = [
  { path: "/v2/models/:name", noun: "Model", what: "a model", params: Type.Object({ name }) },
  {
    path: "/v2/models/:name/versions/:version",
    noun: "ModelVersion",
    what: "one version of a model",
    params: Type.Object({ name, version }),
  },
];

function findModel({ database }: Services, { project, params }: FastifyRequest): Promise<ModelRow> {
  const { name, version } = params as { name: string; version?: string };
  return database.models.get(project, version === undefined ? name : `${name}@${version}`);
}

async function findTypedModel(
  services: Services,
  request: FastifyRequest,
): Promise<ModelRow & { valueType: ValueType }> {
  const model = await findModel(services, request);
  return { ...model, valueType: await readValueType(services.database.models, model) };
}

/** The reply's body. Its headers are set before the first piece. */
async function* infer(
  services: Services,
  request: FastifyRequest,
  reply: FastifyReply,
): AsyncGenerator<string | Buffer, void> {
  const signal = whenClientLeaves(reply);
  const { headers } = request;
  const model = await findTypedModel(services, request);
  const bytes = await inflate(
    (request.body as Buffer | undefined) ?? Buffer.alloc(0),
    headers["content-encoding"],
    (more) => request.server.bodyBudget.take(reply, more),
  );
  const { json, tail } = splitBody(bytes, Number(headers["inference-header-content-length"] ?? bytes.length));
  const asked = check(InferRequest, json);
  const question = toQuestion(model.spec.task, asked, tail);
  const chosen = chooseOutputs(model, asked);
  const lists = predict(services, model, askFor(model, chosen, question), signal);
  const spool = new Spool(HELD_BYTES, () => services.data.makeModelScratch(model.id));
  try {
    const tensors = await gatherTensors(model.classes, chosen, lists, spool);
    const about = { model_name: model.name, model_version: String(model.version), id: asked.id };
    const binary = tensors.filter(({ output }) => output.binary);
    if (binary.length > 0) {
      let length = 0;
      for await (const text of replyJson(about, tensors)) length += Buffer.byteLength(text);
      reply.type(BYTES).header(JSON_LENGTH, length);
    } else reply.type(JSON_TYPE);
    yield* replyJson(about, tensors);
    for (const tensor of binary) yield* tensor.bytes();
  } finally {
    await spool.close();
  }
}

function serverRoutes(app: App, { database }: Services): void {
  const probe = (operationId: string, summary: string, field: string) => ({
    schema: {
      tags,
      security: [],
      operationId,
      summary,
      response: { 200: Type.Object({ [field]: Type.Boolean() }, { description: "It is" }), ...PROBLEMS },
    },
  });
  app.get("/v2/health/live", probe("oipServerLive", "Is the process alive?", "live"), () => ({ live: true }));
  app.get("/v2/health/ready", probe("oipServerReady", "Can it reach its database?", "ready"), async ({ log }) => {
    await database.ping().catch((error) => {
      throw databaseUnavailable(error, { log });
    });
    return { ready: true };
  });

  const response = { 200: ServerMetadata, ...PROBLEMS };
  app.get(
    "/v2",
    { schema: { tags, operationId: "oipServerMetadata", summary: "Describe the server", response } },
    () => ({
      name: "nodewise",
      version: VERSION,
      extensions: ["binary_tensor_data", "parameters"],
    }),
  );
}

function modelRoutes(app: App, services: Services, { path, noun, what, params }: (typeof MODEL_PATHS)[number]): void {
  const describe = (action: string, summary: string, reply: object) => ({
    tags,
    operationId: `oip${noun}${action}`,
    summary,
    params,
    querystring: Closed({}),
    response: { 200: reply, ...PROBLEMS },
  });

  app.get(path, { schema: describe("Metadata", `The tensors of ${what}`, ModelMetadata) }, async (request) => {
    const model = await findTypedModel(services, request);
    const { items } = await services.database.models.list(request.project, { name: model.name, limit: 1000 });
    return {
      name: model.name,
      versions: items.map(({ version }) => String(version)),
      platform: "nodewise_safetensors",
      inputs: describeInputs(model.spec.task),
      outputs: describeOutputs(model),
    };
  });

  const Ready = Type.Object({ name: Type.String(), ready: Type.Boolean() }, { description: "It exists" });
  app.get(`${path}/ready`, { schema: describe("Ready", `Can ${what} be asked?`, Ready) }, async (request) => ({
    name: (await findModel(services, request)).name,
    ready: true,
  }));

  app.post(
    `${path}/infer`,
    {
      config: describedBody(body),
      schema: {
        ...describe("Infer", `Ask ${what}`, answered),
        description:
          "An item that cannot be scored fails the call with 422, unless the output `error` is asked for. " +
          "Several labels, or a set, are joined by `|`. The output `classes` names the columns of " +
          "`probabilities` or `values`. Short lists in `top_ids` and `top_scores` end in empty strings and NaN. " +
          "`classes`, `window`, `embedding` and `error` are sent only when asked for.",
        headers: InferHeaders,
      },
    },
    (request, reply) => sendPieces(reply, infer(services, request, reply)),
  );
}

export function inferenceProtocolRoutes(app: App, services: Services): void {
  const routes = async (scope: App): Promise<void> => {
    // tritonclient sends no Content-Type, and other clients call a framed body JSON.
    scope.removeAllContentTypeParsers();
    scope.addContentTypeParser("*", { parseAs: "buffer" }, (_request, bytes, done) => done(null, bytes));
    // The protocol's clients show `error`, and KServe's only if the type is exactly application/json.
    scope.addHook("onSend", async ({ headers }, reply, payload) => {
      if (reply.statusCode < 400 || typeof payload !== "string") return payload;
      const refusal = JSON.parse(payload);
      if (!headers.accept?.includes(PROBLEM_JSON)) reply.header("content-type", "application/json");
      return JSON.stringify({ error: refusal.detail, ...refusal });
    });
    scope.setNotFoundHandler(sendNoRoute);
    serverRoutes(scope, services);
    for (const form of MODEL_PATHS) modelRoutes(scope, services, form);
  };
  app.register(routes, { prefix: "/oip" });
}

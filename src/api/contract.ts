// The OpenAPI document, made from the schemas that validate requests, and the routes that serve it.
import swagger from "@fastify/swagger";
import { VERSION } from "../spec/version.js";
import { refusalsOf } from "./refusals.js";
import { REQUEST_EXAMPLES } from "./request-examples.js";
import type { App } from "./services.js";
import { serveSwaggerPage } from "./swagger-page.js";

type Json = Record<string, unknown>;

interface Operation {
  operationId: string;
  requestBody?: { content: Record<string, Json> };
  responses: Record<string, Json>;
}

/** Gives each operation its named examples, and its 401 and 409 in the shape of its other refusals. */
function annotate(paths: Record<string, Record<string, Operation>>): void {
  for (const [route, operations] of Object.entries(paths)) {
    for (const [method, { operationId, requestBody, responses }] of Object.entries(operations)) {
      const examples = REQUEST_EXAMPLES[operationId];
      if (examples && requestBody) requestBody.content["application/json"].examples = examples;
      for (const [status, description] of Object.entries(refusalsOf(method, route, operationId))) {
        responses[status] = { ...responses["4XX"], description };
      }
    }
  }
}

/** Moves each schema that has a title into `named`, so that generated clients get one type for it. */
function hoist(value: unknown, named: Json): unknown {
  if (Array.isArray(value)) return value.map((item) => hoist(item, named));
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, item]) => [
    key,
    /^examples?$/.test(key) ? item : hoist(item, named),
  ]);
  const copy: Json = Object.fromEntries(entries);
  // The generator takes every body to be required.
  if (copy.operationId === "resumeJob") copy.requestBody = { ...(copy.requestBody as Json), required: false };
  if (typeof copy.title !== "string" || copy.type !== "object") return copy;
  named[copy.title] ??= copy;
  return { $ref: `#/components/schemas/${copy.title}` };
}

/** Call before adding routes: only those that follow are described. */
export async function serveContract(app: App): Promise<void> {
  await app.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: {
        title: "nodewise",
        version: VERSION,
        description: "Trains and serves graph neural networks: upload a graph, start a job, ask the model.",
        license: { name: "Apache-2.0", identifier: "Apache-2.0" },
      },
      servers: [{ url: "/" }],
      tags: [
        { name: "datasets", description: "Graphs, in versions that never change" },
        { name: "jobs", description: "Training and bulk inference, with their metrics" },
        { name: "models", description: "Trained models and their predictions" },
        { name: "inference-protocol", description: "Predictions for clients of KServe and Triton" },
        { name: "teams", description: "Keys, and the trail of changes" },
        { name: "system", description: "The server itself" },
      ],
      components: {
        securitySchemes: {
          key: {
            type: "http",
            scheme: "bearer",
            description: "NODEWISE_ADMIN_KEY if it is set, or a key from POST /v1/keys",
          },
        },
      },
      security: [{ key: [] }, {}],
    },
    transformObject(document) {
      if (!("openapiObject" in document)) return document.swaggerObject;
      const source = document.openapiObject;
      annotate(source.paths as Parameters<typeof annotate>[0]);
      const schemas: Json = {};
      const paths = hoist(source.paths, schemas);
      return { ...source, paths, components: { ...source.components, schemas } } as typeof source;
    },
  });
  await serveSwaggerPage(app);

  const hidden = { schema: { hide: true } };
  app.get("/openapi.json", hidden, () => app.swagger());
  app.get("/openapi.yaml", hidden, (_, reply) => reply.type("application/yaml").send(app.swagger({ yaml: true })));
}

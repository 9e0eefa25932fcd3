import multipart from "@fastify/multipart";
import type { TypeBoxTypeProvider } from "@fastify/type-provider-typebox";
import websocket from "@fastify/websocket";
import Fastify, { type FastifyBaseLogger, LogController } from "fastify";
import { withKinds } from "../planning/schemas.js";
import { LIMITS, type Limits } from "../spec/limits.js";
import { type AccessSettings, guardAccess } from "./access.js";
import { auditChanges } from "./audit.js";
import { type BodyBudget, limitBodies } from "./body-budget.js";
import { serveContract } from "./contract.js";
import { chooseProtocol, redactor } from "./credentials.js";
import { acceptJson } from "./json-body.js";
import { sendNoRoute, sendProblem } from "./problems.js";
import { logRequests, requestId, withoutKeys } from "./request-log.js";
import { choiceRoutes } from "./routes/choices.js";
import { dashboardRoutes } from "./routes/dashboard.js";
import { datasetRoutes } from "./routes/datasets.js";
import { inferenceProtocolRoutes } from "./routes/inference-protocol.js";
import { jobDeliveryRoutes } from "./routes/job-deliveries.js";
import { jobEventRoutes } from "./routes/job-events.js";
import { jobFileRoutes } from "./routes/job-files.js";
import { jobRoutes } from "./routes/jobs.js";
import { modelCardRoutes } from "./routes/model-card.js";
import { modelRoutes } from "./routes/models.js";
import { predictRoutes } from "./routes/predict.js";
import { previewRoutes } from "./routes/previews.js";
import { prometheusRoute } from "./routes/prometheus.js";
import { systemRoutes } from "./routes/system.js";
import { teamRoutes } from "./routes/teams.js";
import type { App, Services } from "./services.js";
import { limitConnections, limitStreams } from "./sockets.js";
import { WebSocketOnlyMessage } from "./upgrades.js";
import { compileValidator, refuseUnknownParameters } from "./validation.js";

declare module "fastify" {
  interface FastifyInstance {
    /** As this server's settings have them. */
    limits: Limits;
    bodyBudget: BodyBudget;
  }
}

export interface LimitSettings {
  limits?: Partial<Pick<Limits, "uploadBytes" | "bufferedBytes" | "connections" | "streams" | "idleSeconds">>;
}

export interface AppOptions extends AccessSettings, LimitSettings {
  log?: FastifyBaseLogger;
}

export async function buildApp(services: Services, { log, limits, ...access }: AppOptions = {}): Promise<App> {
  const redact = redactor(access.adminKey);
  const app = Fastify({
    loggerInstance: log && withoutKeys(log, redact),
    genReqId: (request) => requestId(request, redact),
    logController: new LogController({ disableRequestLogging: true }),
    http: { IncomingMessage: WebSocketOnlyMessage },
    bodyLimit: LIMITS.jsonBodyBytes,
    // Room for the longest reference, percent-encoded.
    routerOptions: { maxParamLength: 2000 },
    frameworkErrors: sendProblem,
    // Requests that arrive during shutdown are answered as usual, and not with a reply in Fastify's own shape.
    return503OnClosing: false,
  }).withTypeProvider<TypeBoxTypeProvider>();

  app.decorate("limits", { ...LIMITS, ...limits });
  app.setValidatorCompiler(compileValidator);
  app.addHook("onRoute", refuseUnknownParameters);
  app.addHook("onRoute", ({ schema }) => void (schema && Object.assign(schema, withKinds({ ...schema }))));
  // Plain JSON.stringify sends NaN and infinities as null, where the compiled serializer throws.
  app.setSerializerCompiler(() => (data) => JSON.stringify(data));
  app.setErrorHandler(sendProblem);
  app.setNotFoundHandler(sendNoRoute);
  acceptJson(app);
  // Clients have nothing to say on a stream.
  await app.register(websocket, { options: { maxPayload: 1024, handleProtocols: chooseProtocol } });
  logRequests(app);
  limitConnections(app);
  await guardAccess(app, services, access);
  limitStreams(app);
  limitBodies(app);
  auditChanges(app, services, redact);
  await serveContract(app);
  // First, since it counts the requests of the routes that follow.
  prometheusRoute(app, services);

  // Only uploads are multipart; elsewhere it is a 415.
  await app.register(async (uploads: App) => {
    await uploads.register(multipart);
    datasetRoutes(uploads, services);
    previewRoutes(uploads, services);
    predictRoutes(uploads, services);
  });
  for (const routes of [jobRoutes, choiceRoutes, jobDeliveryRoutes, jobEventRoutes, jobFileRoutes])
    routes(app, services);
  for (const routes of [modelRoutes, modelCardRoutes, inferenceProtocolRoutes, systemRoutes, teamRoutes])
    routes(app, services);
  await app.register(dashboardRoutes);
  await app.ready();
  return app;
}

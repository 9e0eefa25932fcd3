import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { isOutage } from "../db/outage.js";
import { diskFull, isDiskFull } from "../spec/disk-full.js";
import { LIMITS } from "../spec/limits.js";
import { Problem } from "../spec/problem.js";
import { ProblemBody } from "../spec/problem-reply.js";
import { REQUEST_ID_HEADER } from "./request-log.js";

const content = { "application/problem+json": { schema: ProblemBody } };

/** For a route's `response`. */
export const PROBLEMS = {
  "4xx": { description: "The request was refused", content },
  "5xx": { description: "The server cannot answer", content },
};

const RETRY_AFTER_SECONDS = 2;

export function databaseUnavailable(error: unknown, { log }: Pick<FastifyRequest, "log">): Problem {
  log.warn(`The database is not answering: ${error}`);
  const detail = "The database is not answering, and the server's log says why. Try again shortly.";
  return new Problem(503, "database-unavailable", detail);
}

function toProblem(error: FastifyError, request: FastifyRequest): Problem {
  if (error instanceof Problem) return error;
  const { code, statusCode = 500, message } = error;
  if (code === "FST_ERR_CTP_BODY_TOO_LARGE") {
    return new Problem(413, "body-too-large", `A JSON body may have ${LIMITS.jsonBodyBytes} bytes. Send less at once.`);
  }
  if (code === "FST_ERR_CTP_INVALID_MEDIA_TYPE") {
    const type = request.headers["content-type"] ?? "a body without a Content-Type";
    const detail = `This route does not take ${type}. Send JSON as application/json; with curl, use --json.`;
    return new Problem(415, "unsupported-media-type", detail);
  }
  if (statusCode < 500) return new Problem(statusCode, "bad-request", message);
  if (isOutage(error)) return databaseUnavailable(error, request);
  request.log.error({ err: error }, `${request.method} ${request.routeOptions.url} failed`);
  if (isDiskFull(error)) return diskFull();
  return new Problem(500, "internal", `An unexpected error. The server's log has it under reqId ${request.id}.`);
}

export function sendProblem(error: FastifyError | Problem, request: FastifyRequest, reply: FastifyReply): void {
  const problem = toProblem(error as FastifyError, request);
  if (problem.status === 401) reply.header("www-authenticate", "Bearer");
  if (problem.status === 503 && !reply.hasHeader("retry-after")) reply.header("retry-after", RETRY_AFTER_SECONDS);
  // A URL that cannot be decoded is refused before any hook has run.
  reply.header(REQUEST_ID_HEADER, request.id);
  // A download may have set these before it failed.
  reply.removeHeader("content-length").removeHeader("content-disposition");
  reply.code(problem.status).type("application/problem+json").send(JSON.stringify(problem));
}

export function sendNoRoute(request: FastifyRequest, reply: FastifyReply): void {
  const detail = `There is no route ${request.method} ${request.url.split("?")[0]}. /docs lists those that exist.`;
  sendProblem(new Problem(404, "route-not-found", detail), request, reply);
}

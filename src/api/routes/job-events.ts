import Type, { type Static } from "#typebox";
import { hasEnded, JobEvent } from "../../spec/job-reply.js";
import { Cursor, List } from "../../spec/list.js";
import { Problem } from "../../spec/problem.js";
import { Closed } from "../../spec/schema.js";
import { sendToSocket } from "../event-socket.js";
import { sendEventStream, wantsEventStream } from "../event-stream.js";
import { PROBLEMS } from "../problems.js";
import type { App, Services } from "../services.js";
import { JobParams } from "./jobs.js";

const After = Type.Optional(
  Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1, description: "Only events with a greater `seq`" }),
);
const StreamQuery = Closed({ after: After });
const EventsQuery = Closed({
  after: After,
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 10_000, description: "By default 1000" })),
  cursor: Type.Optional(Cursor),
});

const EventsReply = {
  description: "A page of events, or the stream of them",
  content: {
    "application/json": { schema: List(JobEvent, "Oldest first") },
    "text/event-stream": {
      schema: Type.String({ description: "Each message's `id` is its `seq`, and its `data` a JobEvent" }),
    },
  },
};

export function jobEventRoutes(app: App, services: Services): void {
  const shared = { tags: ["jobs"], params: JobParams };

  app.get(
    "/v1/jobs/:id/events",
    {
      schema: {
        ...shared,
        operationId: "listJobEvents",
        summary: "A job's events, as a list or as server-sent events",
        description: "Under `Accept: text/event-stream`: the stored events, then live ones, until the final status.",
        headers: Type.Object({ "last-event-id": After }),
        querystring: EventsQuery,
        response: {
          200: EventsReply,
          204: Type.Null({ description: "The stream of a job that has ended has no more events" }),
          ...PROBLEMS,
        },
      },
    },
    async ({ project, params, headers, query: { after = 0, limit = 1000, cursor } }, reply) => {
      const { id, status, lastSeq } = await services.database.jobs.get(project, params.id);
      const from = cursor ? Number(cursor) : after;
      reply.header("vary", "accept");
      if (!wantsEventStream(headers.accept)) return services.database.events.list(id, from, limit);
      // EventSource reconnects with its first URL and this header, until it is answered with a 204.
      const seen = headers["last-event-id"] ?? from;
      return hasEnded(status) && seen >= lastSeq
        ? reply.code(204).send(null)
        : sendEventStream(services, reply, id, seen);
    },
  );

  app.route({
    method: "GET",
    url: "/v1/jobs/:id/stream",
    schema: {
      ...shared,
      operationId: "streamJobEvents",
      summary: "A job's events over a WebSocket",
      description:
        "One event a message: those stored after `after`, then live ones. Closes with 1000 after the last. " +
        "After 1001 or 1011, reconnect with the last `seq` as `after`. 1008 means that the key was revoked. A " +
        "browser sends its key, percent-encoded, by offering the subprotocols `nodewise` and " +
        "`nodewise.key.KEY`.",
      querystring: StreamQuery,
      response: { 101: JobEvent, ...PROBLEMS },
    },
    // Before the upgrade, so that an unknown job is a plain 404.
    async preHandler({ project, params }) {
      await services.database.jobs.get(project, params.id);
    },
    handler({ params }) {
      const detail = `This route is a WebSocket. Over plain HTTP, use GET /v1/jobs/${params.id}/events.`;
      throw new Problem(400, "websocket-required", detail);
    },
    async wsHandler(socket, request) {
      const { id } = request.params as Static<typeof JobParams>;
      const { after = 0 } = request.query as Static<typeof StreamQuery>;
      await sendToSocket(services, socket, request.raw.socket, id, after).catch((error) => {
        request.log.warn(`The stream of ${id} broke off: ${error}`);
        socket.close(1011, "The events could not be read. Reconnect with ?after=SEQ.");
      });
    },
  });
}

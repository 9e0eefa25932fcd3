import { once } from "node:events";
import http from "node:http";
import Fastify from "fastify";
import { afterAll, beforeAll, expect, it } from "vitest";
import { HELD_BYTES, sendPieces, whenClientLeaves } from "../../src/api/long-reply.js";
import { sendProblem } from "../../src/api/problems.js";
import type { App } from "../../src/api/services.js";
import { limitConnections } from "../../src/api/sockets.js";
import { Problem } from "../../src/spec/problem.js";

const PIECE = "x".repeat(HELD_BYTES / 2);
const app = Fastify({ forceCloseConnections: true });
let url: string;
let body: (signal: AbortSignal) => AsyncGenerator<string, void>;

beforeAll(async () => {
  app.setErrorHandler(sendProblem);
  limitConnections(Object.assign(app, { limits: { connections: 10, idleSeconds: 60 } }) as unknown as App);
  app.get("/", (_, reply) => sendPieces(reply, body(whenClientLeaves(reply))));
  url = await app.listen({ host: "127.0.0.1", port: 0 });
});
afterAll(() => app.close());

function answer(pieces: number, failure?: Problem): Promise<Response> {
  body = async function* () {
    for (let i = 0; i < pieces; i++) yield PIECE;
    if (failure) throw failure;
  };
  return fetch(url);
}

it("sends a short body with its length, and a long one in chunks", async () => {
  const short = await answer(1);
  expect(short.headers.get("content-length")).toBe(String(PIECE.length));
  expect((await short.text()).length).toBe(PIECE.length);
  const long = await answer(5);
  expect(long.headers.get("transfer-encoding")).toBe("chunked");
  expect((await long.text()).length).toBe(5 * PIECE.length);
});

it("answers an early failure as a problem, and never lets a late one pass for an end", async () => {
  const failure = new Problem(504, "too-late", "It took too long.");
  expect(await (await answer(1, failure)).json()).toMatchObject({ status: 504, code: "too-late" });
  await expect(answer(5, failure).then((reply) => reply.text())).rejects.toThrow();
});

it("makes little more than the client reads, and stops when it leaves", async () => {
  let made = 0;
  const stopped = new Promise<AbortSignal>((resolve) => {
    body = async function* (signal) {
      try {
        for (; made < 1000; made++) yield PIECE;
      } finally {
        resolve(signal);
      }
    };
  });
  await (await fetch(url)).body?.cancel();
  expect((await stopped).aborted).toBe(true);
  // The sockets' buffers hold some.
  expect(made).toBeLessThan(100);
});

it("drops a reader that takes nothing", async () => {
  const stopped = new Promise<AbortSignal>((resolve) => {
    body = async function* (signal) {
      try {
        for (;;) yield PIECE;
      } finally {
        resolve(signal);
      }
    };
  });
  app.server.timeout = 100;
  const request = http.get(url, { agent: false });
  await once(request, "response");
  expect((await stopped).aborted).toBe(true);
  request.destroy();
});

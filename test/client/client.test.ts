import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { afterEach, expect, it, vi } from "vitest";
import { openFile } from "../../src/cli/files.js";
import { eventData } from "../../src/client/event-stream.js";
import { ApiError, Client, ConnectionError } from "../../src/client/index.js";
import { startMirror } from "../datasets/catalog/mirror.js";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

/** A client whose fetch gives these replies in turn. */
function scripted(...replies: (Response | Error)[]) {
  const urls: string[] = [];
  vi.stubGlobal("fetch", async (url: string) => {
    const reply = replies[urls.push(url) - 1];
    if (reply instanceof Error) throw reply;
    return reply;
  });
  return { client: new Client({ url: "/base/" }), urls };
}

async function all<T>(items: AsyncIterable<T>) {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

const problem = { title: "Not Found", status: 404, code: "not-found", detail: "There is none." };
const frame = (seq: number, status: string) => `id: ${seq}\ndata: ${JSON.stringify({ seq, status })}\n\n`;

it("reads the same events wherever the stream is cut into chunks", async () => {
  const bytes = new TextEncoder().encode("retry: 1\n\n: waiting\n\ndata: é🙂\r\n\r\ndata:a\ndata: b\n\ndata: cut\n");
  const property = fc.asyncProperty(fc.uniqueArray(fc.nat(bytes.length)), async (cuts) => {
    const ends = [0, ...cuts.sort((a, b) => a - b)];
    const body = new ReadableStream({
      start(controller) {
        for (const [i, start] of ends.entries()) controller.enqueue(bytes.slice(start, ends[i + 1]));
        controller.close();
      },
    });
    expect(await all(eventData(body))).toEqual(["é🙂", "a\nb"]);
  });
  await fc.assert(property, { seed: 1 });
});

it("follows events across a restart, each once", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const { client, urls } = scripted(
    new Response(frame(1, "running") + frame(2, "succeeded").slice(0, 20)),
    new TypeError("fetch failed"),
    new Response("Bad Gateway", { status: 502 }),
    new Response(frame(2, "succeeded")),
    new Response(null, { status: 204 }),
  );
  const events = all(client.jobEvents("j"));
  while (urls.length < 5) await vi.advanceTimersByTimeAsync(1000);
  expect((await events).map(({ seq }) => seq)).toEqual([1, 2]);
  expect(urls).toEqual([0, 1, 1, 1, 2].map((after) => `/base/v1/jobs/j/events?after=${after}`));
});

it("waits in short requests until a job has ended", async () => {
  const { client, urls } = scripted(...["queued", "running", "failed"].map((status) => Response.json({ status })));
  expect(await client.waitForJob("a/b")).toEqual({ status: "failed" });
  expect(urls).toEqual(Array(3).fill("/base/v1/jobs/a%2Fb?wait=30"));
});

it("throws the problem of an import that fails after the upload's reply", async () => {
  const { client } = scripted(
    Response.json({ id: "d", status: "importing" }, { status: 202 }),
    Response.json({ id: "d", status: "failed", error: problem }),
  );
  await expect(client.uploadDataset({ files: { edges: new Blob(["a,b"]) } })).rejects.toMatchObject({ problem });
});

it("tells a refusal from another program's reply, and from none", async () => {
  const { client } = scripted(Response.json(problem, { status: 404 }), new Response("<html>"), new TypeError("failed"));
  const refusal = await all(client.jobEvents("j")).catch((error) => error);
  expect(refusal).toBeInstanceOf(ApiError);
  expect(refusal).toMatchObject({ message: problem.detail, problem });
  await expect(client.system()).rejects.toMatchObject({ problem: { code: "unexpected-reply" } });
  await expect(client.system()).rejects.toBeInstanceOf(ConnectionError);
});

it.each([
  ["openAsBlob", fs.openAsBlob],
  ["the command line", openFile],
])("reads a file of over 4 GiB from %s past its size modulo 4 GiB", async (_, open) => {
  const file = path.join(fs.mkdtempSync(path.join(`${process.env.TEST_SCRATCH}`, "sparse-")), "edges.csv");
  fs.writeFileSync(file, "");
  fs.truncateSync(file, 2 ** 32 + 1000);
  const enough = new AbortController();
  let received = 0;
  const url = await startMirror((request, reply) => {
    request.on("end", () => reply.writeHead(500).end());
    request.on("data", (chunk) => {
      received += chunk.length;
      if (received > 4e6) enough.abort();
    });
  });
  await new Client({ url }).uploadDataset({ files: { edges: await open(file) } }, enough).catch(() => {});
  expect(received).toBeGreaterThan(4e6);
});

// Runs the examples of every page, as written. SHOW_OUTPUT=1 prints what a reader would see.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { ServerProcess } from "../e2e/process.js";
import { blocksOf, PAGES, read } from "./pages.js";
import { runExamples } from "./shell.js";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-docs-"));
let server: ServerProcess;
let url: URL;

beforeAll(async () => {
  server = await ServerProcess.start({ dataDir: path.join(scratch, "data") }, { NODEWISE_CONCURRENCY: "2" });
  url = new URL(server.client.url);
});

afterAll(async () => {
  await server?.stop();
  fs.rmSync(scratch, { recursive: true, force: true });
});

async function freePort(): Promise<string> {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as net.AddressInfo;
  await once(listener.close(), "close");
  return String(port);
}

for (const page of PAGES) {
  const { examples } = blocksOf(read(page));
  if (examples.length === 0) continue;

  test.concurrent(`${page} runs as written`, async ({ expect }) => {
    const port = examples.some(({ code }) => code.includes("nodewise serve")) ? await freePort() : url.port;
    const { faults, output } = await runExamples(examples, port, scratch);
    if (process.env.SHOW_OUTPUT) console.log(output);
    expect(faults, output.slice(-3000)).toEqual([]);
  });
}

test("no job failed, and no row of an output has an error", async () => {
  const get = async (route: string): Promise<string> => (await fetch(new URL(route, url))).text();
  const { items } = JSON.parse(await get("/v1/jobs?limit=100"));
  for (const job of items.filter(({ status }) => status !== "cancelled")) {
    expect(job.status, JSON.stringify(job)).toBe("succeeded");
    if (job.spec.type === "inference") expect(await get(`/v1/jobs/${job.id}/output`)).not.toContain('"error":');
  }
});

const fenced = (language: string, body: string): string => `\`\`\`${language}\n${body}\n\`\`\`\n`;
const faultsOf = async (...blocks: string[]): Promise<string[]> =>
  (await runExamples(blocksOf(blocks.join("")).examples, url.port, scratch)).faults;

test("a refused request, an item's error, a failed job and a failed command are each a fault", async () => {
  const code = `curl localhost:8080/v1/models/absent
nodewise train demo-citations --name faulty --epochs 1 --no-baselines
curl localhost:8080/v1/models/faulty/predict --json '{"nodes":["absent"]}'
curl 'localhost:8080/v1/jobs?wait=60' --json '{"dataset":"demo-citations","optimizer":{"learningRate":1e30}}'
false
true`;
  const faults = await faultsOf(fenced("sh", code));
  expect(faults).toHaveLength(4);
  for (const sign of ["answered 404", "unknown-node", "diverged", "exited with 1"])
    expect(faults.join()).toContain(sign);
});

test("so are a program that throws, and output that its own example did not print", async () => {
  expect(await faultsOf(fenced("js", "throw new Error()"))).toEqual(["The shell exited with 1."]);
  const blocks = [fenced("sh", "echo one"), fenced("js", 'console.log("two")'), fenced("text", "one\ntwo")];
  expect(await faultsOf(...blocks)).toEqual(["The page shows a line that was not printed: one"]);
});

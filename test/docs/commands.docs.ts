// Runs the commands of the README and the guides, as written. SHOW_OUTPUT=1 prints what a reader would see.
import { once } from "node:events";
import fs from "node:fs";
import net from "node:net";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { ServerProcess } from "../e2e/process.js";
import { commandsOf, PAGES, read } from "./pages.js";
import { runCommands } from "./shell.js";

const WALKS = PAGES.filter((page) => page === "README.md" || page.startsWith("docs/guides/"));
const MOST_EXCUSES = 3;

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-docs-"));
let server: ServerProcess;
let url: URL;

beforeAll(async () => {
  server = await ServerProcess.start({ dataDir: path.join(scratch, "data") });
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

describe.each(WALKS)("%s", (page) => {
  const blocks = commandsOf(read(page));
  const code = blocks.flatMap(({ code, excuse }) => (excuse ? [] : [code])).join("");

  test("runs as written", async () => {
    expect(code).not.toBe("");
    const port = code.includes("nodewise serve") ? await freePort() : url.port;
    const { faults, output } = await runCommands(code, port, scratch);
    if (process.env.SHOW_OUTPUT) console.log(output);
    expect(faults, output.slice(-3000)).toEqual([]);
  });

  for (const { excuse } of blocks) if (excuse) test.skip(`a block is not run: ${excuse}`);
});

test("every job succeeded, and no row of an output has an error", async () => {
  const get = async (route: string): Promise<string> => (await fetch(new URL(route, url))).text();
  const { items } = JSON.parse(await get("/v1/jobs?limit=100"));
  for (const job of items) {
    expect(job.status, JSON.stringify(job)).toBe("succeeded");
    if (job.spec.type === "inference") expect(await get(`/v1/jobs/${job.id}/output`)).not.toContain('"error":');
  }
});

test("few blocks are excused", () => {
  expect(WALKS.flatMap((page) => commandsOf(read(page))).filter(({ excuse }) => excuse).length).toBeLessThanOrEqual(
    MOST_EXCUSES,
  );
});

test("a refused request, an item's error and a failed command are each a fault", async () => {
  const code = `curl localhost:8080/v1/models/absent
nodewise train demo-citations --epochs 1 --no-baselines
curl localhost:8080/v1/models/demo-citations/predict --json '{"nodes":["absent"]}'
curl 'localhost:8080/v1/jobs?wait=60' --json '{"dataset":"demo-citations","optimizer":{"learningRate":1e30}}'
false`;
  const { faults } = await runCommands(code, url.port, scratch);
  expect(faults).toHaveLength(4);
  for (const sign of ["answered 404", "unknown-node", "diverged", "exited with 1"])
    expect(faults.join()).toContain(sign);
});

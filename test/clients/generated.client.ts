import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { communities } from "../api/client.js";
import { freshStorage } from "../db/databases.js";
import { ServerProcess } from "../e2e/process.js";

it("a client generated from openapi.yaml type-checks, uploads, trains and predicts", async () => {
  const cwd = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, "generated-"));
  const run = (program, ...args) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
  };
  fs.symlinkSync(path.resolve("node_modules"), path.join(cwd, "node_modules"));
  fs.copyFileSync("test/clients/generated-workflow.mts", path.join(cwd, "workflow.mts"));
  run(process.env.CLIENTS_OPENAPI_TYPESCRIPT, path.resolve("openapi.yaml"), "--output", "nodewise.ts");
  run(path.resolve("node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "workflow.mts");

  const storage = await freshStorage("embedded");
  const server = await ServerProcess.start(storage);
  onTestFinished(() => server.stop().then(() => storage.dispose()));
  const { workflow } = await import(pathToFileURL(path.join(cwd, "workflow.mjs")).href);
  const { nodes, edges } = communities(90);
  expect(await workflow(server.client.url, nodes.join("\n"), edges.join("\n"))).toEqual({
    nodes: 90,
    status: "succeeded",
    labels: ["x", "y", "z"],
    refusal: "invalid-field",
  });
});

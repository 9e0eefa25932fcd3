// PyTorch reads an exported model and reproduces its predictions, and what it saves can be imported.
import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import type { Prediction } from "../../src/spec/prediction.js";
import { Client, communities, form } from "../api/client.js";
import { freshStorage } from "../db/databases.js";

const SCRIPT = fileURLToPath(new URL("safetensors_sage.py", import.meta.url));

it("gives PyTorch the server's probabilities, and takes back the file that it writes", async () => {
  const storage = await freshStorage("embedded");
  const server = await startServer(readSettings({ port: "0", "data-dir": storage.dataDir, "log-level": "silent" }, {}));
  onTestFinished(() => server.close().then(storage.dispose));
  const [client, graph] = [new Client(server.url), communities(90)];
  await client.ok("POST", "/v1/datasets", { body: form({ name: "net", ...graph }) });
  const model = { kind: "sage", layers: 3, hidden: 16, direction: "in" };
  await client.run({
    dataset: "net",
    seed: 0,
    model,
    features: { scaling: "standard" },
    stop: { epochs: 10 },
    baselines: false,
  });

  const files = ["model", "nodes", "edges", "copy"].map((name) => path.join(storage.dataDir, name));
  fs.writeFileSync(files[0], (await client.request("GET", "/v1/models/net/weights")).bytes);
  fs.writeFileSync(files[1], graph.nodes.join("\n"));
  fs.writeFileSync(files[2], graph.edges.join("\n"));
  const { stdout } = await promisify(execFile)(process.env.CLIENTS_PYTHON ?? "python3", [SCRIPT, ...files]);
  const theirs: Record<string, Record<string, number>> = JSON.parse(stdout);

  const predict = async (name: string) => {
    const json = { nodes: Object.keys(theirs) };
    return (await client.ok<{ predictions: Prediction[] }>("POST", `/v1/models/${name}/predict`, { json })).predictions;
  };
  const ours = await predict("net");
  expect(ours).toHaveLength(90);
  for (const { id = "", probabilities } of ours)
    for (const name of "xyz") expect(probabilities?.[name]).toBeCloseTo(theirs[id][name], 5);

  const body = form({ name: "copy", dataset: "net" });
  body.append("file", new Blob([new Uint8Array(fs.readFileSync(files[3]))]), "copy.safetensors");
  await client.ok("POST", "/v1/models", { body });
  expect(await predict("copy")).toEqual(ours);
});

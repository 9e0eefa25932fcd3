import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { afterAll, expect, it } from "vitest";
import { readArguments } from "../../src/cli/arguments.js";
import { readQuestion } from "../../src/cli/commands/predict.js";
import { COMMANDS } from "../../src/cli/commands.js";
import { localUrl, readRemote } from "../../src/cli/connection.js";
import { UsageError } from "../../src/cli/settings.js";
import { findDataset } from "../../src/cli/training-data.js";
import { assignParts } from "../../src/cli/training-files.js";
import { planTraining } from "../../src/cli/training-plan.js";
import { Client } from "../../src/client/index.js";
import { startMirror } from "../datasets/catalog/mirror.js";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-cli-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

function file(name: string, content: string | Buffer = "a,b\n") {
  fs.writeFileSync(path.join(folder, name), content);
  return path.join(folder, name);
}

async function parsed(...args: string[]) {
  return (await readArguments(args)) ?? expect.unreachable("It printed the help");
}

async function plan(...args: string[]) {
  const { operands, flags } = await parsed("train", ...args);
  return planTraining(operands, flags);
}

async function question(...args: string[]) {
  const { operands, flags } = await parsed("predict", "model", ...args);
  return readQuestion(operands.slice(1), flags);
}

it("takes flags before and after the command, with or without an equals sign", async () => {
  const args = ["--url", "jobs", "--json", "--port=1", "models", "--port", "2", "--limit=3", "--", "--help"];
  expect(await parsed(...args)).toEqual({
    command: COMMANDS.get("models"),
    operands: ["--help"],
    flags: { url: "jobs", json: true, port: "2", limit: "3" },
  });
});

it("reads a coverage, and a threshold as a probability or a goal", async () => {
  const { request } = await question("n1", "--coverage", "0.9", "--threshold", "recall=0.8");
  expect(request).toEqual({ nodes: ["n1"], coverage: 0.9, threshold: { recall: 0.8 } });
  expect((await question("n1", "--threshold=0.3")).request.threshold).toBe(0.3);
  await expect(question("n1", "--threshold", "high")).rejects.toThrow('must be a number, not "high"');
});

it("takes a value that looks like a flag after an equals sign", async () => {
  expect((await parsed("train", "cora", "--name=--json", "--seed", "-1")).flags).toEqual({
    name: "--json",
    seed: "-1",
  });
});

it.each([
  ["by name", file("nodes.parquet"), file("edges.parquet")],
  ["by header", file("people.csv", "id,age\n"), file("calls.csv", '"Source";"Target"\n')],
  ["by a gzipped header", file("accounts.csv"), file("payments.csv.gz", gzipSync("payer,payee\n"))],
])("tells nodes from edges %s, in either order", async (_, nodes, edges) => {
  for (const operands of [
    [nodes, edges],
    [edges, nodes],
  ]) {
    expect(Object.entries(await assignParts(operands))).toEqual(Object.entries({ nodes, edges }));
  }
});

it("finds the parts of edges alone, molecules, archives and typed tables", async () => {
  const [a, b, molecules, archive] = ["a.csv", "b.csv", "m.SDF.gz", "g.tar.gz"].map((name) => file(name));
  expect(await assignParts([a])).toEqual({ edges: a });
  expect(await assignParts([a, b])).toEqual({ nodes: a, edges: b });
  expect(await assignParts([`edges=${a}`, b])).toEqual({ nodes: b, edges: a });
  expect(await assignParts([a, molecules])).toEqual({ molecules, properties: a });
  expect(await assignParts([archive])).toEqual({ archive });
  expect(await assignParts([`edges.u.r.u=${b}`, `nodes.u=${a}`])).toEqual({ "nodes.u": a, "edges.u.r.u": b });
});

it("takes tables of SMILES for molecules, unless edges or structures come with them", async () => {
  const assay = file("assay.csv", "id,smiles,y\na,CCO,1\n");
  const unheaded = file("more.tsv", "id\tcompound\ty\nb\tCCN\t1\n");
  const pairs = file("pairs.csv", "src,dst,smiles\na,a,CCO\n");
  const structures = file("structures.sdf");
  expect(await assignParts([assay])).toEqual({ molecules: assay });
  expect(await assignParts([assay, unheaded])).toEqual({ molecules: [assay, unheaded] });
  expect(await assignParts([assay, pairs])).toEqual({ nodes: assay, edges: pairs });
  expect(await assignParts([assay, structures])).toEqual({ molecules: structures, properties: assay });
});

it("tells a table of labels from those of nodes and edges", async () => {
  const nodes = file("accounts.csv", "id,age\n");
  const edges = file("payments.csv", "src,dst,time,label\n");
  const labels = file("reviews.csv", "id,date,bad\n");
  expect(await assignParts([labels, edges, nodes])).toEqual({ nodes, edges, labels });
  const timed = file("labels.csv", "id,time,label\n");
  expect(await assignParts([timed, edges])).toEqual({ edges, labels: timed });
  const untimed = file("node_labels.csv", "id,label\n");
  expect(await assignParts([untimed, edges])).toEqual({ nodes: untimed, edges });
  expect((await plan(edges, nodes, labels, "--label-time", "date", "--edge-time", "time")).data).toMatchObject({
    options: { labels: { time: "date" }, edges: { time: "time" } },
  });
});

it("lays flags over --spec and --options, field by field", async () => {
  const edges = file("edges.csv");
  const spec = file("spec.json", '{"dataset": "other", "model": {"kind": "gcn", "hidden": 8}, "seed": 1}');
  const flags = ["--model", "gat", "--seed", "0", "--target", "a,b", "--no-baselines", "--name", "g", "--undirected"];
  expect(await plan(edges, "--spec", spec, ...flags, "--src", "x", "--options", '{"edges": {"dst": "y"}}')).toEqual({
    data: { parts: { edges }, name: "g", options: { undirected: true, edges: { src: "x", dst: "y" } } },
    job: { name: "g", model: { kind: "gat", hidden: 8 }, seed: 0, task: { target: ["a", "b"] }, baselines: false },
  });
  expect(await plan("cora@2")).toEqual({ data: "cora@2", job: {} });
});

it.each([
  [["absent.csv"], "There is no file absent.csv"],
  [["nodes.user=absent"], "There is no file absent"],
  [[fs.mkdtempSync(path.join(folder, "empty-"))], "has no tables"],
  [[`edges=${folder}`], "is a folder"],
  [[file("1.csv"), file("2.csv"), file("3.csv")], "Say what each file is"],
  [[file("1.zip"), file("2.zip")], 'are the part "archive"'],
  [["cora", "--base", "old"], "--base is for files"],
  [["cora", "--epochs", "ten"], '--epochs must be a number, not "ten"'],
  [["cora", "--epoch", "10"], "Did you mean --epochs?"],
  [["cora", "--prot", "1"], "Did you mean --port?"],
  [["cora", "-x"], 'Put "--" before operands'],
  [["cora", "--epochs"], "--epochs <N>' argument missing"],
  [["cora", "--name", "--json"], "--name needs a value before --json"],
  [["cora", "--name", "--help"], "--name needs a value before --help"],
  [["--name", "--port", "1", "cora"], "--name needs a value before --port"],
  [[""], "An operand is empty"],
  [["cora", "--target", "a", "--target", "b"], "--target is given twice"],
  [["cora", "--model", "sag"], "sage"],
  [["cora", "--spec", "{"], "--spec must be a JSON object"],
  [["cora", "--spec", '{"stop": 3}', "--epochs", "1"], '"stop" must be an object'],
])("refuses train %j as a mistake of usage", async (args, words) => {
  const error = await (async () => plan(...args))().catch((error) => error);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain(words);
});

it("reads what to predict", async () => {
  const add = { nodes: [{ id: "new" }, { id: "shop", type: "other" }] };
  const sdf = file("new.sdf");
  expect((await question("u", "--candidates", "a,7", "--exclude", '["b,c"]', "--where", "stock>0")).request).toEqual({
    nodes: ["u"],
    candidates: ["a", "7"],
    exclude: ["b,c"],
    where: { stock: { above: 0 } },
  });
  expect((await question("--top-k", "3", "--", "-1", "007")).request).toEqual({ nodes: ["-1", "007"], topK: 3 });
  expect((await question("--pairs", "a,b", "c", "d", "e")).request).toEqual({
    pairs: [
      ["a,b", "c"],
      ["d", "e"],
    ],
  });
  expect((await question("--add", JSON.stringify(add))).request).toEqual({ nodes: ["new"], add });
  expect(await question(sdf, "--embeddings")).toEqual({ file: sdf, request: { embeddings: true } });
  await expect(question("--pairs", "a")).rejects.toThrow("in twos");
  await expect(question(sdf, "--top-k", "3")).rejects.toThrow("cannot go with --top-k");
  await expect(question()).rejects.toThrow("Name what to score");
});

it("finds the server's address", () => {
  const env = { NODEWISE_URL: "http://b", NODEWISE_KEY: "k" };
  expect(readRemote({ url: "https://a/x" }, env)).toEqual({ url: "https://a/x", key: "k" });
  expect(() => readRemote({}, { NODEWISE_URL: "host:1" })).toThrow("NODEWISE_URL must be like");
  const urls = ["0.0.0.0", "::", "localhost"].map((host) => localUrl({ host, port: 1 }));
  expect(urls).toEqual(["http://127.0.0.1:1", "http://[::1]:1", "http://localhost:1"]);
});

it("gives a flag the same type in every command", () => {
  const types = new Map();
  for (const [flag, { value }] of [...COMMANDS.values()].flatMap(({ flags = {} }) => Object.entries(flags))) {
    const type = typeof value;
    expect(types.get(flag) ?? type, flag).toBe(type);
    types.set(flag, type);
  }
});

it("sets an upload's encoding and its column of relations", async () => {
  const { data } = await plan(file("edges.csv"), "--encoding", "windows-1252", "--relation", "verb");
  expect(data).toMatchObject({ options: { encoding: "windows-1252", edges: { relation: "verb" } } });
});

it("imports a catalogue entry anew with its options, and refuses them for any other name", async () => {
  const posted: unknown[] = [];
  const url = await startMirror(async (request, reply) => {
    if (request.method === "POST") posted.push(JSON.parse(await text(request)));
    reply.setHeader("content-type", "application/json");
    reply.end(JSON.stringify({ status: "ready", items: [{ name: "cora" }] }));
  });
  const session = { client: new Client({ url }) };
  const { entryOptions } = await plan("cora", "--undirected");
  await findDataset(session, "cora");
  await findDataset(session, "cora", entryOptions);
  await expect(findDataset(session, "mine", entryOptions)).rejects.toBeInstanceOf(UsageError);
  expect(posted).toEqual([{ source: "cora", options: { undirected: true } }]);
});

// Importance finds planted causes, and changes nothing else.
import { expect, it } from "vitest";
import { below, uniform } from "../../../src/engine/random.js";
import { readTensorFile } from "../../../src/engine/storage/safetensors.js";
import type { JobResult } from "../../../src/spec/job-result.js";
import { imported } from "../../datasets/uploads.js";
import { ONE_OF_EACH, onEveryBackend } from "../../engine/backends.js";
import { trained } from "./in-process.js";

const rows = (header: string, count: number, line: (i: number) => unknown[]): string =>
  [header, ...Array.from({ length: count }, (_, i) => line(i).join())].join("\n");

const LEARNS = { importance: true, stop: { epochs: 40 }, optimizer: { learningRate: 0.02 } };

/** An account's class is the tier of its one payer, or else the kind of that payment. */
function accounts(cause: "tier" | "kind") {
  const word = (column: string, v: number): string => ((column === cause ? v % 2 : below(7, v, 2)) ? "high" : "low");
  return imported({
    "nodes.account": rows("id,label,age", 400, (v) => [`a${v}`, `c${v % 2}`, uniform(1, v)]),
    "nodes.payer": rows("id,size,tier", 400, (v) => [`p${v}`, uniform(2, v), word("tier", v)]),
    "edges.payer.pays.account": rows("src,dst,kind", 400, (v) => [`p${v}`, `a${v}`, word("kind", v)]),
    "edges.account.knows.account": rows("src,dst", 400, (v) => [`a${below(3, v, 400)}`, `a${v}`]),
  });
}

const ACCOUNTS = { ...LEARNS, task: { nodeType: "account", metric: "acc" } };

function expectFirst({ importance = [] }: JobResult, column: object): void {
  const names = importance.slice(0, 2).map(({ drop: _, ...name }) => name);
  expect(names).toEqual(expect.arrayContaining([column, { relation: "pays" }]));
  // Without the cause, half the answers are right.
  expect(importance[1].drop).toBeGreaterThan(0.3);
  expect(importance[2].drop).toBeLessThan(0.1);
}

onEveryBackend(({ name: backend }) => {
  it("finds a column of edges, and its relation", async () => {
    const request = { ...ACCOUNTS, stop: { epochs: 15 }, runtime: { backend } };
    expectFirst((await trained(await accounts("kind"), request)).result, { column: "kind", relation: "pays" });
  });
}, ONE_OF_EACH);

it("finds a neighbour's column for an ensemble, and changes no score or weight", async () => {
  const dataset = await accounts("tier");
  const request = { ...ACCOUNTS, ensemble: 2, stop: { epochs: 15 } };
  const { result, modelFile } = await trained(dataset, request);
  expectFirst(result, { column: "tier", nodeType: "payer" });
  const plain = await trained(dataset, { ...request, importance: undefined });
  expect([plain.result.importance, plain.result.metrics]).toEqual([undefined, result.metrics]);
  expect(readTensorFile(plain.modelFile).tensors).toEqual(readTensorFile(modelFile).tensors);
});

it("screens more columns than it can measure", async () => {
  const words = Array.from({ length: 300 }, (_, c) => c);
  const nodes = rows(`id,label,${words.map((c) => `w${c}`)}`, 600, (v) => [
    `n${v}`,
    `c${v % 2}`,
    ...words.map((c) => (c === 271 ? v % 2 : Number(uniform(c, v) < 0.02))),
  ]);
  const { importance = [] } = (await trained(await imported({ nodes, edges: "src,dst" }), LEARNS)).result;
  expect(importance[0].column).toBe("w271");
  expect(importance.length).toBeLessThan(150);
});

it("finds the column that links follow", async () => {
  const dataset = await imported({
    "nodes.user": rows("id,noise,region", 300, (v) => [`u${v}`, uniform(1, v), `r${v % 6}`]),
    "nodes.shop": rows("id,area", 60, (v) => [`s${v}`, `r${v % 6}`]),
    "edges.user.visits.shop": rows("src,dst", 300, (v) => [`u${v}`, `s${6 * below(2, v, 10) + (v % 6)}`]),
  });
  const { result } = await trained(dataset, { ...LEARNS, task: { kind: "link-prediction" } });
  const dropOf = (name: string) => result.importance?.find(({ column }) => column === name)?.drop ?? Number.NaN;
  expect(dropOf("region")).toBeGreaterThan(dropOf("noise") + 0.2);
});

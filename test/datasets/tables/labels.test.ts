import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { heritageOf, holdBase } from "../../../src/datasets/base/base.js";
import { verifyDataset } from "../../../src/datasets/store/checksums.js";
import { nodeTimesIn, openDataset } from "../../../src/datasets/store/open.js";
import { continues } from "../../../src/datasets/store/succession.js";
import { readTimes } from "../../../src/engine/graph/columns/times.js";
import type { LabelTable } from "../../../src/engine/graph/data.js";
import { type ArrayFile, viewArray } from "../../../src/engine/storage/arrays.js";
import {
  cellsOf,
  type Imported,
  idsOf,
  imported,
  importSource,
  lines,
  newFolder,
  type Parts,
  refused,
  sourceOf,
  splitOf,
} from "../uploads.js";

const nodes = lines("id,age / a,1 / b,2 / c,3");
const edges = lines("src,dst,time / a,b,2024-01-10 / b,c,2024-02-10");
const labels = lines(
  "id,date,churn,split / c,2024-02-01,no,train / a,2024-02-01,yes,valid / c,2024-03-01,,test / b,,no,",
);
const seconds = (date: string): number => Date.parse(date) / 1000;

/** "id time label" for each example. */
function examplesOf({ nodes: { labels: table }, ids }: Imported): string[] {
  const stored = table as LabelTable;
  const times = readTimes(stored, stored.time) ?? [];
  const cells = cellsOf(stored.categories[0]);
  return [...viewArray(stored.nodes, Int32Array)].map((node, row) => `${ids.idOf(node)} ${times[row]} ${cells[row]}`);
}

async function appended(first: Parts, parts: Parts): Promise<Imported> {
  const { folder, report } = await imported(first);
  const held = path.join(newFolder(), "base");
  await holdBase(folder, report, held);
  const base = { id: "ds_1", name: "base", version: 1, path: held, ...heritageOf(sourceOf(first), report) };
  return importSource({ ...sourceOf(parts), base });
}

test("rows with times are examples, in the file's order", async () => {
  const dataset = await imported({ nodes, edges, labels });
  const february = seconds("2024-02-01");
  expect(examplesOf(dataset)).toEqual([
    `c ${february} no`,
    `a ${february} yes`,
    `c ${seconds("2024-03-01")} null`,
    "b NaN no",
  ]);
  expect([...viewArray(dataset.nodes.labels?.split as ArrayFile, Uint8Array)]).toEqual([1, 2, 3, 0]);
  expect(dataset.report.nodeTypes[0]).toMatchObject({
    columns: [{ name: "age" }],
    labels: {
      count: 4,
      label: "churn",
      time: "date",
      split: { train: 1, val: 1, test: 1 },
      columns: [{ name: "date", missing: 1, linked: 2 }, { name: "churn" }],
    },
  });
  expect(dataset.warnings).toEqual([]);

  fs.writeFileSync((dataset.nodes.labels as LabelTable & { nodes: ArrayFile }).nodes.file, Buffer.alloc(16));
  await expect(verifyDataset(dataset.folder)).rejects.toThrow("checksum");
});

test("times that are numbers keep every digit", async () => {
  const times = [1289241911.72836, 1289241911.72837, 1453684323.75728];
  const table = (header: string, rest: (i: number) => string): string =>
    [header, ...times.map((time, i) => `${rest(i)},${time}`)].join("\n");
  const dataset = await imported({
    nodes: table("id,time", String),
    edges: table("src,dst,time", (i) => `0,${i}`),
    labels: table("id,label,time", (i) => `${i},${i % 2}`),
  });
  for (const stored of [dataset.nodes, dataset.relation, dataset.nodes.labels as LabelTable]) {
    expect([...(readTimes(stored, stored.time ?? "") ?? [])]).toEqual(times);
  }
});

test("a node's time is guessed from a plain header only, and found in a manifest that does not mark it", async () => {
  const timeOf = async (header: string, cell = "2024-01-01", time?: string): Promise<(string | undefined)[]> => {
    const dataset = await imported(
      { nodes: lines(`id,${header} / a,${cell} / b, / c,`), edges },
      { nodes: time ? { time } : {} },
    );
    const file = path.join(dataset.folder, "manifest.json");
    const manifest = JSON.parse(fs.readFileSync(file, "utf8"));
    manifest.nodeTypes[0].time = undefined;
    fs.writeFileSync(file, JSON.stringify(manifest));
    return [
      dataset.nodes.time,
      openDataset(dataset.folder, time ? nodeTimesIn(dataset.report) : {}).graph.nodeTypes[0].time,
    ];
  };
  expect(await timeOf("Timestamp")).toEqual(["Timestamp", "Timestamp"]);
  expect(await timeOf("date", "17")).toEqual(["date", "date"]);
  expect(await timeOf("opened", "2024-01-01", "opened")).toEqual(["opened", "opened"]);
  expect(await timeOf("birth_date")).toEqual([undefined, undefined]);
  expect(await timeOf("opened")).toEqual([undefined, undefined]);
});

test("an id that is no node follows unknownNodes, and becomes one where no table lists the nodes", async () => {
  const stray = lines("id,time,label / a,1,x / z,2,y");
  expect((await refused({ nodes, edges, labels: stray })).message).toContain(
    'labels.csv line 3: "z" is not in nodes.csv',
  );
  expect(examplesOf(await imported({ nodes, edges, labels: stray }, { unknownNodes: "drop" }))).toEqual(["a 1 x"]);
  expect(idsOf(await imported({ nodes, edges, labels: stray }, { unknownNodes: "create" }))).toEqual([..."abcz"]);
  expect(examplesOf(await imported({ edges, labels: stray }))).toEqual(["a 1 x", "z 2 y"]);
  expect((await refused({ edges, labels: lines("id,time,label / A,1,x") })).code).toBe("unknown-nodes");
  expect((await refused({ edges, labels: `${stray}b ,3,x` })).message).toMatch(/^labels.csv: .* only in spaces/);
});

test("a typed table may call its ids as the nodes do, and takes its part's options", async () => {
  const parts = {
    "nodes.user": lines("user_id,age / 1,5 / 2,6"),
    "edges.user.buys.item": lines("src,dst / 1,x / 2,x"),
  };
  const table = lines("seen,spend,user_id,note / 7,1.5,2.0,p / 8,2.5,1.0,q");
  const options = { "labels.user": { time: "seen", label: "spend", ignore: ["note"] } };
  expect(examplesOf(await imported({ ...parts, "labels.user": table }, options))).toEqual(["2 7 1.5", "1 8 2.5"]);
  expect((await refused({ ...parts, labels: table })).message).toContain('"labels.user", "labels.item"');
});

test("rows without times join the nodes' columns", async () => {
  const dataset = await imported({ nodes, edges, labels: lines("id,label,split / c,x,test / a,y,train / c,x,test") });
  expect(dataset.nodes.labels).toBeUndefined();
  expect(cellsOf(dataset.nodes.categories[0])).toEqual(["y", null, "x"]);
  expect(splitOf(dataset)).toEqual([1, 0, 3]);
  expect(dataset.report.nodeTypes[0]).toMatchObject({ label: "label", columns: [{ name: "age" }, { missing: 1 }] });

  const twice = await refused({ nodes, edges, labels: lines("id,label / c,x / a,y / c,y") });
  expect(twice.message).toMatch(/line 4: "c" has other cells on line 2.*options\.labels\.time/);
  expect((await refused({ nodes, edges, labels: lines("id,age / a,1") })).message).toContain('a column "age" too');
});

test("a base keeps its labels, and takes more", async () => {
  const first = { nodes, edges, labels };
  const before = examplesOf(await imported(first));
  const grown = await appended(first, { edges: lines("src,dst,time / c,a,2024-01-01") });
  expect(examplesOf(grown)).toEqual(before);
  expect(grown.report.nodeTypes[0].labels).toMatchObject({ split: { val: 1 }, columns: [{ linked: 3 }, {}] });
  const more = await appended(first, { labels: lines("id;date;churn / b;30.04.2024;yes") });
  expect(examplesOf(more)).toEqual([...before, `b ${seconds("2024-04-30")} yes`]);
  expect(more.report.files).toMatchObject([{ file: "labels.csv", read: 1, kept: 1 }]);
  expect(examplesOf(await appended({ nodes, edges }, { labels }))).toEqual(before);
  await expect(appended(first, { labels: lines("id,churn / a,no") })).rejects.toThrow('times in "date"');
});

test("labels without times replace a base's cells, and leave its edges free to name new nodes", async () => {
  const first = { edges, labels: lines("id,label / a,x / b,y") };
  const more = await appended(first, { edges: lines("src,dst / c,d"), labels: lines("id,label / b,x / d,y") });
  expect(idsOf(more)).toEqual([..."abcd"]);
  expect(cellsOf(more.nodes.categories[0])).toEqual(["x", "x", null, "y"]);
  expect(more.report.nodeTypes[0].label).toBe("label");
});

test("an upload continues another only if it holds most of its labels", async () => {
  const opened = async (parts: Parts): Promise<ReturnType<typeof openDataset>> =>
    openDataset((await imported({ nodes, edges, ...parts })).folder);
  const earlier = await opened({ labels });
  expect(continues(await opened({ labels: `${labels}a,2024-05-01,no,\n` }), earlier)).toBe(true);
  expect(continues(await opened({ labels: labels.replaceAll("2024", "2025") }), earlier)).toBe(false);
  expect(continues(await opened({}), earlier)).toBe(false);
});

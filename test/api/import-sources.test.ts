// Datasets that are not uploaded: local files, and downloads from a mirror.
import fs from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startServer } from "../../src/api/server.js";
import { readSettings } from "../../src/cli/settings.js";
import { locateLocal } from "../../src/datasets/archives/folder.js";
import { ENTRIES } from "../../src/jobs/processes/child.js";
import type { Dataset } from "../../src/spec/dataset-reply.js";
import { startMirror } from "../datasets/catalog/mirror.js";
import { zip } from "../datasets/packing.js";
import { importSource, lines, newFolder } from "../datasets/uploads.js";
import { freshStorage } from "../db/databases.js";
import { FAKE_ENTRIES } from "../jobs/fakes/entries.js";

const EDGES = lines("src,dst / a,b");
const home = newFolder();
const root = path.join(home, "imports");
for (const file of ["imports/set/edges.csv", "imports-2/edges.csv"]) {
  fs.mkdirSync(path.dirname(path.join(home, file)), { recursive: true });
  fs.writeFileSync(path.join(home, file), EDGES);
}
fs.mkdirSync(path.join(root, "leaky"));
fs.symlinkSync("../../imports-2/edges.csv", path.join(root, "leaky/edges.csv"));
fs.symlinkSync("../imports-2", path.join(root, "out"));
fs.symlinkSync("set/edges.csv", path.join(root, "latest.csv"));

test("paths and links stay in the import directory, which is off by default", async () => {
  for (const name of [
    "../imports-2/edges.csv",
    path.join(root, "latest.csv"),
    "out/edges.csv",
    "leaky/edges.csv",
    "none",
    "a\0",
  ]) {
    await expect(locateLocal(root, "edges", name)).rejects.toThrow("is not in the import directory");
  }
  await expect(locateLocal(root, "edges", "set")).rejects.toThrow('only "archive" may be a folder');
  await expect(locateLocal(readSettings({}, {}).importDir, "edges", "latest.csv")).rejects.toThrow("is off");
  const files = [{ part: "archive" as const, name: "leaky", path: path.join(root, "leaky") }];
  await expect(importSource({ files, options: {} })).rejects.toThrow("a link to one within the folder");
  expect(() => readSettings({ "import-dir": path.join(root, "latest.csv") }, {})).toThrow("must be a folder");
});

test("a server imports local files in place, and shows a download's progress", async () => {
  const archive = zip({ "edges.csv": EDGES });
  let finish = (): void => {};
  const mirror = await startMirror((_, reply) => {
    reply.writeHead(200, { "content-length": archive.length }).write(archive.subarray(0, 9));
    finish = () => reply.end(archive.subarray(9));
  });
  const storage = await freshStorage("embedded");
  const flags = { port: "0", "data-dir": storage.dataDir, "log-level": "silent", "import-dir": root, mirror };
  const server = await startServer(readSettings(flags, {}), { ...FAKE_ENTRIES, import: ENTRIES.import });
  onTestFinished(() => server.close().then(() => storage.dispose()));
  const call = async (tail: string, body?: object): Promise<Dataset> => {
    const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return (await fetch(`${server.url}/v1/datasets${tail}`, body && post)).json() as Promise<Dataset>;
  };

  expect(await call("", { files: { archive: "set" }, options: { undirected: true } })).toMatchObject({
    name: "set",
    counts: { edges: 2 },
  });
  expect(await call("", { name: "x", files: { "edges.a.b.a": "latest.csv" } })).toMatchObject({ counts: { edges: 1 } });
  expect(await call("", { files: { edges: "out/edges.csv" } })).toMatchObject({ status: 422 });
  expect(fs.readFileSync(path.join(root, "set/edges.csv"), "utf8")).toBe(EDGES);

  await call("?wait=0", { source: "cora" });
  const progress = { file: "cora_v2.zip", bytes: 9, totalBytes: archive.length };
  await vi.waitFor(async () => expect((await call("/cora")).progress).toEqual(progress), 20_000);
  finish();
  const ready = await call("/cora?wait=30");
  expect([ready.counts, ready.progress]).toEqual([{ nodes: 2, edges: 2 }, undefined]);
});

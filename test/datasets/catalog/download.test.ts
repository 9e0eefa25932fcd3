import { createHash } from "node:crypto";
import fs from "node:fs";
import type { ServerResponse } from "node:http";
import { expect, test } from "vitest";
import { download } from "../../../src/datasets/catalog/download.js";
import { entryOptions } from "../../../src/datasets/catalog/downloads.js";
import type { DatasetOptions } from "../../../src/spec/dataset-options.js";
import { zip } from "../packing.js";
import { importSource, lines, newFolder } from "../uploads.js";
import { startMirror } from "./mirror.js";

const OFFICIAL = "https://publisher.invalid/data/set.zip";
const TEXT = "0123456789";
const SHA256 = createHash("sha256").update(TEXT).digest("hex");

type Answer = (reply: ServerResponse) => void;
const status =
  (code: number): Answer =>
  (reply) =>
    reply.writeHead(code).end();
const whole: Answer = (reply) => reply.end(TEXT);
const rest =
  (from: number): Answer =>
  (reply) =>
    reply.writeHead(206, { "content-range": `bytes ${from}-9/10` }).end(TEXT.slice(from));

/** A mirror that sends four bytes, hangs up once they are saved, and then gives `answers` in turn. */
async function flakySite(answers: Answer[]) {
  const [asked, progress]: [string[], number[]] = [[], []];
  let hangUp = (): void => {};
  const mirror = await startMirror(({ url, headers }, reply) => {
    if (asked.push([url, headers.range, headers["if-range"]].join(" ").trim()) > 1) return answers.shift()?.(reply);
    reply.writeHead(200, { "content-length": 10, etag: '"v1"' }).write(TEXT.slice(0, 4));
    hangUp = () => reply.destroy();
  });
  const onProgress = ({ bytes }: { bytes: number }): void => {
    if (progress.push(bytes) === 1) hangUp();
  };
  return { asked, progress, site: { folder: newFolder(), mirror, onProgress, backOffMs: [0, 0] } };
}

test.each([
  ["goes on after a busy spell", [status(503), rest(4)]],
  ["starts again if the range is ignored", [whole]],
  ["starts again if the range is refused", [status(416), whole]],
  ["starts again if another range comes", [rest(2), whole]],
])("a broken download %s", async (_, answers) => {
  const { site, asked, progress } = await flakySite(answers);
  expect(fs.readFileSync((await download(site, OFFICIAL, SHA256)).path, "utf8")).toBe(TEXT);
  expect(asked.slice(0, 2)).toEqual(["/set.zip", '/set.zip bytes=4- "v1"']);
  expect([progress[0], progress.at(-1)]).toEqual([4, 10]);
});

test("retries end, a later attempt resumes, and a finished file is not fetched again", async () => {
  const { site, asked } = await flakySite([status(500), status(500), rest(4)]);
  await expect(download(site, OFFICIAL)).rejects.toThrow(
    "set.zip from NODEWISE_MIRROR could not be downloaded (status 500)",
  );
  for (const _ of [1, 2]) expect(fs.readFileSync((await download(site, OFFICIAL)).path, "utf8")).toBe(TEXT);
  expect(asked).toHaveLength(4);
});

test("entries have their own direction and checksum", async () => {
  const mirror = await startMirror((_, reply) => reply.end(zip({ "edges.csv": lines("src,dst / a,b") })));
  const entry = (catalog: string) => importSource({ catalog, site: { folder: newFolder(), mirror } });
  expect([(await entry("ogbn-products")).counts.edges, (await entry("flickr")).counts.edges]).toEqual([2, 1]);
  await expect(entry("reddit")).rejects.toThrow(/has the SHA-256 \w+, and 9a16353c\w+ was expected/);
});

test("options override an entry's own, field by field", async () => {
  const mirror = await startMirror((_, reply) => reply.end(zip({ "edges.csv": lines("src,dst / a,b") })));
  const edges = async (catalog: string, options?: DatasetOptions): Promise<number> =>
    (await importSource({ catalog, options, site: { folder: newFolder(), mirror } })).counts.edges;
  expect(await edges("ogbn-mag", { invalidRows: "skip" })).toBe(2);
  expect(await edges("ogbn-mag", { undirected: false })).toBe(1);
  expect(await edges("flickr", { undirected: true })).toBe(2);
  expect(entryOptions("ogbn-arxiv")).toEqual({ undirected: true });
  expect(entryOptions("qm9", { properties: { ignore: ["A"] } })).toEqual({
    properties: { label: "homo", ignore: ["A"] },
  });
  await expect(edges("qm9", { nodes: { label: "gap" } })).rejects.toThrow("use options.properties");
  await expect(edges("cora", { properties: { label: "gap" } })).rejects.toThrow("is for molecules");
});

test("the demos take options too", async () => {
  const shop = await importSource({ catalog: "demo-shop", options: { "nodes.item": { ignore: ["f0"] } } });
  expect(shop.report.nodeTypes.find(({ name }) => name === "item")?.columns).toHaveLength(15);
  const properties = { types: { longest_bond: "number" } } as const;
  const molecules = await importSource({ catalog: "demo-molecules", options: { properties } });
  expect(molecules.report.nodeTypes[0]).toMatchObject({ label: "longest_bond", columns: [{ type: "number" }] });
  const citations = await importSource({ catalog: "demo-citations", options: { undirected: false } });
  // Each paper cites at most five.
  expect(citations.counts.edges).toBeLessThanOrEqual(5 * 3000);
});

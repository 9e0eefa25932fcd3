import fs from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import type { Dataset } from "../../src/client/index.js";
import { type Manifest, readManifest } from "../../src/datasets/store/manifest.js";
import { restore } from "../../src/jobs/upkeep/backup/restore.js";
import type { StoreSettings } from "../../src/jobs/upkeep/backup/store.js";
import { verify } from "../../src/jobs/upkeep/backup/verify.js";
import type { Job } from "../../src/spec/job-reply.js";
import { Client, form } from "../api/client.js";
import { describeOnEachDatabase, freshStorage } from "../db/databases.js";
import { countFromOne } from "../db/rows.js";
import { contractBreaks } from "./contract-breaks.js";
import { nearly, RELEASES, read, unpack } from "./frozen.js";
import { withServer } from "./stores.js";

/** By release: the changes to its contract that were made on purpose. The changelog gives each one's upgrade step. */
const INTENDED_BREAKS: Record<string, RegExp[]> = {
  "0.1.0": [
    // KServe's SDK shows an error's text only if its type is application/json.
    /^(GET|POST) \/oip\/\S+ [45]XX application\/problem\+json is gone$/,
    // Only in the specs of jobs that ask for a batch or layer norm.
    /model\.norm may now be string$/,
    // Only in the specs of jobs that ask for a precision or a recall.
    /task\.threshold may now be object$/,
  ],
};

function unpacked(release: string, name: string): string {
  const { folder, dispose } = unpack(release, name);
  onTestFinished(dispose);
  return folder;
}

async function expectAsFrozen(release: string, store: StoreSettings): Promise<void> {
  const { adminKey, key, alias, cancelled, models } = JSON.parse(read(release, "expected.json").toString());
  async function use({ url }: Client): Promise<void> {
    const client = new Client(url, { authorization: `Bearer ${key}` });
    expect(await client.ok("GET", `/v1/models/${alias}`)).toMatchObject({ version: 1 });
    for (const { name, dataset, file, request, predictions } of models) {
      const body = form({ name: `imported-${name}`, dataset });
      body.append("file", new Blob([read(release, file)]), file);
      await client.ok("POST", "/v1/models", { body });
      for (const model of [name, `imported-${name}`]) {
        const reply = await client.ok("POST", `/v1/models/${model}/predict`, { json: request });
        expect(reply, model).toMatchObject({ predictions: nearly(predictions) });
      }
    }
    const epochs = cancelled.epoch + 2;
    await client.ok("POST", `/v1/jobs/${cancelled.id}/resume`, { json: { stop: { epochs }, shorten: true } });
    const { events } = await client.stream(cancelled.id);
    expect(await client.ok<Job>("GET", `/v1/jobs/${cancelled.id}`)).toMatchObject({ status: "succeeded", error: null });
    expect(events.flatMap(({ type, epoch }) => (type === "epoch" ? [epoch] : []))).toEqual(countFromOne(epochs));
  }
  await withServer(store, use, adminKey);
  expect((await verify(store)).damage).toEqual([]);
}

describe.each(RELEASES)("Release %s", (release) => {
  it("has a contract that openapi.yaml still keeps", () => {
    const [frozen, current] = [release, "../.."].map((folder) => parse(read(folder, "openapi.yaml").toString()));
    const isIntended = (found: string): boolean => (INTENDED_BREAKS[release] ?? []).some((own) => own.test(found));
    expect(contractBreaks(frozen, current).filter((found) => !isIntended(found))).toEqual([]);
  });

  it("has a data directory and model files that predict the same, and a job that resumes", () =>
    expectAsFrozen(release, { dataDir: unpacked(release, "data") }));

  it("has datasets that take new rows, whose segments are then merged and change no answer", () => {
    const dataDir = unpacked(release, "data");
    const { adminKey, key } = JSON.parse(read(release, "expected.json").toString());
    async function use({ url }: Client): Promise<void> {
      const client = new Client(url, { authorization: `Bearer ${key}` });
      async function add(rows: string[]): Promise<Dataset & { manifest(): Manifest }> {
        const body = form({ base: "papers" });
        body.append("edges", new Blob([["src,dst", ...rows].join("\n")]), "edges.csv");
        const dataset = await client.ok<Dataset>("POST", "/v1/datasets?wait=30", { body });
        return { ...dataset, manifest: () => readManifest(path.join(dataDir, "datasets", dataset.id)) };
      }
      const answers = async (dataset: string): Promise<unknown> =>
        client.ok("POST", "/v1/models/papers/predict", { json: { dataset, nodes: ["n0", "n1", "n2"] } });
      const migrated = await add(["n0,n1"]);
      expect(migrated.manifest()).toMatchObject({ format: 1, generation: 0 });
      const grown = await add(Array.from({ length: 900 }, (_, i) => `n${i % 30},n${Math.floor(i / 30)}`));
      const before = await answers(grown.id);
      expect(before).not.toEqual(await answers(migrated.id));
      await expect
        .poll(() => fs.existsSync(path.join(dataDir, "scratch", `${grown.id}.merge`)), { timeout: 30_000 })
        .toBe(false);
      expect(grown.manifest()).toMatchObject({ format: 1, generation: 1 });
      expect(await answers((await add([])).id)).toEqual(before);
    }
    return withServer({ dataDir }, use, adminKey);
  });

  describeOnEachDatabase("Its backup", (kind) => {
    it("does too, once restored", async () => {
      const storage = await freshStorage(kind);
      onTestFinished(() => storage.dispose());
      await restore(storage, unpacked(release, "backup"));
      await expectAsFrozen(release, storage);
    });
  });
});

// Each folder here was written by scripts/freeze-release.mjs, and never changes.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import zlib from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { restore } from "../../src/jobs/backup/restore.js";
import type { StoreSettings } from "../../src/jobs/backup/store.js";
import { verify } from "../../src/jobs/backup/verify.js";
import type { Job } from "../../src/spec/job-reply.js";
import { Client, form } from "../api/client.js";
import { describeOnEachDatabase, freshStorage } from "../db/databases.js";
import { countFromOne } from "../db/rows.js";
import { contractBreaks } from "./contract-breaks.js";
import { withServer } from "./stores.js";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const RELEASES = fs.readdirSync(HERE).filter((name) => /^\d+\.\d+\.\d+/.test(name));

const read = (...names: string[]): Buffer => fs.readFileSync(path.join(HERE, ...names));

function unpack(release: string, name: string): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-release-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  const params = { [zlib.constants.BROTLI_DECODER_PARAM_LARGE_WINDOW]: 1 };
  const input = zlib.brotliDecompressSync(read(release, `${name}.tar.br`), { params });
  execFileSync("tar", ["-xf", "-", "-C", folder], { input });
  return path.join(folder, name);
}

/** Matches `value`, with its numbers to 5e-5, since instruction sets round differently. */
function nearly(value: unknown): unknown {
  if (typeof value === "number") return expect.closeTo(value, 4);
  if (Array.isArray(value)) return value.map(nearly);
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, nearly(member)]));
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
    await client.ok("POST", `/v1/jobs/${cancelled.id}/resume`, { json: { stop: { epochs } } });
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
    expect(contractBreaks(frozen, current)).toEqual([]);
  });

  it("has a data directory and model files that predict the same, and a job that resumes", () =>
    expectAsFrozen(release, { dataDir: unpack(release, "data") }));

  describeOnEachDatabase("Its backup", (kind) => {
    it("does too, once restored", async () => {
      const storage = await freshStorage(kind);
      onTestFinished(() => storage.dispose());
      await restore(storage, unpack(release, "backup"));
      await expectAsFrozen(release, storage);
    });
  });
});

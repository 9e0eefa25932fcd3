import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { LOCAL_TABLES } from "../../../../src/db/backup/tables.js";
import { LiveCopy } from "../../../../src/db/embedded/live-copy.js";
import { verifyTensorFile } from "../../../../src/engine/storage/safetensors.js";
import { backUp } from "../../../../src/jobs/upkeep/backup/backup.js";
import type { Contents } from "../../../../src/jobs/upkeep/backup/folder.js";
import { restore } from "../../../../src/jobs/upkeep/backup/restore.js";
import { withSnapshots } from "../../../../src/jobs/upkeep/backup/snapshots.js";
import { connectTo } from "../../../../src/jobs/upkeep/backup/store.js";
import type { Job } from "../../../../src/spec/job-reply.js";
import { type Client, communities, form } from "../../../api/client.js";
import { describeOnEachDatabase, freshStorage, type Storage } from "../../../db/databases.js";
import { countFromOne } from "../../../db/rows.js";
import { BIN, CLEAN_ENV } from "../../../e2e/process.js";
import { digestsIn, withServer } from "../../../releases/stores.js";

const EPOCHS = 100;
const RUN = {
  dataset: "g",
  seed: 1,
  model: { hidden: 16 },
  sampler: { kind: "labor", fanouts: [2, 2], batchSize: 64 },
  stop: { epochs: EPOCHS, patience: null },
  checkpoint: { keep: "last" },
  baselines: false,
  runtime: { threads: 1, samplerWorkers: 0 },
};
const UPLOAD = () => ({ body: form({ name: "g", ...communities(300) }), headers: { "idempotency-key": "once" } });

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-backups-"));
const backup = path.join(scratch, "backup");
const storages: Storage[] = [];
let source: Storage;
let weights: string;
let datasetId: string;
let running: Job;
let tableNames: unknown[];

async function fresh(kind: "embedded" | "postgres"): Promise<Storage> {
  storages.push(await freshStorage(kind));
  return storages[storages.length - 1];
}

async function weightsOf(client: Client, id: string): Promise<string> {
  const job = await client.ok<Job>("GET", `/v1/jobs/${id}?wait=100`);
  const { bytes } = await client.request("GET", `/v1/models/${job.result?.model}/weights`);
  expect(job.status).toBe("succeeded");
  return bytes.subarray(8 + Number(bytes.readBigUInt64LE())).toString("base64");
}

/** Gives the rows of `sql`, and then runs `changes`. */
async function query(storage: Storage, sql: string, changes: string): Promise<Record<string, unknown>[]> {
  const { source, close } = await connectTo(storage);
  try {
    const rows = await source.query(sql);
    await source.query(changes);
    return rows;
  } finally {
    await close();
  }
}

/** A copy of the backup that `edit` has changed, with checksums to match. */
function rewritten(edit: (contents: Contents, folder: string) => void): string {
  const folder = fs.mkdtempSync(path.join(scratch, "edited-"));
  fs.cpSync(backup, folder, { recursive: true });
  const contents = JSON.parse(fs.readFileSync(path.join(folder, "backup.json"), "utf8"));
  edit(contents, folder);
  fs.writeFileSync(path.join(folder, "backup.json"), JSON.stringify(contents));
  const sums = Object.entries(digestsIn(folder)).filter(([name]) => name !== "SHA256SUMS");
  fs.writeFileSync(path.join(folder, "SHA256SUMS"), sums.map(([name, sum]) => `${sum}  ${name}\n`).join(""));
  return folder;
}

function flipLastByte(file: string): void {
  const bytes = fs.readFileSync(file);
  bytes[bytes.length - 1] ^= 1;
  fs.writeFileSync(file, bytes);
}

const linesOf = (folder: string, table: string): string[] =>
  fs
    .readFileSync(path.join(folder, "tables", `${table}.jsonl`), "utf8")
    .split("\n")
    .sort();

function rowsOf(folder: string, table: string): Record<string, string>[] {
  const { tables }: Contents = JSON.parse(fs.readFileSync(path.join(folder, "backup.json"), "utf8"));
  const columns = tables.find(({ name }) => name === table)?.columns ?? [];
  const rows = linesOf(folder, table).flatMap((line) => (line ? [JSON.parse(line)] : []));
  return rows.map((cells) => Object.fromEntries(columns.map((name, i) => [name, cells[i]])));
}

beforeAll(async () => {
  source = await fresh("embedded");
  await withServer(source, async (client) => {
    datasetId = (await client.ok<{ id: string }>("POST", "/v1/datasets", UPLOAD())).id;
    weights = await weightsOf(client, (await client.run({ ...RUN, tags: { odd: 'é"\\\n\u0000' } })).id);
    await client.ok("PUT", "/v1/models/g/aliases/prod", { json: { version: 1 } });
    await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) });
    await client.ok("DELETE", "/v1/datasets/g@2");
    running = await client.ok("POST", "/v1/jobs", { json: RUN });
    await client.until(running.id, ({ type }) => type === "epoch");
  });
  // As a server that was killed leaves them: a job and an import under way, and a webhook that has been delivered.
  const tables = await query(
    source,
    "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
    `UPDATE jobs SET status = 'running', lease_until = now() + '1 hour' WHERE status = 'queued';
     INSERT INTO datasets (id, project, name, version, status, source, lease_until)
       SELECT 'ds_00000000000000000001', project, 'pending', 1, 'importing', source, now() + '1 hour' FROM datasets;
     INSERT INTO deliveries (id, outlet, job_id, live_job, notice, notice_seq, due_at)
       SELECT 'sent', 'webhook', id, id, '{}', last_seq, NULL FROM jobs WHERE status = 'succeeded'`,
  );
  tableNames = tables.map((row) => row.tablename);
  fs.mkdirSync(path.join(source.dataDir, "uploads/ds_00000000000000000001/base"), { recursive: true });
  fs.writeFileSync(path.join(source.dataDir, "uploads/ds_00000000000000000001/base/part"), "sent");
  expect(await backUp(source, backup)).toEqual({ datasets: 1, models: 1, checkpoints: 2, damage: [] });
});
afterAll(async () => {
  for (const storage of storages) await storage.dispose();
  fs.rmSync(scratch, { recursive: true });
});

describeOnEachDatabase("A restore", (kind) => {
  it("leaves nothing when it fails, clears what a killed one left, and then brings back everything", async () => {
    const target = await fresh(kind);
    const files = (): string[] => fs.readdirSync(target.dataDir).filter((name) => name !== "database");
    const unloadable = rewritten((_, folder) => fs.appendFileSync(path.join(folder, "tables/models.jsonl"), "[]\n"));
    await expect(restore(target, unloadable)).rejects.toThrow("null value");
    expect(files()).toEqual([]);

    fs.writeFileSync(path.join(target.dataDir, "restoring"), "");
    fs.mkdirSync(path.join(target.dataDir, "datasets/ds_half"), { recursive: true });
    await expect(withServer(target, async () => {})).rejects.toThrow("has not finished");
    const { tables } = await restore(target, backup);
    expect(fs.readdirSync(path.join(target.dataDir, "datasets"))).toEqual([datasetId]);
    await expect(restore(target, backup)).rejects.toThrow("is not empty");

    // As if it had been killed just after its commit.
    const identity = createHash("sha256")
      .update(fs.readFileSync(path.join(backup, "backup.json")))
      .digest("hex");
    fs.writeFileSync(path.join(target.dataDir, "restoring"), `${identity}\n`);
    await restore(target, backup);

    const again = path.join(scratch, `again-${kind}`);
    await backUp(target, again);
    expect(digestsIn(path.join(again, "data"))).toEqual(digestsIn(path.join(backup, "data")));
    for (const { name } of tables.filter(({ name }) => !["jobs", "events", "deliveries", "datasets"].includes(name))) {
      expect(linesOf(again, name), name).toEqual(linesOf(backup, name));
    }
    const webhooks = (folder: string) => linesOf(folder, "deliveries").filter((line) => line.startsWith('["sent"'));
    expect(webhooks(again)).toEqual([webhooks(backup)[0]]);
    expect(fs.readFileSync(path.join(target.dataDir, "uploads/ds_00000000000000000001/base/part"), "utf8")).toBe(
      "sent",
    );
    await withServer(target, async (client) => {
      expect((await client.ok("GET", "/v1/datasets/pending?wait=100")).status).not.toBe("importing");
      expect(await weightsOf(client, running.id)).toBe(weights);
      const { events } = await client.stream(running.id);
      expect(events.map(({ seq }) => seq)).toEqual(countFromOne(events.length));
      expect(events.flatMap(({ type, epoch }) => (type === "epoch" ? [epoch] : []))).toEqual(countFromOne(EPOCHS));
      expect(events.filter(({ message }) => message === "It was restored from a backup.")).toHaveLength(1);
      expect(await client.ok("GET", "/v1/models/g@prod")).toMatchObject({ version: 1 });
      expect(await client.ok("POST", "/v1/datasets", UPLOAD())).toMatchObject({ id: datasetId });
      const next = await client.ok("POST", "/v1/datasets", { body: form({ name: "g", ...communities(30) }) });
      expect(next.version).toBe(3);
    });
  });
});

it("saves every table but those of one installation, and the counters of deleted rows", () => {
  const { tables }: Contents = JSON.parse(fs.readFileSync(path.join(backup, "backup.json"), "utf8"));
  expect([...tables.map(({ name }) => name), ...LOCAL_TABLES].sort()).toEqual(tableNames.sort());
  expect(Number(tables.find(({ name }) => name === "datasets")?.counters.ordinal)).toBeGreaterThanOrEqual(2);
});

it("refuses a destination that exists, and a store that does not", async () => {
  await expect(backUp(source, backup)).rejects.toThrow("exists");
  const dataDir = path.join(scratch, "mistyped");
  await expect(backUp({ dataDir }, path.join(scratch, "none"))).rejects.toThrow("There is no nodewise database");
  expect(fs.existsSync(dataDir)).toBe(false);
});

it.each<[string, (folder: string) => void, string]>([
  ["a changed byte", (folder) => flipLastByte(`${folder}/tables/jobs.jsonl`), "tables/jobs.jsonl does not match"],
  ["a lost file", (folder) => fs.rmSync(`${folder}/data/datasets`, { recursive: true }), "is missing"],
  ["a short list", (folder) => fs.truncateSync(`${folder}/SHA256SUMS`), "lacks lines"],
  ["no description", (folder) => fs.rmSync(`${folder}/backup.json`), "is not a backup"],
])("refuses a backup with %s before it writes anything", async (_, damage, words) => {
  const [folder, dataDir] = [rewritten(() => {}), path.join(scratch, "untouched")];
  damage(folder);
  await expect(restore({ dataDir }, folder)).rejects.toThrow(words);
  expect(fs.existsSync(dataDir)).toBe(false);
});

it("refuses a newer release's backup", async () => {
  const dataDir = path.join(scratch, "untouched");
  for (const edit of [(c: Contents) => c.format++, (c: Contents) => c.migrations.push("Later9000000000000")]) {
    await expect(restore({ dataDir }, rewritten(edit))).rejects.toThrow("newer nodewise");
  }
  expect(fs.existsSync(dataDir)).toBe(false);
});

it("migrates an older backup; then verify and backup name what is damaged", async () => {
  const older = rewritten((contents) => {
    contents.migrations = contents.migrations.filter((name) => !name.startsWith("Checksums"));
    expect(contents.tables.find(({ name }) => name === "model_chunks")?.columns.pop()).toBe("sha256");
  });
  const target = await fresh("embedded");
  await restore(target, older);

  const names = Object.keys(digestsIn(target.dataDir));
  const array = names.find((name) => name.startsWith("datasets") && !name.endsWith(".json")) ?? "";
  const checkpoint = names.find((name) => name.includes(running.id) && name.includes("checkpoint")) ?? "";
  for (const name of [array, checkpoint]) flipLastByte(path.join(target.dataDir, name));
  const migrated = await query(
    target,
    "SELECT bool_and(sha256 = sha256(bytes)) AS whole FROM model_chunks",
    "UPDATE model_chunks SET bytes = set_byte(bytes, 99, get_byte(bytes, 99) # 1)",
  );
  expect(migrated).toEqual([{ whole: true }]);
  const args = [BIN, "verify", "--data-dir", target.dataDir];
  const { status, stdout } = spawnSync(process.execPath, args, { env: CLEAN_ENV, encoding: "utf8" });
  const destination = path.join(scratch, "damaged");
  const { message } = await backUp(target, destination).then(
    () => expect.unreachable(),
    (error) => error,
  );
  for (const words of [path.basename(array), path.basename(checkpoint), "Model g@1"]) {
    expect(stdout).toContain(words);
    expect(message).toContain(words);
  }
  expect(status).toBe(1);
  expect(fs.readdirSync(scratch).filter((name) => name.startsWith("damaged"))).toEqual([]);
  expect((await backUp(target, destination, { allowDamaged: true })).damage).toHaveLength(3);
});

describeOnEachDatabase("A backup of a server at work", (kind) => {
  it("has the rows and the checkpoint of one moment, and costs the job no attempt", async () => {
    const live = await fresh(kind);
    const folder = path.join(scratch, `live-${kind}`);
    const { id } = await withServer(live, async (client) => {
      await client.ok("POST", "/v1/datasets", UPLOAD());
      const json = { ...RUN, stop: { epochs: 100_000, patience: null }, checkpoint: { everySeconds: 0.01 } };
      const job = await client.ok<Job>("POST", "/v1/jobs", { json });
      await client.until(job.id, ({ type, epoch }) => type === "epoch" && Number(epoch) > 30);
      expect(await backUp(live, folder)).toEqual({ datasets: 1, models: 0, checkpoints: 1, damage: [] });
      expect(await client.ok("GET", `/v1/jobs/${job.id}`)).toMatchObject({ status: "running", attempts: 1 });
      return job;
    });
    const [job] = rowsOf(folder, "jobs");
    const seqs = rowsOf(folder, "events").map(({ seq }) => Number(seq));
    expect(job).toMatchObject({ id, status: "running" });
    expect(seqs.sort((a, b) => a - b)).toEqual(countFromOne(Number(job.last_seq)));
    verifyTensorFile(path.join(folder, "data/jobs", id, JSON.parse(job.checkpoint).file));
    expect(fs.readdirSync(scratch).filter((name) => name.includes("partial"))).toEqual([]);
  });
});

it("reads an embedded database as it is now, while that starts, is written to and stops", async () => {
  const storage = await fresh("embedded");
  await (await storage.open()).close();
  await withSnapshots(storage, { prefix: path.join(scratch, "copy-"), ifFull: "" }, async ({ take }) => {
    const read = () => take(({ runner }) => runner.query("SELECT count(*)::int, sum(n)::int FROM numbers"));
    await take(async () => {});
    const database = await storage.open();
    await database.source.query("CREATE TABLE numbers AS SELECT generate_series(1, 1000) AS n");
    await database.source.transaction(async (manager) => {
      await manager.query("DELETE FROM numbers WHERE n > 100");
      // It needs no turn at the one connection, and sees nothing that is uncommitted.
      expect(await read()).toEqual([{ count: 1000, sum: 500_500 }]);
    });

    const copy = path.join(scratch, "overtaken");
    const original = path.join(storage.dataDir, "database/data");
    let tries = 0;
    await new LiveCopy(original, copy).update(async (lastStep) => {
      await lastStep;
      if (++tries === 1) await database.maintain();
    });
    expect(tries).toBe(2);
    expect(digestsIn(copy)).toEqual(digestsIn(original));

    await database.close();
    expect(await read()).toEqual([{ count: 100, sum: 5050 }]);
  });
});

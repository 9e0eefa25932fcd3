import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import type { Database } from "../../src/db/database.js";
import type { TrainSpec } from "../../src/spec/job-spec.js";
import { describeOnEachDatabase, freshStorage, type Storage } from "./databases.js";
import { addDataset, PROJECT } from "./rows.js";

const MIB = 2 ** 20;

describeOnEachDatabase("the registry", (kind) => {
  let [storage, database] = [] as unknown as [Storage, Database];
  beforeAll(async () => {
    storage = await freshStorage(kind);
    database = await storage.open();
  });
  afterAll(async () => {
    await database.close();
    await storage.dispose();
  });

  function add(name: string, { bytes = 10, datasetId = null as string | null, project = PROJECT } = {}) {
    const file = path.join(storage.dataDir, "model");
    fs.writeFileSync(file, randomBytes(bytes));
    const model = { name, datasetId, spec: {} as TrainSpec, classes: [], metrics: {} };
    return database.models.import(project, file, async () => model);
  }
  const chunks = async () => (await database.source.query("SELECT count(*)::integer FROM model_chunks"))[0].count;

  it("always finds a model under an alias that is moving, in its project alone", async () => {
    const ids = [(await add("m")).id, (await add("m")).id];
    await add("m", { project: "other" });
    const alias = { project: PROJECT, name: "m", alias: "prod" };
    await database.models.aliases.point(alias, 1);
    const round = async (i: number) => {
      await database.models.aliases.point(alias, 1 + (i % 2));
      return (await database.models.read(PROJECT, "m@prod")).id;
    };
    for (const id of await Promise.all(Array.from({ length: 20 }, (_, i) => round(i)))) expect(ids).toContain(id);
    await expect(database.models.read("other", "m@prod")).rejects.toMatchObject({ status: 404 });
  });

  it.each([
    ["UPDATE model_chunks SET bytes = set_byte(bytes, 7, 255 - get_byte(bytes, 7))", "does not match its checksum"],
    ["DELETE FROM model_chunks", "is missing"],
  ])("names a model whose stored bytes have changed: %s", async (damage, fault) => {
    const model = await add("damaged", { bytes: MIB + 100 });
    await database.source.query(`${damage} WHERE model_id = $1 AND position = 1`, [model.id]);
    await expect(buffer(database.models.weights(model))).rejects.toMatchObject({
      code: "damaged-data",
      message: expect.stringContaining(`${model.id} is damaged: its chunk 1 in the database ${fault}`),
    });
    await database.models.delete(PROJECT, model.id);
  });

  it("lets exactly one of an alias and a delete win", async () => {
    for (let round = 0; round < 5; round++) {
      const { id, version } = await add("raced");
      const alias = { project: PROJECT, name: "raced", alias: "prod" };
      const both = [database.models.delete(PROJECT, id), database.models.aliases.point(alias, version)];
      const refusals = (await Promise.allSettled(both)).flatMap((one) => ("reason" in one ? one.reason.status : []));
      expect([[404], [409]]).toContainEqual(refusals);
    }
  });

  it("keeps the model that a queued job starts from", async () => {
    const [{ id: from }, { id: dataset }] = [await add("parent"), await addDataset(database, "d")];
    const spec = { type: "train", dataset, from, runtime: { backend: "auto" } } as TrainSpec;
    const { id } = await database.jobs.create(PROJECT, async () => ({ spec, warnings: [] }));
    await expect(database.models.delete(PROJECT, from)).rejects.toMatchObject({ status: 409, errors: [{ value: id }] });
    const cancelled = await database.jobs.cancel(PROJECT, id);
    await database.models.delete(PROJECT, from);
    await expect(database.jobs.requeue(cancelled, { spec, warnings: [] })).rejects.toMatchObject({
      code: "model-not-found",
    });
  });

  it("forgets a dataset as soon as its name means another", async () => {
    const first = await addDataset(database, "grown");
    expect((await database.datasets.get(PROJECT, "grown")).id).toBe(first.id);
    const second = await addDataset(database, "grown");
    expect((await database.datasets.get(PROJECT, "grown")).id).toBe(second.id);
    await database.datasets.delete(PROJECT, second.id);
    expect((await database.datasets.get(PROJECT, "grown")).id).toBe(first.id);
  });

  it("does not acknowledge an import whose first chunk was swept while it stalled", async () => {
    const before = await chunks();
    const spy = vi.spyOn(database.source, "query").mockImplementationOnce(async (sql, values) => {
      spy.mockRestore();
      await database.source.query(sql, values);
      await database.models.chunks.dropAbandoned(0);
    });
    await expect(add("stalled", { bytes: MIB + 1 })).rejects.toMatchObject({ code: "import-stalled" });
    expect(await chunks()).toBe(before);
  });

  it("keeps no chunk of an import that failed or died", async () => {
    const before = await chunks();
    await expect(add("orphan", { datasetId: "ds_gone" })).rejects.toMatchObject({ code: "dataset-not-found" });
    expect(await chunks()).toBe(before);
    await database.source.query(
      "INSERT INTO model_chunks (model_id, position, project, bytes) VALUES ('mdl_x', 0, 'p', '')",
    );
    await database.models.chunks.dropAbandoned(60_000);
    expect(await chunks()).toBe(before + 1);
    await database.models.chunks.dropAbandoned(0);
    expect(await chunks()).toBe(before);
  });

  if (kind === "embedded")
    it("gives a deleted model's disk space back", async () => {
      const folder = path.join(storage.dataDir, "database", "data", "base");
      const onDisk = () =>
        fs
          .readdirSync(folder, { recursive: true })
          .reduce((sum, name) => sum + fs.statSync(path.join(folder, String(name))).size, 0);
      const { id } = await add("large", { bytes: 6 * MIB });
      await add("later", { bytes: MIB });
      const full = onDisk();
      await database.models.delete(PROJECT, id);
      await database.models.chunks.compact();
      expect(full - onDisk()).toBeGreaterThan(5.5 * MIB);
    });
});

import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { check } from "../../src/api/validation.js";
import type { Database } from "../../src/db/database.js";
import { Cursor } from "../../src/spec/list.js";
import { Problem } from "../../src/spec/problem.js";
import { describeOnEachDatabase, freshStorage, type Storage } from "../db/databases.js";
import { addDataset, PROJECT } from "../db/rows.js";
import { RUNS, SEED } from "./chance.js";

const settings = { seed: SEED, numRuns: 3 * RUNS };
const pieces = fc.constantFrom(
  ..."a@0129'%:\\ \0\n-.",
  "\ud800",
  "😀",
  "ds_",
  "mdl_",
  "2147483648",
  ":name",
  "$1",
  "a@",
);
const digits = fc.stringMatching(/^\d{1,20}$/);

describeOnEachDatabase("references and cursors", (kind) => {
  let storage: Storage;
  let database: Database;

  beforeAll(async () => {
    storage = await freshStorage(kind);
    database = await storage.open();
    for (let version = 1; version <= 2; version++) await addDataset(database, "a");
  });
  afterAll(async () => {
    await database.close();
    await storage.dispose();
  });

  test("a reference finds the version that it spells, or is a 404", () => {
    const references = fc.oneof(
      fc.string({ unit: pieces, maxLength: 4 }),
      digits.map((version) => `a@${version}`),
    );
    const property = fc.asyncProperty(references, async (reference) => {
      const version = reference === "a" ? 2 : Number(/^a@0{0,8}([12])$/.exec(reference)?.[1]);
      const dataset = await database.datasets.get(PROJECT, reference).catch((error) => error);
      expect(dataset).toMatchObject(version ? { name: "a", version } : { status: 404 });
      await expect(database.models.get(PROJECT, reference)).rejects.toMatchObject({ status: 404 });
    });
    return fc.assert(property, settings);
  });

  test("a cursor is refused, or gives the rows before it", () => {
    const property = fc.asyncProperty(fc.oneof(digits, fc.string({ unit: pieces, maxLength: 3 })), async (cursor) => {
      if (!/^\d{1,15}$/.test(cursor)) return void expect(() => check(Cursor, cursor)).toThrow(Problem);
      const { items } = await database.datasets.list(PROJECT, { cursor: check(Cursor, cursor) });
      expect(items.map(({ version }) => version)).toEqual([2, 1].filter((ordinal) => ordinal < Number(cursor)));
    });
    return fc.assert(property, settings);
  });
});

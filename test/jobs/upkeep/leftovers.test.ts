import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import fc from "fast-check";
import { afterAll, expect, it } from "vitest";
import { newId } from "../../../src/db/ids.js";
import { DataFolder } from "../../../src/jobs/upkeep/data-folder.js";
import { tidyJob, tidyScratch } from "../../../src/jobs/upkeep/leftovers.js";

const data = new DataFolder(fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-test-")));
afterAll(() => fs.rmSync(data.root, { recursive: true }));

const ATTEMPTS = [1, 2, 3, 4];
const FILES = ["checkpoint-1", "checkpoint-2", "checkpoint-3.partial", "split.csv"];

it("leaves just what the row needs, and all that a later attempt has made since it was read", async () => {
  const attempts = fc.constantFrom(...ATTEMPTS);
  const property = fc.asyncProperty(attempts, attempts, fc.boolean(), async (attempt, saver, held) => {
    const id = newId("job");
    for (const number of ATTEMPTS) {
      for (const folder of [data.output({ id, attempt: number }), data.scratch(id, number)]) {
        fs.mkdirSync(folder, { recursive: true });
        for (const name of FILES) fs.writeFileSync(path.join(folder, name), "");
      }
    }
    const file = `${Math.min(saver, attempt)}/checkpoint-2`;
    const leaseState = { attempt, held, ended: false, checkpoint: { file, info: { epoch: 1, step: 2 } } };
    await tidyJob(data, id, leaseState);
    await tidyScratch(data, id, leaseState);

    const live = ATTEMPTS.filter((number) => number > attempt || (held && number === attempt));
    const wanted = [file, `${attempt}/split.csv`, ...live.flatMap((one) => FILES.map((name) => `${one}/${name}`))];
    const found = fs.readdirSync(data.job(id), { recursive: true }).filter((name) => name.includes("/"));
    expect(new Set(found)).toEqual(new Set(wanted));
    expect(ATTEMPTS.filter((number) => fs.existsSync(data.scratch(id, number)))).toEqual(live);
  });
  await fc.assert(property, { seed: 1, numRuns: 16 });
});

it("touches the folders that this process is using, and no other's", async () => {
  const [arriving, model] = [newId("ds"), newId("mdl")];
  data.arriving.add(arriving);
  const other = new DataFolder(data.root);
  const folders = [data.upload(arriving), data.scratch(model), data.upload(newId("ds")), other.scratch(model)];
  for (const folder of folders) {
    fs.mkdirSync(folder, { recursive: true });
    fs.utimesSync(folder, 0, 0);
  }
  await data.touchInUse();
  expect(folders.map((folder) => fs.statSync(folder).mtimeMs > 0)).toEqual([true, true, false, false]);
});

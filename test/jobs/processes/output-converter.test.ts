import fs from "node:fs";
import path from "node:path";
import { asyncBufferFromFile, parquetReadObjects } from "hyparquet";
import { expect, it } from "vitest";
import { ENTRIES } from "../../../src/jobs/processes/child.js";
import { OutputConverter } from "../../../src/jobs/processes/output-converter.js";
import { SHAPE_FILE } from "../../../src/jobs/runs/output-formats.js";
import { Problem } from "../../../src/spec/problem.js";
import { newFolder } from "../../datasets/uploads.js";

const log = { warn() {} };
const BROKEN_ENTRY = new URL("./absent.mjs", import.meta.url);

function outputFolder(jsonl = '{"id":"a","values":{"y":1.5}}\n{"id":"b","values":{"y":-2}}\n'): string {
  const folder = newFolder();
  fs.writeFileSync(path.join(folder, "output.jsonl"), jsonl);
  fs.writeFileSync(path.join(folder, SHAPE_FILE), JSON.stringify({ rows: 2, headers: ["id", "value_y"] }));
  return folder;
}

it("converts several outputs at once, and a damaged one fails alone", async () => {
  const converter = new OutputConverter(ENTRIES.convert, log);
  const folder = outputFolder();
  const [failure] = await Promise.all([
    converter.ensure(outputFolder("{\n"), "npy").catch((error) => error),
    converter.ensure(folder, "parquet"),
    converter.ensure(folder, "parquet"),
  ]);
  // The API shows a Problem's detail to the client, and only logs any other error.
  expect(failure).toBeInstanceOf(Error);
  expect(failure).not.toBeInstanceOf(Problem);
  expect(await parquetReadObjects({ file: await asyncBufferFromFile(path.join(folder, "output.parquet")) })).toEqual([
    { id: "a", value_y: 1.5 },
    { id: "b", value_y: -2 },
  ]);
  await converter.ensure(folder, "npy");
  const npy = fs.readFileSync(path.join(folder, "output.npy"));
  expect([npy.readFloatLE(128), npy.readFloatLE(132)]).toEqual([1.5, -2]);
});

it("fails when its process dies, and starts none for a file that it has or cannot make", async () => {
  const converter = new OutputConverter(BROKEN_ENTRY, log);
  const folder = outputFolder();
  await expect(converter.ensure(folder, "npy")).rejects.toThrow("exited with code 1");
  fs.writeFileSync(path.join(folder, "output.npy"), "");
  await expect(converter.ensure(folder, "npy")).resolves.toBeUndefined();
  await expect(converter.ensure(newFolder(), "npy")).resolves.toBeUndefined();
});

import fs from "node:fs";
import { expect, it, vi } from "vitest";
import { newId } from "../../../src/db/ids.js";
import { ENTRIES } from "../../../src/jobs/processes/child.js";
import { DataFolder } from "../../../src/jobs/upkeep/data-folder.js";
import { attemptMerge, requestMerge } from "../../../src/jobs/upkeep/merges.js";
import { added, versionOf } from "../../datasets/segments/versions.js";
import { lines, newFolder, sourceOf } from "../../datasets/uploads.js";

const base = await versionOf(sourceOf({ nodes: lines("id,x / a,1 / b,2 / c,3"), edges: lines("src,dst / a,b / b,c") }));
const version = await added(base, { edges: lines("src,dst / c,a") });

/** A file of the dataset goes as the merge begins, and with `isDeleted` its row does. */
async function mergeLosing(lost: string, isDeleted: boolean) {
  const data = new DataFolder(newFolder());
  const id = newId("ds");
  fs.cpSync(version.folder, data.dataset(id), { recursive: true });
  await requestMerge(data, id);
  let hasRow = true;
  const importQueue = {
    leaseState: async () => (hasRow ? { ended: true } : undefined),
    async isBase() {
      hasRow = !isDeleted;
      fs.rmSync(`${data.dataset(id)}/${lost}`, { force: true });
      return false;
    },
  };
  const warn = vi.fn();
  const context = { database: { importQueue }, data, entries: ENTRIES, log: { warn } };
  await attemptMerge(context as never, id, new AbortController().signal);
  expect(fs.readdirSync(data.scratch())).toEqual([]);
  return { warnings: warn.mock.calls.flat(), hasFolder: fs.existsSync(data.dataset(id)) };
}

it.each(["1.segment", "manifest.json"])("reports no damage when a deletion takes %s", async (lost) => {
  expect(await mergeLosing(lost, true)).toEqual({ warnings: [], hasFolder: false });
});

it("reports a dataset that is damaged, and keeps it", async () => {
  const warnings = [expect.stringContaining("1.segment is missing")];
  expect(await mergeLosing("1.segment", false)).toEqual({ warnings, hasFolder: true });
});

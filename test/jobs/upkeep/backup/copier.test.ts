import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { manifestDigest, verifyDataset } from "../../../../src/datasets/store/checksums.js";
import { Copier } from "../../../../src/jobs/upkeep/backup/copier.js";
import { DataFolder } from "../../../../src/jobs/upkeep/data-folder.js";
import { newFolder } from "../../../datasets/uploads.js";
import { digestsIn } from "../../../releases/stores.js";
import { communities } from "../../runs/in-process.js";

const ZEROS = { bytes: 2 ** 28, sha256: "a6d72ac7690f53be6ae46ba88506bd97302a093f7108472bd9efc3cefda06484" };

it("leaves a dataset that is too large to verify at each use just as its sums say", async () => {
  const { folder } = await communities();
  const [manifestFile, zeros] = [path.join(folder, "manifest.json"), path.join(folder, "zeros")];
  const manifest = JSON.parse(fs.readFileSync(manifestFile, "utf8"));
  manifest.checksums.zeros = ZEROS;
  fs.writeFileSync(manifestFile, JSON.stringify({ ...manifest, sha256: manifestDigest(manifest) }));
  fs.writeFileSync(zeros, "");
  fs.truncateSync(zeros, ZEROS.bytes);
  await verifyDataset(folder);

  const [target, name] = [newFolder(), path.basename(folder)];
  const copier = new Copier(new DataFolder(path.dirname(folder)), target);
  await copier.copy([{ kind: "dataset", path: name, owner: "It" }]);
  expect([...copier.outcomes]).toEqual([[name, undefined]]);
  expect(digestsIn(target)).toEqual(Object.fromEntries(copier.sums));
});

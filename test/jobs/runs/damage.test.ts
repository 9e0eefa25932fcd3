import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { verifyDataset } from "../../../src/datasets/store/checksums.js";
import { readTensorFile, verifyTensorFile } from "../../../src/engine/storage/safetensors.js";
import { loadPredictor } from "../../../src/jobs/runs/predict.js";
import { newFolder } from "../../datasets/uploads.js";
import { communities, start, trained } from "./in-process.js";

const dataset = await communities();
const run = await trained(dataset);
const checkpointFile = path.resolve(run.outputFolder, run.checkpoints.at(-1).file);
const damaged = (name) => expect.objectContaining({ code: "damaged-data", message: expect.stringContaining(name) });

async function whileFlipped(file, place, check) {
  const whole = fs.readFileSync(file);
  const flipped = Buffer.from(whole);
  flipped[Math.floor(place / 8) % whole.length] ^= 1 << (place % 8);
  fs.writeFileSync(file, flipped);
  try {
    await check();
  } finally {
    fs.writeFileSync(file, whole);
  }
}

it("names the file of a dataset in which any one bit has changed", async () => {
  const names = fs.readdirSync(dataset.folder).filter((name) => name !== "manifest.json");
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...names), fc.nat(), (name, place) =>
      whileFlipped(path.join(dataset.folder, name), place, () =>
        expect(verifyDataset(dataset.folder)).rejects.toEqual(damaged(name)),
      ),
    ),
    { seed: 2 },
  );
  await verifyDataset(dataset.folder);
});

it("notices a changed count in the manifest", async () => {
  const file = path.join(dataset.folder, "manifest.json");
  const digit = fs.readFileSync(file).indexOf('"count":150') + '"count":15'.length;
  await whileFlipped(file, 8 * digit, () => expect(verifyDataset(dataset.folder)).rejects.toEqual(damaged("manifest")));
});

it("neither trains nor predicts on a damaged dataset", async () => {
  const name = fs.readdirSync(dataset.folder).find((own) => own.endsWith(".f32"));
  const files = { modelFile: run.modelFile, datasetFolder: dataset.folder, scratchFolder: newFolder() };
  await whileFlipped(path.join(dataset.folder, name), 0, async () => {
    await expect(start(run.spec, dataset).outcome).rejects.toEqual(damaged(name));
    await expect(loadPredictor(files)).rejects.toEqual(damaged(name));
  });
});

it("never reads other tensors or state from a checkpoint in which one bit has changed", async () => {
  const { tensors, metadata } = readTensorFile(checkpointFile);
  let refused = 0;
  const check = () => {
    try {
      verifyTensorFile(checkpointFile);
    } catch (error) {
      refused++;
      return expect(error).toEqual(damaged(path.basename(checkpointFile)));
    }
    // The bit was in the name of the checksum.
    expect(readTensorFile(checkpointFile)).toMatchObject({ tensors, metadata });
  };
  await fc.assert(
    fc.asyncProperty(fc.noBias(fc.nat()), (place) => whileFlipped(checkpointFile, place, check)),
    { seed: 3 },
  );
  expect(refused).toBeGreaterThan(95);
  await whileFlipped(checkpointFile, 8 * (fs.statSync(checkpointFile).size - 2), () =>
    expect(start(run.spec, dataset, { checkpointFile }).outcome).rejects.toEqual(damaged("checksum")),
  );
});

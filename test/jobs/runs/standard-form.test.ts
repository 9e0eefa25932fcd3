// Models of bonds read a molecule's standard form.
import { beforeAll, expect, it } from "vitest";
import { inspectModel } from "../../../src/jobs/runs/predict.js";
import { resolveInheritedSpec } from "../../../src/planning/inherited.js";
import { type Imported, imported } from "../../datasets/uploads.js";
import { answers } from "./assays.js";
import { fileBits, specOf, start, trained } from "./in-process.js";

const RINGS = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CCOC1"];
/** A chain's value is its number of carbons, which per-atom offsets explain. */
const table = (ends: string[]): Promise<Imported> => {
  const smiles = RINGS.flatMap((ring) => ends.flatMap((end) => [1, 2, 3, 4].map((n) => end + "C".repeat(n) + ring)));
  const rows = smiles.map((text, i) => `${text},${text.replace(/Cl|[^cC]/g, "").length + Math.sin(i) / 10}`);
  return imported({ molecules: ["smiles,y", ...rows].join("\n") });
};
const REQUEST = { split: { kind: "random" }, sampler: { batchSize: 8 }, stop: { steps: 6 } } as const;

let assay: Imported;
beforeAll(async () => {
  assay = await table(["", "O", "N"]);
});

const valuesOf = async (modelFile: string, smiles: string[]): Promise<(number | undefined)[]> =>
  (await answers(modelFile, assay, { smiles })).map(({ values }) => values?.y);

it.each(["dmpnn", "gin", "gat"])("%s heeds bonds, and neither a spelling nor the other molecules", async (kind) => {
  const { modelFile } = await trained(assay, { ...REQUEST, model: { kind, hidden: 8 } });
  const [phenol] = await valuesOf(modelFile, ["Oc1ccccc1"]);
  const spelt = ["C1=CC=C(O)C=C1", "[H]Oc1c([H])cccc1"];
  // The last two differ only in a bond's features.
  const [methane, first, second, cis, trans] = await valuesOf(modelFile, ["C", ...spelt, "C/C=C\\C", "C/C=C/C"]);
  expect([first, second]).toEqual(spelt.map(() => expect.closeTo(phenol ?? Number.NaN, 5)));
  expect(cis).not.toBe(trans);
  expect(await valuesOf(modelFile, ["C"])).toEqual([expect.closeTo(methane ?? Number.NaN, 5)]);
  const [iodide] = await answers(modelFile, assay, { smiles: ["CCI"] });
  expect(iodide.error?.code).toBe(kind === "dmpnn" ? undefined : "unknown-element");
  await inspectModel(modelFile);
});

it("resumes a D-MPNN exactly, and trains it further on an element that it has not seen", async () => {
  const request = { ...REQUEST, model: { hidden: 8, fingerprint: true } };
  const whole = await trained(assay, request);
  const broken = start(specOf(assay, request), assay, { cancelAfterStep: 2 });
  await expect(broken.outcome).rejects.toThrow("cancelled");
  const resumed = await trained(assay, request, { checkpointFile: broken.checkpoints.at(-1)?.file });
  expect(fileBits(resumed.modelFile)).toBe(fileBits(whole.modelFile));

  const chlorides = await table(["Cl"]);
  const { spec } = resolveInheritedSpec(
    { dataset: "d", from: "m", baselines: false, seed: 1, stop: { steps: 2 } },
    { id: "mdl_1", name: "m", version: 1, spec: whole.spec },
    { id: "ds_2", name: "d", report: chlorides.report },
  );
  const { model } = await start(spec, chlorides, { modelFile: whole.modelFile }).outcome;
  const [before] = await valuesOf(whole.modelFile, ["ClCCc1ccccc1"]);
  const [after] = await valuesOf(model?.file ?? "", ["ClCCc1ccccc1"]);
  expect(after).toBeCloseTo(8, -0.5);
  expect(after).not.toBe(before);
});

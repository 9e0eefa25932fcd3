// Why a model of molecules answers as it does, and whether a molecule is like those that it knows.
import fs from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { explain } from "../../../src/engine/serving/explain.js";
import { openPredictor } from "../../../src/jobs/runs/predict.js";
import type { Explanation } from "../../../src/spec/explanation.js";
import { type Imported, imported, newFolder } from "../../datasets/uploads.js";
import { answers, explanations } from "./assays.js";
import { start, trained } from "./in-process.js";
import { explainedInTime, predictedInSlices } from "./sliced.js";

const RINGS = ["c1ccccc1", "C1CCCCC1", "c1ccncc1", "C1CCOC1", "c1ccc(O)cc1", "C1CCNC1", "c1ccc(C)cc1", "C1CC(F)C1"];
const ENDS = ["Cl", "F", "O", "N", "C"];
const family = (ends: string[], lengths: number[]): string[] =>
  RINGS.flatMap((ring) => ends.flatMap((end) => lengths.map((n) => end + "C".repeat(n) + ring)));
/** Only the chlorides are active. */
const table = (smiles: string[]): Promise<Imported> =>
  imported({
    molecules: ["smiles,y", ...smiles.map((text) => `${text},${text.startsWith("Cl") ? "on" : "off"}`)].join("\n"),
  });

describe("a D-MPNN with a fingerprint and descriptors", () => {
  let assay: Imported;
  let run: Awaited<ReturnType<typeof trained>>;
  beforeAll(async () => {
    assay = await table(family(ENDS, [1, 2, 3]));
    const split = { kind: "random", train: { fraction: 0.8 }, val: { fraction: 0.2 }, test: { fraction: 0 } } as const;
    run = await trained(assay, {
      model: { hidden: 16, layers: 2 },
      task: { metric: "loss" },
      split,
      optimizer: { learningRate: 0.01, averageSteps: 5 },
      sampler: { batchSize: 48 },
      stop: { epochs: 45, patience: 45 },
      importance: true,
    });
  });

  it("puts the planted atom first, by its place in what was given", async () => {
    const smiles = ["c1ccccc1CCCl", "[Na+].[H]C([H])(Cl)Cc1ccccc1", "C(C", "Cl"];
    const [plain, salt, broken, lone] = await explanations(run.modelFile, assay, { smiles });
    const effects = (atoms = plain.atoms ?? []) => atoms.map(({ effect }) => effect);
    expect(plain).toMatchObject({ label: "on", explained: "on" });
    expect(plain.atoms?.[0]).toMatchObject({ index: 8, element: "Cl" });
    expect(effects()[0]).toBeGreaterThan(2);
    expect(salt.atoms?.[0].index).toBe(4);
    expect(effects(salt.atoms)).toEqual(effects());
    expect(plain.features).toContainEqual({ column: "heavyAtoms", value: 9, effect: expect.any(Number) });
    expect([broken.error?.code, lone.atoms?.length]).toEqual(["invalid-molecule", 1]);

    const bonds = [[2, 7, 1], ...[0, 1, 2, 3, 4, 5, 6].map((atom) => [atom, atom + 1, 1])];
    const [record] = await explanations(run.modelFile, assay, {
      molecules: [{ elements: ["Cl", ..."CCCCCCC"], bonds }],
    });
    const [row] = await explanations(run.modelFile, assay, { nodes: ["ClCC1CCOC1"] });
    expect([record.atoms?.[0].index, row.atoms?.[0].index]).toEqual([0, 0]);
  });

  it("keeps to a call's time and count with records and files too", async () => {
    const model = openPredictor({ modelFile: run.modelFile, scratchFolder: newFolder() });
    const file = { path: `${newFolder()}/few.smi`, name: "few.smi" };
    fs.writeFileSync(file.path, "CCCl\nCCO\n");
    const molecules = ["Cl", "O"].map((end) => ({ elements: ["C", end], bonds: [[0, 1, 1]] }));
    for (const question of [
      { file, explain: {} },
      { molecules, explain: {} },
    ]) {
      const late = await explainedInTime(model, question, 0);
      expect(late.map(({ error }) => error?.code)).toEqual([undefined, "out-of-time"]);
      const [, second] = await explainedInTime(model, question);
      expect(second.id).toBe(late[1].id);
      expect(second.atoms).toContainEqual(expect.objectContaining({ element: "O" }));
      const plain = { ...question, explain: undefined };
      expect(await predictedInSlices(model, { question: plain, slicing: 1, from: 1 })).toMatchObject([
        { id: second.id },
      ]);
    }
    fs.writeFileSync(file.path, "C\n".repeat(101));
    await expect(explainedInTime(model, { file: { ...file }, explain: {} })).rejects.toThrow("100 molecules");
    model.dispose();
  });

  it("gives symmetric atoms one effect, and others their own", async () => {
    const [{ atoms = [] }] = await explanations(run.modelFile, assay, { smiles: ["O=[N+]([O-])c1ccc(Cl)cc1"] });
    const effects = atoms.toSorted((a, b) => a.index - b.index).map(({ effect }) => effect);
    expect(effects.map((effect) => effects.indexOf(effect))).toEqual([0, 1, 0, 3, 4, 5, 6, 7, 5, 4]);
  });

  it("draws a molecule when asked to, with its atoms numbered as they were given", async () => {
    const model = openPredictor({ modelFile: run.modelFile, scratchFolder: newFolder() });
    const smiles = ["[Na+].Cl/C=C\\CO", "Cl/C=C/CO"];
    const [cis, trans] = await explain(model, { smiles }, { drawing: true });
    const [plain] = await explain(model, { smiles });
    model.dispose();
    expect(plain).not.toHaveProperty("drawing");
    const { atoms = [], bonds = [] } = cis.drawing ?? {};
    const labels = atoms.map(({ index, element, hydrogens }) => `${index} ${element} H${hydrogens}`);
    expect(labels.sort()).toEqual(["1 Cl H0", "2 C H1", "3 C H1", "4 C H2", "5 O H1"]);
    const named = bonds.map(([a, b, order]) => [atoms[a].index, atoms[b].index].sort().join(" -="[order]));
    expect(named.sort()).toEqual(["1-2", "2=3", "3-4", "4-5"]);
    function distance({ drawing }: Explanation, ...indices: number[]): number {
      const [a, b] = drawing?.atoms.filter(({ index }) => indices.includes(index)) ?? [];
      return Math.hypot(a.x - b.x, a.y - b.y);
    }
    // Three bonds of 1.5 at 120 degrees.
    expect(distance(cis, 1, 4)).toBeCloseTo(3, 1);
    expect(distance(trans, 0, 3)).toBeCloseTo(1.5 * Math.sqrt(7), 1);
  });

  it("finds the planted atom among too many to try each", async () => {
    const smiles = [`O${"C".repeat(70)}C(Cl)${"CCO".repeat(45)}`];
    const [{ atoms = [] }] = await explanations(run.modelFile, assay, { smiles });
    expect(atoms.length).toBeLessThanOrEqual(100);
    expect(atoms[0]).toMatchObject({ index: 72, element: "Cl" });
  });

  it("tells that the element mattered, and that stereo did not", () => {
    const { importance = [] } = run.result;
    expect(importance.slice(0, 3).map(({ column }) => column)).toContain("atom.element");
    expect(importance).toContainEqual({ column: "stereocenters", drop: 0 });
  });

  it("marks water, a long chain and a new element, and no relative of the training molecules", async () => {
    const smiles = ["O", "C".repeat(60), "BrCCc1ccccc1", ...family(["Cl", "O"], [4])];
    const marked = (await answers(run.modelFile, assay, { smiles })).filter(({ unusual }) => unusual);
    expect(marked.map(({ id }) => id)).toEqual(smiles.slice(0, 3));
  });

  it("names the element that has moved", async () => {
    const infer = (dataset: Imported) =>
      start({ type: "inference", model: "m", dataset: "d", embeddings: false, runtime: run.spec.runtime }, dataset, {
        modelFile: run.modelFile,
      }).outcome;
    expect((await infer(assay)).warnings).toEqual([]);
    const { result, warnings } = await infer(await table(family(["S"], [1, 2, 3, 4])));
    expect(result.drift?.[0].column).toBe("element.S");
    expect(warnings?.join()).toMatch(/element\.S/);
  });
});

it("explains a GIN, whose atoms' effects do not depend on the spelling", async () => {
  const assay = await table(family(["Cl", "O"], [1, 2]));
  const { modelFile } = await trained(assay, { model: { kind: "gin", hidden: 8 }, stop: { steps: 2 } });
  const [{ atoms = [] }, turned] = await explanations(modelFile, assay, { smiles: ["ClCCO", "OCCCl"] });
  expect(atoms).toHaveLength(4);
  expect(turned.atoms).toEqual(atoms.map((atom) => ({ ...atom, index: 3 - atom.index })));
});

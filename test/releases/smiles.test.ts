// A model of bonds that a release stored reads atoms as they are given, and a SMILES gives none of its hydrogens.
import fs from "node:fs";
import path from "node:path";
import { expect, it } from "vitest";
import { useBackend } from "../../src/engine/tensor/use-backend.js";
import { imported, newFolder } from "../datasets/uploads.js";
import { answers, explanations } from "../jobs/runs/assays.js";
import { read } from "./frozen.js";

it("answers alike for a SMILES in a request, a SMILES in a dataset, and the molecule with its hydrogens", async () => {
  await useBackend("js");
  const modelFile = path.join(newFolder(), "model.safetensors");
  fs.writeFileSync(modelFile, read("0.1.0", "demos", "energy-sage.safetensors"));
  const dataset = await imported({ molecules: "id,smiles\nmethanol,OC\nwater,O" });
  const bonds = [0, 0, 0, 0, 1].map((atom, i) => [atom, i + 1, 1]);
  const questions = [
    { molecules: [{ elements: ["C", "O", "H", "H", "H", "H"], bonds }] },
    { smiles: ["OC"] },
    { nodes: ["methanol"] },
  ];
  const values: number[] = [];
  for (const question of questions) values.push((await answers(modelFile, dataset, question))[0].values.energy);
  expect(values).toEqual(questions.map(() => expect.closeTo(values[0], 5)));

  // Such a model reads only elements, so masking an atom is the same as sending the molecule without it.
  const methyl = { elements: ["C", "H", "H", "H"], bonds: bonds.slice(0, 3) };
  const [rest] = await answers(modelFile, dataset, { molecules: [methyl] });
  const effect = expect.closeTo(values[0] - rest.values.energy, 2);
  for (const [i, question] of questions.entries()) {
    const [{ atoms }] = await explanations(modelFile, dataset, question);
    expect(atoms).toHaveLength(2);
    expect(atoms).toContainEqual({ index: i === 0 ? 1 : 0, element: "O", effect });
  }
});

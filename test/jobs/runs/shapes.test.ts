// What models of coordinates make of SMILES, of missing hydrogens, of resonance forms and of charges.
import { beforeAll, describe, expect, it } from "vitest";
import { importDataset } from "../../../src/datasets/import.js";
import { makeConformer } from "../../../src/engine/chemistry/conformers/conformer.js";
import { elementSymbol } from "../../../src/engine/graph/elements.js";
import { withoutHydrogens } from "../../../src/engine/graph/hydrogens.js";
import type { Molecule } from "../../../src/engine/graph/molecule.js";
import { type Imported, imported, lines, newFolder, refused, sourceOf } from "../../datasets/uploads.js";
import { answers, explanations } from "./assays.js";
import { trained } from "./in-process.js";

const SMILES = [
  "CCO",
  "CCN",
  "c1ccccc1",
  "c1ccncc1",
  "CC(=O)O",
  "CCCF",
  "OCCO",
  "C1CC1",
  "CC#N",
  "O=C=O",
  "CCC",
  "COC",
];
const TABLE = lines(["smiles,y", ...SMILES.map((smiles, i) => `${smiles},${Math.sin(i)}`)].join(" / "));
const IMPOSSIBLE = "C1C[C@H]2CC[C@H]1C2";
const REQUEST = {
  model: { kind: "se3-transformer", layers: 1, degrees: 2, channels: 4, heads: 2 },
  split: { kind: "random", train: { fraction: 1 }, val: { fraction: 0 }, test: { fraction: 0 } },
  stop: { steps: 2 },
  baselines: false,
} as const;

const NO_ATOMS = { elements: new Uint8Array(), positions: new Float32Array(), bonds: new Int32Array() };
const shapeOf = async (smiles: string) => (await makeConformer({ ...NO_ATOMS, smiles })) as Molecule;
const triples = (values: ArrayLike<number>): number[][] =>
  Array.from({ length: values.length / 3 }, (_, i) => [values[3 * i], values[3 * i + 1], values[3 * i + 2]]);
const asJson = ({ elements, positions, bonds, charges }: Molecule) => ({
  elements: Array.from(elements, elementSymbol),
  positions: triples(positions),
  bonds: triples(bonds),
  charges: charges && [...charges],
});

function asRecord(molecule: Molecule, row: number): string {
  const { elements, positions, bonds, charges } = asJson(molecule);
  const body = [
    ...["BEGIN CTAB", `COUNTS ${elements.length} ${bonds.length} 0 0 0`, "BEGIN ATOM"],
    ...elements.map((symbol, a) => `${a + 1} ${symbol} ${positions[a].join(" ")} 0 CHG=${charges?.[a] ?? 0}`),
    ...["END ATOM", "BEGIN BOND", ...bonds.map(([a, b, order], i) => `${i + 1} ${order} ${a + 1} ${b + 1}`)],
    ...["END BOND", "END CTAB"],
  ];
  const header = `m${row}\n${" ".repeat(20)}3D\n\n  0  0  0     0  0            999 V3000`;
  return `${header}\n${body.map((line) => `M  V30 ${line}\n`).join("")}M  END\n> <y>\n${Math.sin(row)}\n\n$$$$\n`;
}

async function modelOf(dataset: Imported) {
  const run = await trained(dataset, REQUEST);
  const ask = async (question: object) =>
    (await answers(run.modelFile, dataset, question)).map(({ values, error }) => error?.code ?? values.y);
  const warnings = run.events.flatMap((event) => (event.level === "warning" ? event.message : [])).join(" ");
  const atomsOf = async (question: object) =>
    (await explanations(run.modelFile, dataset, question))[0].atoms?.toSorted((a, b) => a.index - b.index) ?? [];
  const isUnusual = async (molecule: Molecule) =>
    (await answers(run.modelFile, dataset, { molecules: [asJson(molecule)] }))[0].unusual;
  return {
    ask,
    atomsOf,
    isUnusual,
    warnings,
    of: (...molecules: Molecule[]) => ask({ molecules: molecules.map(asJson) }),
  };
}

const modelOfRecords = async (molecules: Molecule[]) =>
  modelOf(await imported({ molecules: molecules.map(asRecord).join("") }));

let shapes: Molecule[];
beforeAll(async () => {
  shapes = await Promise.all(SMILES.map(shapeOf));
});

describe("the option conformers", () => {
  it("trains SE(3) on SMILES, and answers alike for a row, its spellings and its structure", async () => {
    const dataset = await imported({ molecules: TABLE }, { conformers: true });
    expect(dataset.report.molecules).toMatchObject({ generated: 12, withoutGeometry: 0 });
    const { ask, of, atomsOf } = await modelOf(dataset);
    const [row, other] = await ask({ nodes: ["c1ccncc1", "CCO"] });
    expect(row).not.toBeCloseTo(other, 4);
    const [spelled, impossible] = await ask({ smiles: ["N1=CC=CC=C1.Cl", IMPOSSIBLE] });
    for (const answer of [spelled, ...(await of(withoutHydrogens(shapes[3])))]) expect(answer).toBeCloseTo(row, 5);
    expect(impossible).toBe("no-geometry");
    const stored = await atomsOf({ nodes: ["c1ccncc1"] });
    const given = await atomsOf({ smiles: ["N1=CC=CC=C1.Cl"] });
    expect(given).toEqual([3, 2, 1, 0, 1, 2].map((atom, index) => ({ ...stored[atom], index })));
    expect(given[0].element).toBe("N");
  });

  it("leaves the default model and split as they are without 3D", async () => {
    const dataset = await imported({ molecules: TABLE }, { conformers: true });
    const { spec } = await trained(dataset, { stop: { steps: 1 }, baselines: false });
    expect([spec.model.kind, spec.split.kind]).toEqual(["dmpnn", "scaffold"]);
  });

  it("names a molecule that gets none by its line, or skips it, and reports progress", async () => {
    const molecules = lines(`smiles,y / CCO,1 / ${IMPOSSIBLE},2 / CCN,3`);
    expect((await refused({ molecules }, { conformers: true })).toJSON().errors).toMatchObject([{ line: 3 }]);
    const seen: object[] = [];
    const source = sourceOf({ molecules }, { conformers: true, invalidRows: "skip" });
    const { counts } = await importDataset(source, `${newFolder()}/dataset`, newFolder(), (now) => seen.push(now));
    expect([counts.molecules, counts.atoms, seen.at(-1)]).toEqual([2, 9 + 10, { done: 3, total: 3 }]);
  });

  it("keeps the 3D structures that have their hydrogens", async () => {
    const molecules = [shapes[0], withoutHydrogens(shapes[1]), shapes[9]].map(asRecord).join("");
    expect((await imported({ molecules }, { conformers: true })).report.molecules?.generated).toBe(1);
  });
});

describe("a model of real structures", () => {
  it("answers alike for Kekulé and aromatic rings, and refuses what it cannot know", async () => {
    const { ask, of, warnings } = await modelOfRecords([...shapes, withoutHydrogens(shapes[1])]);
    expect(warnings).toMatch(/missing from 1 of the molecules, such as "m12". The model does not train on those/);
    const pyridine = shapes[3];
    const kekule = (first: number): Molecule => {
      const orders = triples(pyridine.bonds).map(([a, b, order]) => {
        const place = Math.abs(a - b) === 1 ? Math.min(a, b) : 5;
        return [a, b, order === 4 ? 1 + ((place + first) % 2) : order];
      });
      return { ...pyridine, bonds: Int32Array.from(orders.flat()) };
    };
    const [aromatic, ...forms] = await of(pyridine, kekule(0), kekule(1));
    for (const answer of forms) expect(answer).toBeCloseTo(aromatic, 6);
    const odd = [withoutHydrogens(pyridine), await shapeOf("C[N+](C)(C)C"), await shapeOf("Fc1c(F)c(F)c(F)c(F)c1F")];
    expect(await of(...odd)).toEqual(["no-hydrogens", "unknown-charge", expect.any(Number)]);
    expect(await ask({ smiles: ["CCO", "C"] })).toEqual(["no-geometry", "no-geometry"]);
  });

  it("reads no hydrogens if it was trained without them", async () => {
    const { of, atomsOf, isUnusual } = await modelOfRecords(shapes.map(withoutHydrogens));
    const [bare, whole] = await of(withoutHydrogens(shapes[0]), shapes[0]);
    expect(whole).toBeCloseTo(bare, 6);

    const { elements, positions } = asJson(shapes[0]);
    const atoms = await atomsOf({
      molecules: [{ elements: elements.toReversed(), positions: positions.toReversed() }],
    });
    expect(atoms.map(({ index, element }) => element + index)).toEqual(["O6", "C7", "C8"]);
    const inBohr = { ...shapes[0], positions: shapes[0].positions.map((value) => 1.89 * value) };
    expect([await isUnusual(shapes[0]), await isUnusual(inBohr)]).toEqual([undefined, true]);
  });

  it("reads charges, wherever in a ring they are written", async () => {
    const ion = await shapeOf("Cn1cc[n+](C)c1");
    const { of } = await modelOfRecords([...shapes, ion]);
    const moved = ion.charges?.map((charge, atom) => Number(ion.elements[atom] === 7 && charge === 0));
    const [first, second, neutral] = await of(ion, { ...ion, charges: moved }, { ...ion, charges: undefined });
    expect(second).toBeCloseTo(first, 6);
    expect(neutral).not.toBeCloseTo(first, 5);
  });
});

import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { type MoleculeRecord, readMolecules } from "../../../src/datasets/molecules/read.js";
import { openDataset } from "../../../src/datasets/store/open.js";
import { viewArray } from "../../../src/engine/storage/arrays.js";
import { type Imported, idsOf, imported, importSource, lines, refused, rowsOf, saved, splitOf } from "../uploads.js";

const fixed = (...values: number[]): string => values.map((value) => String(value).padStart(3)).join("");

function sdf(title: string, items: Record<string, string> = {}, atoms = 2, bonds = 1): string {
  return [
    `${title}\n\n\n${fixed(atoms, bonds)}  0  0  0  0  0  0  0  0999 V2000`,
    ...Array.from({ length: atoms }, (_, i) => `${(1.5 * i).toFixed(4).padStart(10)}    0.0000    0.0000 C   0  0`),
    ...Array.from({ length: bonds }, (_, i) => fixed((i % atoms) + 1, ((i + (i < atoms ? 1 : 2)) % atoms) + 1, 1)),
    "M  END",
    ...Object.entries(items).map(([name, value]) => `>  <${name}>\n${value}\n`),
    "$$$$\n",
  ].join("\n");
}
const BROKEN = sdf("m2").replace(" C ", " Qq");
const V3000 = lines(
  "v3 /  /  /   0  0  0     0  0            999 V3000 / M  V30 BEGIN CTAB / M  V30 COUNTS 2 1 0 0 0 / " +
    "M  V30 BEGIN ATOM / M  V30 7 C 0 0 0 0 / M  V30 9 O 1.2 - / M  V30 0 0 0 / M  V30 END ATOM / " +
    "M  V30 BEGIN BOND / M  V30 1 2 7 9 / M  V30 END BOND / M  V30 END CTAB / M  END / $$$$",
);

async function records(content: string | Buffer): Promise<MoleculeRecord[]> {
  const found: MoleculeRecord[] = [];
  for await (const record of readMolecules(saved("file", content))) found.push(record);
  return found;
}

function column({ nodes }: Imported, name: string): number[] {
  const at = nodes.numbers[0].columns.findIndex((candidate) => candidate.name === name);
  return rowsOf(nodes.numbers[0]).map((row) => row[at]);
}

describe("M2: no record vanishes", () => {
  const text = sdf("big", {}, 102, 104) + sdf("") + V3000 + BROKEN + sdf("last", { y: "2" }).replace("$$$$\n", "");
  it.each([
    ["plain", text],
    ["gzipped", gzipSync(text)],
    ["as Windows saves it", `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ])("in an SDF, %s", async (_, content) => {
    const [big, blank, v3, broken, last] = await records(content);
    expect([big.molecule?.elements.length, big.molecule?.bonds.length]).toEqual([102, 3 * 104]);
    expect([big.id, blank.id, last.values.y]).toEqual(["big", "molecule-2", "2"]);
    expect(v3.molecule?.bonds).toEqual(Int32Array.of(0, 1, 2));
    expect(broken.fault).toContain('"Qq" is not an element');
    expect(text.split("\n")[broken.line - 1]).toContain("Qq");
  });

  it("in an XYZ", async () => {
    const [tiny, short, extended] = await records(
      lines('1 / a / H 2.5*^-6 0 0 / 3 / b / H 0 0 0 / 1 / Properties=pos:R:3:species:S:1 name="c d" e=-1 / 1 2 3 Br'),
    );
    expect(tiny.molecule?.positions[0]).toBe(Math.fround(2.5e-6));
    expect(short).toMatchObject({ id: "b", line: 4, fault: expect.stringContaining("3 atoms") });
    expect(extended).toMatchObject({ id: "c d", values: { e: "-1" }, molecule: { elements: Uint8Array.of(35) } });
  });
});

describe("M1: properties", () => {
  const molecules = sdf("m1") + BROKEN + sdf("m3");
  const skip = { invalidRows: "skip" } as const;

  it.each(["id", "sample"])("join by a key called %s", async (key) => {
    const parts = { molecules, properties: lines(`${key},y / m3,3 / m9,9 / m1,1 / m2,2`) };
    expect((await refused(parts)).message).toContain('line 14: Molecule "m2"');
    const data = await imported(parts, skip);
    expect([idsOf(data), column(data, "y")]).toEqual([
      ["m1", "m3"],
      [1, 3],
    ]);
    expect(data.warnings.join()).toContain('"m9", "m2"');
    expect(data.report.files).toMatchObject([
      { read: 3, skipped: 1 },
      { read: 4, skipped: 2 },
    ]);
  });

  it("join by position only without a key, and when the counts agree", async () => {
    expect(column(await imported({ molecules, properties: lines("y / 1 / 2 / 3") }, skip), "y")).toEqual([1, 3]);
    expect((await refused({ molecules, properties: lines("y / 1 / 3") }, skip)).message).toContain("cannot be paired");
    expect((await refused({ molecules, properties: lines("id,y / a,1 / b,2 / c,3") }, skip)).message).toContain(
      "matches none",
    );
  });

  it("join by a data item, and name their own bad lines", async () => {
    const parts = { molecules: sdf("", { cas: "7-1" }) + sdf("", { cas: "8-2" }), properties: lines("cas,y / 8-2,5") };
    expect(column(await imported(parts, { properties: { key: "cas" } }), "y")).toEqual([Number.NaN, 5]);
    const infinite = { ...parts, properties: lines("cas,y / 8-2,5 / 7-1,1e99") };
    expect((await refused(infinite)).message).toContain("properties.csv line 3");
  });
});

it("stores structures, splits and an id for each molecule", async () => {
  const drawn = sdf("a", {}, 3, 2).replace("3.0000    0.0000", "2.2500    1.2990");
  const data = await imported({ molecules: sdf("a", { split: "test" }) + drawn + sdf("a#2") });
  expect(data).toMatchObject({ kind: "molecules", counts: { molecules: 3, atoms: 7, bonds: 4 } });
  expect(idsOf(data)).toEqual(["a", "a#3", "a#2"]);
  expect(splitOf(data).map(Boolean)).toEqual([true, false, false]);
  expect(data.report.molecules?.firstWithoutGeometry).toMatch(/^a#3: it is a 2D drawing/);
  const { structures } = openDataset(data.folder).graph;
  expect(structures && [...viewArray(structures.bondStarts, Float64Array)]).toEqual([0, 1, 3, 4]);
});

it("generates demo-molecules", async () => {
  const data = await importSource({ catalog: "demo-molecules" });
  expect(data.report.nodeTypes[0]).toMatchObject({ count: 1000, label: "longest_bond", split: { train: 800 } });
  expect([data.warnings, new Set(column(data, "longest_bond")).size > 500]).toEqual([[], true]);
});

describe("guesses", () => {
  const molecules = ["1", "2", "3", "4"].map((title) => sdf(title)).join("");

  it("never take an unnamed column as the key", async () => {
    const data = await imported({ molecules, properties: lines(",y / 0,5 / 1,6 / 2,7 / 3,8") });
    expect(column(data, "y")).toEqual([5, 6, 7, 8]);
    const shuffled = await refused({ molecules, properties: lines(",y / 4,5 / 3,6 / 2,7 / 1,8") });
    expect(shuffled.message).toContain("has no header");
  });

  it("warn of a guessed key", async () => {
    const data = await imported({ molecules, properties: lines("rings,y / 4,5 / 3,6 / 2,7 / 1,8") });
    expect(data.warnings.join()).toContain('"rings", which was guessed');
  });

  it.each(["chembl_id", "cid"])("refuse a %s that matches no title", async (key) => {
    const { message } = await refused({ molecules, properties: lines(`${key},y / a,1 / b,2 / c,3 / d,4`) });
    expect(message).toContain("matches none");
  });

  it("infer the bonds that an SDF leaves out, and warn where there are none", async () => {
    const text = sdf("near", {}, 2, 0) + sdf("far", {}, 2, 0).replace("1.5000", "9.0000") + sdf("one", {}, 1, 0);
    expect((await records(text)).map(({ molecule }) => molecule?.bonds.length)).toEqual([3, 0, 0]);
    expect((await imported({ molecules: text })).warnings.join()).toContain('no bonds in "far".');
  });

  it.each([
    ["CC(=O)O", "CC(=O)O", {}],
    ["C=C e=-1", "C=C", { e: "-1" }],
    ["N=3", "molecule-1", { N: "3" }],
  ])("tell SMILES from pairs in %s", async (comment, id, values) => {
    const [record] = await records(`1\n${comment}\nH 0 0 0\n`);
    expect([record.id, record.values]).toEqual([id, values]);
  });
});

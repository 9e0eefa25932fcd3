import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, it } from "vitest";
import { standardizeAll } from "../../../src/engine/chemistry/standardize-all.js";
import { storedMolecules } from "../../../src/engine/graph/stored-molecules.js";
import { zip } from "../packing.js";
import { text, workbook } from "../tables/workbooks.js";
import { type Imported, idsOf, imported, importSource, lines, refused, rowsOf, saved, splitOf } from "../uploads.js";

const SMILES = ["[Na+].[Cl-]", "NO", "N", "C#N", "F/C=C\\F", "CO"];
const IDS = ["a", "b", "c", "d", "e", "f"];
const VALUES = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5];
const table = (header: string, row: (id: string, smiles: string, value: number) => string): string =>
  `${header}${IDS.map((id, i) => `${row(id, SMILES[i], VALUES[i])}\n`).join("")}`;
const CSV = table("id,smiles,y\n", (...cells) => cells.join());

const smilesOf = (dataset: Imported): unknown[] =>
  idsOf(dataset).map((_, row) => storedMolecules(dataset.graph)(row).smiles);
const columnsOf = ({ report }: Imported): string[] => report.nodeTypes[0].columns.map(({ name }) => name);

describe("a table of SMILES", () => {
  const parquet = parquetWriteBuffer({
    columnData: [
      { name: "id", data: IDS },
      { name: "smiles", data: SMILES },
      { name: "y", data: VALUES },
    ],
  });
  it.each([
    ["CSV", CSV],
    ["gzipped CSV", gzipSync(CSV)],
    [
      "CSV with pandas' index",
      table(",mol_id,canonical_smiles,y\n", (...cells) => [IDS.indexOf(cells[0]), ...cells].join()),
    ],
    ["ChEMBL's export", table('"Molecule ChEMBL ID";"Smiles";"y"\n', (id, smiles, y) => `"${id}";"${smiles}";"${y}"`)],
    ["decimal commas", table("name;structure;y\n", (id, smiles, y) => `${id};${smiles};${`${y}`.replace(".", ",")}`)],
    ["a header that says nothing", table("id\tformula\ty\n", (...cells) => cells.join("\t"))],
    ["JSON Lines", table("", (id, SMILES, y) => JSON.stringify({ id, SMILES, y }))],
    [
      "a workbook",
      workbook({
        Assay: CSV.trim()
          .split("\n")
          .map((line) => line.split(",").map(text)),
      }),
    ],
    ["a zip", zip({ "README.txt": "An assay.", "data/assay.csv": CSV })],
    ["Parquet", Buffer.from(parquet)],
    [".smi with a header", table("SMILES Name y\n", (id, smiles, y) => `${smiles} ${id} ${y}`)],
  ])("is read as typed from %s", async (_, molecules) => {
    const dataset = await imported({ molecules });
    expect(idsOf(dataset)).toEqual(IDS);
    expect(smilesOf(dataset)).toEqual(SMILES);
    expect(columnsOf(dataset)).toEqual(["y"]);
    expect(rowsOf(dataset.nodes.numbers[0]).flat()).toEqual(VALUES);
  });

  it("loses no first row where there is no header", async () => {
    const smi = await imported({ molecules: "CCO ethyl alcohol\r\n# a note\r\nOCCO\t1,2-diol\r\nC#N\r\n" });
    expect(idsOf(smi)).toEqual(["ethyl alcohol", "1,2-diol", "C#N"]);
    expect(smilesOf(await imported({ molecules: lines("CCO,ethanol / CCN,amine") }))).toEqual(["CCO", "CCN"]);
    expect(columnsOf(await imported({ molecules: lines("CCO / CCN") }))).toEqual([]);
    for (const molecules of ["C1CC,a / CCO,b / CCN,c", "C1CC a / CCO b / CCN c"].map(lines))
      expect((await refused({ molecules })).errors).toMatchObject([{ line: 1, value: "C1CC" }]);
  });

  it("gives its split, and reports salts and repeated structures", async () => {
    const dataset = await imported({ molecules: lines("smiles,y,split / CCN,1,train / Cl.NCC,2,val / CCO,3,test") });
    expect(idsOf(dataset)).toEqual(["CCN", "Cl.NCC", "CCO"]);
    expect(splitOf(dataset)).toEqual([1, 2, 3]);
    expect(dataset.report.molecules).toMatchObject({ stripped: 1, duplicates: 1, atoms: 9 });
    expect(dataset.warnings).toEqual([
      expect.stringContaining('"Cl.NCC"'),
      expect.stringContaining('"CCN" is by "Cl.NCC"'),
    ]);
  });

  it("names a broken SMILES by line, or skips it", async () => {
    const molecules = lines("smiles,y / CCO,1 / c1cccc1,2 / ,3 / CC O,4 / CCN,5");
    const { errors } = await refused({ molecules });
    expect(errors).toMatchObject([{ line: 3, column: "smiles", value: "c1cccc1" }, { line: 4 }, { line: 5 }]);
    const dataset = await imported({ molecules }, { invalidRows: "skip" });
    expect(rowsOf(dataset.nodes.numbers[0]).flat()).toEqual([1, 5]);
    expect(dataset.report.files).toMatchObject([{ read: 5, kept: 2, skipped: 3 }]);
  });

  it("asks which of two columns holds the molecules, and takes no flags for them", async () => {
    const molecules = lines("code,solute,solvent,y / 7,CCN,CCO,1 / 8,CCCl,CCCO,2");
    expect((await refused({ molecules })).message).toMatch(/"solute", "solvent".*options.properties.smiles/);
    const dataset = await imported({ molecules }, { properties: { smiles: "solute", id: "code" } });
    expect([idsOf(dataset), smilesOf(dataset)]).toEqual([
      ["7", "8"],
      ["CCN", "CCCl"],
    ]);
    expect((await refused({ molecules: lines("id,sex,y / a,F,1 / b,F,2") })).code).toBe("unknown-format");
  });
});

const atom = (x: number, y: number, symbol: string, code = 0): string =>
  `${[x, y, 0].map((value) => value.toFixed(4).padStart(10)).join("")} ${symbol.padEnd(3)} 0  ${code}`;
const v2000 = (code: number, extra = ""): string =>
  `\n\n\n  2  1  0  0  0  0  0  0  0  0999 V2000\n${atom(0, 0, "C")}\n${atom(1.4, 0, "O", code)}\n  2  1  1  6\n${extra}M  END\n$$$$\n`;

describe("records", () => {
  const v3000 = lines(
    "v3 /  /  /   0  0  0     0  0            999 V3000 / M  V30 BEGIN CTAB / M  V30 COUNTS 2 1 0 0 0 / M  V30 BEGIN ATOM / " +
      "M  V30 1 C 0 0 0 0 / M  V30 2 O 1.4 0 0 0 CHG=-1 / M  V30 END ATOM / M  V30 BEGIN BOND / M  V30 1 1 2 1 CFG=3 / " +
      "M  V30 END BOND / M  V30 END CTAB / M  END / $$$$",
  );
  it.each([
    ["an atom's code", v2000(5)],
    ["M  CHG, which overrules the codes", v2000(3, "M  CHG  1   2  -1\n")],
    ["V3000", v3000],
  ])("keep wedges, and charges from %s", async (_, molecules) => {
    const { charges = [], wedges = [], bonds } = storedMolecules((await imported({ molecules })).graph)(0);
    expect([[...charges], [...wedges], [...bonds]]).toEqual([[0, -1], [3], [1, 0, 1]]);
  });

  it("give a wedge's stereo to the standard form", async () => {
    // Br, Cl and F run clockwise. With F towards the reader the hydrogen is behind, which is R.
    const atoms = [atom(0, 0, "C"), atom(0, 1.5, "Br"), atom(1.3, -0.75, "Cl"), atom(-1.3, -0.75, "F")].join("\n");
    const drawn = (wedge: number): string =>
      `\n\n\n  4  3  0  0  0  0  0  0  0  0999 V2000\n${atoms}\n  1  2  1  0\n  1  3  1  0\n  1  4  1  ${wedge}\nM  END\n$$$$\n`;
    const at = storedMolecules((await imported({ molecules: drawn(1) + drawn(6) })).graph);
    const forms = await standardizeAll([at(0), at(1), "[H][C@](Br)(Cl)F", "[H][C@@](Br)(Cl)F"]);
    const [up, down, r, s] = forms.map((form) => (typeof form === "string" ? form : form.smiles));
    expect(r).not.toBe(s);
    expect([up, down]).toEqual([r, s]);
  });

  it("refuse a periodic cell by name, and take a molecule in a box", async () => {
    const frame = (pbc: string): string => `1\nname=argon Lattice="5 0 0 0 5 0 0 0 5" ${pbc}\nAr 0 0 0\n`;
    for (const pbc of ["", 'pbc="T T F"'])
      expect((await refused({ molecules: frame(pbc) })).message).toMatch(/line 2.*"argon".*periodic cell/);
    expect(idsOf(await imported({ molecules: frame('pbc="F F F"') }))).toEqual(["argon"]);
  });

  it("may come in several files, beside SMILES", async () => {
    const contents = {
      "one.mol": v2000(0),
      "two.sdf": v2000(0) + v2000(5),
      "more.csv": lines("id,smiles,y / m,CCO,1"),
    };
    const files = Object.entries(contents).map(([name, content]) => ({
      part: "molecules" as const,
      ...saved(name, content),
    }));
    const dataset = await importSource({ files, options: {} });
    expect(idsOf(dataset)).toEqual(["one", "molecule-2", "molecule-3", "m"]);
    expect(smilesOf(dataset)).toEqual([undefined, undefined, undefined, "CCO"]);
    expect(dataset.report.files.map(({ kept }) => kept)).toEqual([1, 2, 1]);
  });
});

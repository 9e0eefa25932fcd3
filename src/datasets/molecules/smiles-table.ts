// Opens a table of SMILES in any format, and finds its columns of SMILES and of ids.
import { numberIn } from "../../spec/cells.js";
import { nearestName } from "../../spec/nearest.js";
import { Problem } from "../../spec/problem.js";
import type { ImportContext, InputFile } from "../context.js";
import { listed, quoted, refusal } from "../refusals.js";
import { withSource } from "../tables/sources/detect.js";
import { Table } from "../tables/table.js";
import { fold, isSmilesHeader, positionName } from "../tables/usual-names.js";
import { smiSource } from "./smi.js";
import { areSmiles, looksLikeSmiles } from "./smiles-cells.js";

const SAMPLE_ROWS = 100;
/** So many different words in a row are names, and not classes. */
const DISTINCT_ROWS = 20;
/** In order of preference, as `fold` spells them. The last may as well head names, so its cells must agree. */
const SMILES_HEADERS = [/^smiles$/, /^isomericsmiles$/, /smiles/, /^(mol|molecule|structure|smi)$/];
const ID_HEADERS = [
  /^(mol|molecule|compound|cmpd|cpd|drug|ligand|substance)?(chembl|zinc|pubchem|drugbank)?c?id$/,
  /^(mol|molecule|compound|cmpd|drug)?(name|title)$/,
  /^(mol|molecule|compound|drug|key)$/,
];

export type ReadingContext = Pick<ImportContext, "options" | "scratch" | "warnings" | "inherited">;

export interface SmilesTable {
  table: Table;
  /** The places of the two columns. Without ids, a molecule's id is its SMILES. */
  smiles: number;
  id?: number;
}

const refuse = ({ file, headerLine }: Table, code: string, detail: string): Problem =>
  refusal(code, { file: file.name, line: headerLine, detail });

function namedColumn(table: Table, role: "smiles" | "id", name: string): number {
  if (table.names.includes(name.trim())) return table.names.indexOf(name.trim());
  const nearest = quoted(nearestName(name, table.names) ?? "");
  const detail = `options.properties.${role} names ${quoted(name)}, which is not a column. Did you mean ${nearest}?`;
  throw refuse(table, "invalid-header", detail);
}

async function findSmiles(table: Table, sample: string[][]): Promise<number> {
  const { names } = table;
  const cells = [...names.keys()];
  const holding = async (among: number[], letters?: number): Promise<number[]> => {
    const holders: number[] = [];
    for (const cell of among) if (await areSmiles(sample[cell], letters)) holders.push(cell);
    return holders;
  };
  let found: number[] = [];
  for (const header of SMILES_HEADERS) {
    const headed = cells.filter((cell) => header.test(fold(names[cell])));
    const isCertain = headed.length === 1 && /^(canonical|isomeric)?smiles$/.test(fold(names[headed[0]]));
    if (found.length === 0) found = isCertain ? headed : await holding(headed, 1);
  }
  if (found.length === 0) found = await holding(cells);
  if (found.length === 1) return found[0];
  if (found.length > 1) {
    const candidates = listed(found.map((cell) => names[cell]));
    throw refuse(
      table,
      "ambiguous-column",
      `${candidates} all hold SMILES. Give the molecules' column the header "smiles", or name it in options.properties.smiles.`,
    );
  }
  const detail =
    `This is neither SDF nor XYZ, and none of the columns ${listed(names)} holds SMILES. Give one the header "smiles", ` +
    "or name it in options.properties.smiles.";
  throw refuse(table, "unknown-format", detail);
}

function findId(table: Table, sample: string[][], taken: string[]): number | undefined {
  const { names } = table;
  const isFree = (cell: number): boolean => !taken.includes(names[cell]) && sample[cell].some((text) => text.trim());
  const free = [...names.keys()].filter(isFree);
  for (const header of ID_HEADERS) {
    const found = free.find((cell) => header.test(fold(names[cell])));
    if (found !== undefined) return found;
  }
  const isName = (text: string): boolean => /^\p{L}/u.test(text.trim()) && numberIn(text) === undefined;
  const distinct = free.find((cell) => {
    const texts = sample[cell];
    if (new Set(texts).size < texts.length || isSmilesHeader(names[cell])) return false;
    if (/[\s_-]id$/i.test(names[cell])) return true;
    return cell < 2 && (texts.length >= DISTINCT_ROWS || !table.hasHeader) && texts.every(isName);
  });
  // Names that are blank in the first rows are still no property.
  return distinct ?? [...names.keys()].find((cell) => names[cell] === "name" && !taken.includes("name"));
}

/** `file` is no SDF or XYZ. */
export async function openSmilesTable(context: ReadingContext, sent: InputFile): Promise<SmilesTable> {
  const given = context.options.properties ?? {};
  const [opened] = await withSource(context, { ...sent, part: "molecules" });
  const isText = !opened.source && opened.path === sent.path;
  const file = isText ? { ...opened, source: await smiSource(opened) } : opened;
  const named = [given.smiles, given.id].filter((name) => name !== undefined);
  const sampleOf = (table: Table): Promise<string[][]> => table.head([...table.names.keys()], SAMPLE_ROWS);

  let table = await Table.open(file, { names: named });
  let sample = await sampleOf(table);
  const nameOf = (role: "smiles" | "id"): string | undefined =>
    given[role] ?? table.names.find((name) => name === context.inherited?.[role]);
  const smilesName = nameOf("smiles");
  const smiles = smilesName === undefined ? await findSmiles(table, sample) : namedColumn(table, "smiles", smilesName);
  if (!file.source && named.length === 0 && table.hasHeader && looksLikeSmiles(table.names[smiles])) {
    // What was taken for the header is the first molecule.
    table = await Table.open(file, { names: [positionName(smiles)] });
    sample = await sampleOf(table);
  }
  const taken = [
    table.names[smiles],
    given.label ?? "",
    given.split ?? "",
    ...(given.ignore ?? []),
    ...Object.keys(given.types ?? {}),
  ];
  const idName = nameOf("id");
  const id = idName === undefined ? findId(table, sample, taken) : namedColumn(table, "id", idName);
  if (given.smiles === undefined) table.guessed.smiles = table.names[smiles];
  if (given.id === undefined && id !== undefined) table.guessed.id = table.names[id];
  return { table, smiles, id };
}

/** For a file that may be any table. One that cannot be read holds none. */
export async function holdsSmiles(context: Omit<ReadingContext, "warnings">, file: InputFile): Promise<boolean> {
  try {
    await openSmilesTable({ ...context, warnings: [] }, file);
    return true;
  } catch (error) {
    if (error instanceof Problem) return false;
    throw error;
  }
}

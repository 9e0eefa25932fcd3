// Reads SDF or XYZ, plain or compressed, told apart by content.
import { LIMITS } from "../../spec/limits.js";
import type { InputFile } from "../context.js";
import { firstBytes, isZip } from "../file-bytes.js";
import { overLimit, refusal } from "../refusals.js";
import { textChunks } from "../tables/encoding.js";
import type { MoleculeRecord, RecordScanner } from "./record.js";
import { isCountsLine, SdfScanner } from "./sdf.js";
import { isAtomCount, XyzScanner } from "./xyz.js";

export type { MoleculeRecord };

const LINE_END = /\r\n|\n|\r(?!$)/;

/** The scanner for a file that starts with these lines. An SDF's title may be a number, so SDF is tried first. */
function scannerFor(head: string[]): RecordScanner | undefined {
  if (head.some((text) => isCountsLine(text) || /^(\$\$\$\$|M {2}END)/.test(text))) return new SdfScanner();
  return isAtomCount(head.find((text) => text.trim()) ?? "") ? new XyzScanner() : undefined;
}

export async function* lineBatches(file: InputFile): AsyncGenerator<string[]> {
  let rest = "";
  for await (const text of textChunks(file)) {
    rest += text;
    if (rest.length < LIMITS.cellLength) continue;
    const lines = rest.split(LINE_END);
    rest = lines.pop() ?? "";
    if (rest.length > LIMITS.cellLength) {
      throw overLimit({
        file: file.name,
        detail: "A line is longer than 1 MiB. Send molecules as SDF, XYZ or a table of SMILES.",
      });
    }
    if (lines.length > 0) yield lines;
  }
  yield rest.split(LINE_END);
}

/** Whether a file is SDF or XYZ, as against a table. An empty one is left to be refused as such. */
export async function holdsRecords(file: InputFile): Promise<boolean> {
  const head = await firstBytes(file, 4);
  if (isZip(head) || head.toString("latin1") === "PAR1") return false;
  for await (const lines of lineBatches(file))
    return scannerFor(lines) !== undefined || lines.every((text) => !text.trim());
  return true;
}

/** Every record of a file that `holdsRecords`, in order. A broken one has `fault`. */
export async function* readMolecules(file: InputFile): AsyncGenerator<MoleculeRecord> {
  let scanner: RecordScanner | undefined;
  let line = 0;
  let count = 0;
  const named = (record: MoleculeRecord): MoleculeRecord => {
    count++;
    return record.id ? record : { ...record, id: `molecule-${count}`, untitled: true };
  };
  for await (const lines of lineBatches(file)) {
    scanner ??= scannerFor(lines);
    if (!scanner) {
      const detail = "The file is empty. Send a table of SMILES, or SDF or XYZ records.";
      throw refusal("empty-dataset", { file: file.name, detail });
    }
    for (const text of lines) {
      const record = scanner.push(text, ++line);
      if (record) yield named(record);
    }
  }
  const last = scanner?.end();
  if (last) yield named(last);
}

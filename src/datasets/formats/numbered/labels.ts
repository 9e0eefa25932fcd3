import { npyRows, shapeOf, widthOf } from "../../arrays/npy.js";
import { importNumberColumn } from "../../arrays/number-column.js";
import { CategoryWriter } from "../../columns/category.js";
import type { ImportedColumns, InputFile } from "../../context.js";
import { overLimit, refusal } from "../../refusals.js";
import type { Draft } from "../../store/draft.js";
import type { LabelSource } from "./sets.js";

export const LABEL = "label";
const MAX_VALUES = 2 ** 29 - 1;

export function checkLabelCount(file: InputFile, count: number, width: number): void {
  if (count * width > MAX_VALUES) {
    const detail = `Labels may have at most 2^29 values in all, and these have ${count} × ${width}. Keep fewer.`;
    throw overLimit({ file: file.name, detail });
  }
}

/** [nodes, width], NaN where no source has a label. A later source overrides an earlier one. */
function mergeLabels(sources: LabelSource[], count: number, width: number): Float64Array {
  const first = sources[0].array;
  checkLabelCount(first.file, count, width);
  const labels = new Float64Array(count * width).fill(Number.NaN);
  for (const { array, nodes } of sources) {
    if (array.shape[0] > 0 && (widthOf(array) !== width || width === 0)) {
      const shapes = `Its shape is ${shapeOf(array)}, and that of ${first.file.name} is ${shapeOf(first)}`;
      const detail = `${shapes}. Give all labels the same width, of at least 1.`;
      throw refusal("invalid-array", { file: array.file.name, detail });
    }
    let row = 0;
    for (const piece of npyRows(array)) {
      for (let at = 0; at < piece.length; at += width, row++) {
        const start = (nodes ? nodes[row] : row) * width;
        for (let i = 0; i < width; i++) labels[start + i] = piece[at + i];
      }
    }
  }
  return labels;
}

/** A negative class means that the node has no label, as in DGL and OGB. Class c is called `names[c]`, or c. */
export function importClasses(draft: Draft, name: string, labels: Float64Array, names?: string[]): ImportedColumns {
  const writer = new CategoryWriter(draft, name);
  const digits = Buffer.alloc(32);
  const words = names?.map((word) => Buffer.from(word));
  for (const label of labels) {
    const word = words?.[label];
    if (word) writer.add(word, 0, word.length);
    else if (label >= 0) writer.add(digits, 0, digits.write(String(label), "latin1"));
    else writer.addBlank();
  }
  const { stored, report } = writer.finish();
  return { stored: { numbers: [], categories: [stored] }, report: [report] };
}

/**
 * Integers are classes, and so are whole floats when the task counts its `classes`: OGB saves them that way to make
 * room for NaN. Matrices and other floats stay numbers.
 */
export function importLabels(draft: Draft, sources: LabelSource[], count: number, classes = 0): ImportedColumns {
  const { array } = sources[0];
  const width = widthOf(array);
  const labels = mergeLabels(sources, count, width);
  const hasFloats = sources.some((source) => source.array.isFloat && source.array.shape[0] > 0);
  const isWhole = (label: number): boolean => Number.isInteger(label) || Number.isNaN(label);
  if (width === 1 && (!hasFloats || (classes > 1 && labels.every(isWhole)))) return importClasses(draft, LABEL, labels);
  return importNumberColumn(draft, LABEL, { file: array.file.name, rows: count, width, pieces: () => [labels] });
}

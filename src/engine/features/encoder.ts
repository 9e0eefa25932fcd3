// How stored columns become a model's input. It is fitted on the training rows alone, and kept with the model.
import { featuresOf } from "../../spec/defaults/typed.js";
import type { FeaturesSpec, TrainSpec } from "../../spec/job-spec.js";
import { rowsUpTo } from "../graph/block.js";
import type { Columns, GraphData } from "../graph/data.js";
import { type ColumnShape, rowReader, type Selection, selectColumns } from "./columns.js";

/** A value x, or `fill` for a blank, becomes (x − shift)·scale; with `perRow`, a row is then scaled to Σ|x| = 1. */
export interface Encoder {
  columns: ColumnShape[];
  perRow: boolean;
  fill: Float32Array;
  shift: Float32Array;
  scale: Float32Array;
}

export interface Moments {
  mean: Float64Array;
  deviation: Float64Array;
  largest: Float64Array;
}

/** Of each chosen value, over the rows where it is not blank. */
export function moments(selection: Selection, rows: Int32Array): Moments {
  const zeros = (): Float64Array => new Float64Array(selection.width);
  const [blanks, nonZeros, sums, squares, largest] = [zeros(), zeros(), zeros(), zeros(), zeros()];
  const read = rowReader(selection);
  const tally = (place: number, value: number): void => {
    if (Number.isNaN(value)) {
      blanks[place]++;
      return;
    }
    nonZeros[place]++;
    sums[place] += value;
    largest[place] = Math.max(largest[place], Math.abs(value));
  };
  for (const row of rows) read(row, tally);
  const counts = blanks.map((blank) => rows.length - blank);
  const mean = sums.map((sum, i) => sum / Math.max(counts[i], 1));
  // A second pass about the mean, so that a large offset, such as a timestamp's, does not swallow the spread.
  const spread = (place: number, value: number): void => {
    if (!Number.isNaN(value)) squares[place] += (value - mean[place]) ** 2;
  };
  for (const row of rows) read(row, spread);
  const deviation = squares.map((sum, i) =>
    Math.sqrt((sum + (counts[i] - nonZeros[i]) * mean[i] ** 2) / Math.max(counts[i], 1)),
  );
  return { mean, deviation, largest };
}

/** `rows` rise. */
export function fitEncoder(stored: Columns, { columns: names, scaling }: FeaturesSpec, rows: Int32Array): Encoder {
  const selection = selectColumns(stored, names);
  const { columns, width, sources } = selection;
  const { mean, deviation, largest } = moments(selection, rows);
  const sparse = sources.every(({ block }) => block.matrix.layout === "sparse");
  const [shift, scale] = [new Float32Array(width), new Float32Array(width).fill(1)];
  let place = 0;
  for (const column of columns) {
    for (const end = place + column.width; place < end; place++) {
      const wide = scaling === "auto" && column.width === 1 && largest[place] > 1;
      // Centring would make sparse columns dense, so they are only brought within [-1, 1].
      if (wide && sparse) scale[place] = 1 / largest[place];
      else if (wide || scaling === "standard") {
        shift[place] = mean[place];
        scale[place] = 1 / (deviation[place] > 1e-7 * largest[place] ? deviation[place] : Math.max(largest[place], 1));
      }
    }
  }
  return { columns, perRow: scaling === "row", fill: Float32Array.from(mean), shift, scale };
}

/** The task's node type is fitted on `trainRows`, if there are any, and every other on all its rows. */
export function fitEncoders(data: GraphData, spec: TrainSpec, trainRows?: Int32Array): Record<string, Encoder> {
  return Object.fromEntries(
    data.nodeTypes.map((nodes) => {
      const rows = (nodes.name === spec.task.nodeType && trainRows) || rowsUpTo(nodes.count);
      return [nodes.name, fitEncoder(nodes, featuresOf(spec, nodes.name), rows)];
    }),
  );
}

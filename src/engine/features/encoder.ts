// How stored columns become a model's input. It is fitted on the training rows alone, and kept with the model.

import { featuresOf } from "../../spec/defaults/typed.js";
import { binsEach } from "../../spec/encodings.js";
import type { FeaturesSpec, TrainSpec } from "../../spec/job-spec.js";
import { totalWidth } from "../../spec/sums.js";
import { rowsUpTo } from "../graph/block.js";
import { exactCopyOf, readNumbers } from "../graph/columns/cells.js";
import { type ColumnShape, rowReader, type Selection, selectColumns } from "../graph/columns/selection.js";
import type { GraphData, NodeSet } from "../graph/data.js";
import { fitBins } from "./bins.js";
import { type Derivation, derivedWidth } from "./derivations.js";
import { derivedName, fitDegrees, fitDerivation } from "./derive.js";

/**
 * A value x becomes asinh(x / knee) where it has a knee, or `fill` if blank, and then (x − shift)·scale. With `perRow`,
 * a row is then scaled to Σ|x| = 1, and with `clips`, a scaled value is bounded.
 */
export interface Encoder {
  /** The stored numeric columns, and then the derivations'. */
  columns: ColumnShape[];
  derivations: Derivation[];
  perRow: boolean;
  clips: boolean;
  knee: Float32Array;
  fill: Float32Array;
  shift: Float32Array;
  scale: Float32Array;
}

export interface EncoderSettings extends Pick<FeaturesSpec, "columns" | "scaling" | "bins" | "categories"> {
  /** Whether the rows are edges, whose inputs are copied dense, so that rare values can have none of their own. */
  ofEdges?: boolean;
  /** False under a preset, whose inputs stay as they were published. */
  adapts: boolean;
}

/** A column has a heavy tail if its largest value is this many times its typical one. */
const HEAVY_TAIL = 30;

export const tamed = (value: number, knee: number): number => (knee > 0 ? Math.asinh(value / knee) : value);

export interface Moments {
  mean: Float64Array;
  deviation: Float64Array;
  largest: Float64Array;
  blanks: Float64Array;
}

/** Of each chosen value, over the rows where it is not blank. */
export function moments(selection: Selection, rows: Int32Array, knee?: Float32Array): Moments {
  const zeros = (): Float64Array => new Float64Array(selection.width);
  const [blanks, nonZeros, sums, squares, largest] = [zeros(), zeros(), zeros(), zeros(), zeros()];
  const stored = rowReader(selection);
  const read: typeof stored = knee
    ? (row, visit) => stored(row, (place, value) => visit(place, tamed(value, knee[place])))
    : stored;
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
  return { mean, deviation, largest, blanks };
}

/** Of the `wide` values with a heavy tail: the size below which they stay about linear. Nothing if none has one. */
function kneesOf(
  selection: Selection,
  rows: Int32Array,
  wide: boolean[],
  { largest }: Moments,
): Float32Array | undefined {
  if (!wide.includes(true)) return undefined;
  const [logs, counts, smallest] = [0, 0, Infinity].map((start) => new Float64Array(selection.width).fill(start));
  const read = rowReader(selection);
  const tally = (place: number, value: number): void => {
    if (!wide[place] || Number.isNaN(value)) return;
    logs[place] += Math.log(Math.abs(value));
    counts[place]++;
    smallest[place] = Math.min(smallest[place], Math.abs(value));
  };
  for (const row of rows) read(row, tally);
  const knee = Float32Array.from(logs, (sum, place) => {
    const typical = Math.exp(sum / counts[place]);
    return largest[place] > HEAVY_TAIL * typical ? Math.max(smallest[place], typical / HEAVY_TAIL) : 0;
  });
  return knee.some((own) => own > 0) ? knee : undefined;
}

/** A value whose deviation is under this, or under this share of its size, is too faint to learn from as it is. */
const FAINT = 0.1;
/** An array is taken to be ready for a model, unless one of its values has a size or a deviation outside this range. */
const ARRAY_SCALE = { least: 1e-3, most: 100 };

const isSparseSelection = ({ sources }: Selection): boolean =>
  sources.every(({ block }) => block.matrix.layout === "sparse");

/** For each value of a row, its column. */
const columnsByPlace = ({ columns }: Selection): ColumnShape[] =>
  columns.flatMap((column) => Array<ColumnShape>(column.width).fill(column));

/** The values that `auto` brings to scale. Unless it `adapts`, those are only the scalars that reach outside ±1. */
function outOfScale(selection: Selection, { mean, deviation, largest }: Moments, adapts: boolean): boolean[] {
  const columnAt = columnsByPlace(selection);
  const sparse = isSparseSelection(selection);
  const rawArrays = new Set(
    columnAt.filter((_, place) => {
      const faint =
        deviation[place] > 0 && deviation[place] < ARRAY_SCALE.least && Math.abs(mean[place]) > deviation[place];
      return faint || Math.hypot(mean[place], deviation[place]) > ARRAY_SCALE.most;
    }),
  );
  return columnAt.map((column, place) => {
    if (column.width > 1) return adapts && !sparse && rawArrays.has(column);
    if (largest[place] > 1) return true;
    // A rare flag has a small deviation too, but it is plain to see where it is set.
    const faint = sparse ? largest[place] < FAINT : deviation[place] < FAINT && largest[place] < 1;
    return adapts && faint && deviation[place] > 0;
  });
}

/** The scalar columns that vary little about a large mean, where the stored matrix cannot be centred to show that. */
function uncentred(nodes: NodeSet, selection: Selection, { mean, deviation }: Moments): Set<string> {
  const sparse = isSparseSelection(selection);
  const columns = columnsByPlace(selection).filter(({ name, width }, place) => {
    const faint = deviation[place] > 0 && deviation[place] < FAINT * Math.abs(mean[place]);
    return width === 1 && (exactCopyOf(nodes, name) || (sparse && faint));
  });
  return new Set(columns.map(({ name }) => name));
}

/** For the numeric columns. `blank` names those that have blanks in `rows`, which rise. `raw` are their moments. */
function fitNumbers(selection: Selection, raw: Moments, { scaling, adapts }: EncoderSettings, rows: Int32Array) {
  const { columns, width } = selection;
  const columnAt = columnsByPlace(selection);
  const wide = outOfScale(selection, raw, adapts).map((isOut) => isOut && scaling === "auto");
  const knee = kneesOf(selection, rows, wide, raw);
  const { mean, deviation, largest } = knee ? moments(selection, rows, knee) : raw;
  const sparse = isSparseSelection(selection);
  const [shift, scale] = [new Float32Array(width), new Float32Array(width).fill(1)];
  for (let place = 0; place < width; place++) {
    // Centring would make sparse columns dense, so they are only brought within [-1, 1].
    if (wide[place] && sparse) scale[place] = 1 / largest[place];
    else if (wide[place] || scaling === "standard") {
      shift[place] = mean[place];
      scale[place] = 1 / (deviation[place] > 1e-7 * largest[place] ? deviation[place] : Math.max(largest[place], 1));
    }
  }
  const blank = [...new Set(columnAt.filter((_, place) => raw.blanks[place] > 0))].map(({ name }) => name);
  return { columns, blank, knee: knee ?? new Float32Array(width), fill: Float32Array.from(mean), shift, scale };
}

/** The scalar columns that are neither constant nor flags. For a flag, mean(x²) = max|x|·|mean(x)|. */
function measuredColumns(selection: Selection, { mean, deviation, largest }: Moments): string[] {
  const columns = columnsByPlace(selection).filter(({ width }, place) => {
    const squares = mean[place] ** 2 + deviation[place] ** 2;
    const isFlag = Math.abs(squares - largest[place] * Math.abs(mean[place])) < 1e-6 * deviation[place] ** 2;
    return width === 1 && deviation[place] > 0 && !isFlag;
  });
  return columns.map(({ name }) => name);
}

/** `rows` rise. `degrees` are derivations that the graph gave. */
export function fitEncoder(
  nodes: NodeSet,
  settings: EncoderSettings,
  rows: Int32Array,
  degrees: Derivation[] = [],
): Encoder {
  const { columns: names, scaling, adapts } = settings;
  const numeric = new Set(nodes.numbers.flatMap(({ columns }) => columns.map(({ name }) => name)));
  const measure = (): [Selection, Moments] => {
    const selection = selectColumns(
      nodes,
      names.filter((name) => numeric.has(name)),
    );
    return [selection, moments(selection, rows)];
  };
  const all = measure();
  const centres = adapts && (scaling === "auto" || scaling === "standard");
  const apart = centres ? uncentred(nodes, ...all) : new Set<string>();
  for (const name of apart) numeric.delete(name);
  const { columns, blank, knee, fill, shift, scale } = fitNumbers(
    ...(apart.size > 0 ? measure() : all),
    settings,
    rows,
  );
  const measured = settings.bins ? measuredColumns(...all) : [];
  const bins = binsEach(settings.bins ?? 0, measured.length || 1);
  const rare = settings.categories ? (settings.ofEdges ? 0 : settings.categories) : undefined;
  const derivations = [
    ...names.filter((name) => !numeric.has(name)).map((name) => fitDerivation(nodes, name, rows, rare)),
    ...(scaling === "none" ? [] : blank).map((column): Derivation => ({ kind: "blank", column, blanks: true })),
    ...(bins > 0 ? measured : []).flatMap((name) => fitBins(name, readNumbers(nodes, name), rows, bins)),
    ...degrees,
  ];
  const derived = derivations.map((own) => ({ name: derivedName(own), width: derivedWidth(own) }));
  // Derived inputs come at their final scale.
  const extended = (values: Float32Array, rest = 0): Float32Array => {
    const all = new Float32Array(values.length + totalWidth(derived)).fill(rest);
    all.set(values);
    return all;
  };
  return {
    columns: [...columns, ...derived],
    derivations,
    perRow: scaling === "row",
    clips: scaling === "auto",
    knee: extended(knee),
    fill: extended(fill),
    shift: extended(shift),
    scale: extended(scale, 1),
  };
}

/** The task's node type is fitted on `trainRows`, if there are any, and every other on all its rows. */
export function fitEncoders(
  data: GraphData,
  spec: Pick<TrainSpec, "features" | "task" | "preset">,
  trainRows?: Int32Array,
): Record<string, Encoder> {
  return Object.fromEntries(
    data.nodeTypes.map((nodes) => {
      const rows = (nodes.name === spec.task.nodeType && trainRows) || rowsUpTo(nodes.count);
      const own = featuresOf(spec, nodes.name);
      return [
        nodes.name,
        fitEncoder(nodes, { ...own, adapts: !spec.preset }, rows, own.degree ? fitDegrees(data, nodes, rows) : []),
      ];
    }),
  );
}

// Signs that a job's scores will not mean what they seem to.
import type { TrainSpec } from "../../../spec/job-spec.js";
import { pick } from "../../distributed/share.js";
import { readCells } from "../../features/cells.js";
import { rowReader, selectColumns } from "../../features/columns.js";
import type { NodeSet } from "../../graph/data.js";
import { keyOf, shuffled } from "../../random.js";
import type { Head } from "./head.js";
import type { Split } from "./split.js";
import type { NodeTargets } from "./targets.js";

/** Of training rows. Fewer could agree by chance. */
const [FEWEST_ROWS, MOST_ROWS] = [30, 20_000];
/** The share of the target's variance that one column has to explain. */
const GIVEAWAY = 0.95;
const MOST_NAMED = 3;

export function oneClassWarnings({ kind, names }: Head, classes: Int32Array, split: Split): string[] {
  if (kind !== "classes") return [];
  return (["val", "test"] as const).flatMap((name) => {
    const rows = split[name];
    if (rows.length === 0 || rows.some((row) => classes[row] !== classes[rows[0]])) return [];
    return `Every "${name}" item is of class "${names[classes[rows[0]]]}", so it has no auc or ap${name === "val" ? ", sets no threshold, and leaves the best epoch to the loss" : ""}. Label more of the others, or split another way.`;
  });
}

/** The target of each row as a number, and where it is a class, as an index. */
type Target = { values: Float32Array } | { classes: Int32Array; count: number };

/** How much better than the commonest class each cell's class, learned on half the rows, does on the other half. */
function categoryFit(cells: Int32Array, target: Target): number {
  const labels = "classes" in target ? target.classes : target.values;
  const [learned, counts] = [new Map<number, number>(), new Map<number, number>()];
  for (let i = 0; i < cells.length; i += 2) learned.set(cells[i], labels[i]);
  let wrong = 0;
  for (let i = 1; i < cells.length; i += 2) {
    wrong += Number(learned.get(cells[i]) !== labels[i]);
    counts.set(labels[i], (counts.get(labels[i]) ?? 0) + 1);
  }
  const others = (cells.length >> 1) - Math.max(...counts.values());
  return others >= 3 ? 1 - wrong / others : 0;
}

/** For each column of one value: r² against a number; against classes η², or 1 if no two classes' ranges meet. */
function numberFits(nodes: NodeSet, names: string[], rows: Int32Array, target: Target): number[] {
  const groups = "classes" in target ? target.count : 1;
  const table = (start: number): Float64Array => new Float64Array(groups * names.length).fill(start);
  const [sums, squares, products, seen, lows, highs] = [0, 0, 0, 0, Infinity, -Infinity].map(table);
  const [sizes, read] = [new Float64Array(groups), rowReader(selectColumns(nodes, names))];
  const blanks = table(0);
  for (const [i, row] of rows.entries()) {
    const group = "classes" in target ? target.classes[i] : 0;
    sizes[group]++;
    read(row, (place, value) => {
      const at = place * groups + group;
      seen[at]++;
      blanks[at] += Number(Number.isNaN(value));
      if (Number.isNaN(value)) return;
      sums[at] += value;
      squares[at] += value * value;
      if ("values" in target) products[at] += value * target.values[i];
      lows[at] = Math.min(lows[at], value);
      highs[at] = Math.max(highs[at], value);
    });
  }
  const total = (values: ArrayLike<number>): number => Array.from(values).reduce((sum, value) => sum + value, 0);
  const [targetSum, targetSquares] =
    "values" in target ? [total(target.values), total(target.values.map((y) => y * y))] : [0, 0];
  const present = [...sizes.keys()].filter((group) => sizes[group] > 0);
  return names.map((_, place) => {
    const at = present.map((group) => place * groups + group);
    const [sum, n] = [total(at.map((i) => sums[i])), rows.length];
    const variance = total(at.map((i) => squares[i])) - (sum * sum) / n;
    if ("values" in target)
      return (products[place] - (sum * targetSum) / n) ** 2 / variance / (targetSquares - targetSum ** 2 / n);
    // Zeros are not visited, and a class that is all blank has a range of its own.
    const ranges = at
      .map((i, g) =>
        blanks[i] === sizes[present[g]]
          ? [Infinity, Infinity]
          : seen[i] < sizes[present[g]]
            ? [Math.min(0, lows[i]), Math.max(0, highs[i])]
            : [lows[i], highs[i]],
      )
      .sort(([a], [b]) => a - b || 0);
    const enough = present.length > 1 && n - Math.max(...sizes) >= 5;
    if (enough && ranges.every(([low], g) => g === 0 || low > ranges[g - 1][1])) return 1;
    return enough ? (total(at.map((i, g) => sums[i] ** 2 / sizes[present[g]])) - (sum * sum) / n) / variance : 0;
  });
}

/** Names the feature columns that tell the target almost by themselves, as one made after the outcome does. */
export function giveawayWarnings(
  nodes: NodeSet,
  { features, seed }: TrainSpec,
  trainRows: Int32Array,
  targets: NodeTargets,
): string[] {
  const { kind, names } = targets.head;
  if (trainRows.length < FEWEST_ROWS || kind === "labels" || names.length > (kind === "values" ? 1 : 100)) return [];
  const rows = shuffled(trainRows, keyOf(seed, "giveaway")).subarray(0, MOST_ROWS).sort();
  const wanted = targets.loss(rows);
  const target: Target = "classes" in wanted ? { classes: wanted.classes, count: names.length } : wanted;
  const used = new Set(features.columns);
  const numeric = nodes.numbers
    .flatMap(({ columns }) => columns.filter(({ name, width }) => width === 1 && used.has(name)))
    .map(({ name }) => name);
  const fits = numberFits(nodes, numeric, rows, target);
  const telling = [
    ...numeric.filter((_, i) => fits[i] >= GIVEAWAY),
    ...[...nodes.categories, ...(nodes.times ?? [])]
      .map(({ name }) => name)
      .filter((name) => {
        if (!used.has(name)) return false;
        const cells = pick(readCells(nodes, name).codes, rows);
        // Being filled in at all may tell.
        return [cells, cells.map((code) => Number(code < 0))].some((own) => categoryFit(own, target) >= GIVEAWAY);
      }),
  ];
  return [...new Set(telling)]
    .slice(0, MOST_NAMED)
    .map(
      (name) =>
        `Column "${name}" alone gives the target away on the training nodes. If it is not known before the outcome, leave it out of features.columns.`,
    );
}

// Signs that a job's scores will not mean what they seem to.
import type { TrainSpec } from "../../spec/job-spec.js";
import { readCells } from "../graph/columns/cells.js";
import type { NodeSet } from "../graph/data.js";
import { keyOf, shuffled } from "../random.js";
import { pick } from "../ranks/share.js";
import type { Split } from "../splits/nodes.js";
import { categoryFit, numberFits, type Target } from "./column-fit.js";
import type { NodeTargets } from "./targets.js";

/** Of training rows. Fewer could agree by chance. */
const FEWEST_ROWS = 30;
const MOST_ROWS = 20_000;
/** The share of the target's variance that one column has to explain. */
const GIVEAWAY = 0.95;
const MOST_NAMED = 3;
const ROWS_AT_ONCE = 1024;

/** `classes` has each row's class, where the head has one for each row. */
export function classWarnings(targets: NodeTargets, classes: Int32Array, split: Split): string[] {
  const { kind, names } = targets.head;
  if (kind === "values") return [];
  return [...(kind === "classes" ? oneClassWarnings(names, classes, split) : []), ...untrainedWarnings(targets, split)];
}

/** Names the classes or labels that are held out and never trained on. */
function untrainedWarnings({ head, loss }: NodeTargets, { train, val, test }: Split): string[] {
  const width = head.names.length;
  const occurring = (parts: Int32Array[]): Set<number> => {
    const found = new Set<number>();
    for (const rows of parts) {
      for (let from = 0; from < rows.length && found.size < width; from += ROWS_AT_ONCE) {
        const wanted = loss(rows.subarray(from, from + ROWS_AT_ONCE));
        if ("classes" in wanted) for (const own of wanted.classes) found.add(own);
        else for (let i = 0; i < wanted.values.length; i++) if (wanted.values[i] === 1) found.add(i % width);
      }
    }
    return found;
  };
  const trained = occurring([train]);
  const untrained = [...occurring([val, test])].filter((own) => !trained.has(own)).sort((a, b) => a - b);
  if (untrained.length === 0) return [];
  const named = untrained.slice(0, MOST_NAMED).map((own) => `"${head.names[own]}"`);
  const others = untrained.length > MOST_NAMED ? ` and ${untrained.length - MOST_NAMED} more` : "";
  const finding = `No training item is of class ${named.join(", ")}${others}, which held-out items are, so the model cannot get those right and its scores are lower.`;
  return [`${finding} Label some for training, or split another way.`];
}

function oneClassWarnings(names: string[], classes: Int32Array, split: Split): string[] {
  return (["val", "test"] as const).flatMap((name) => {
    const rows = split[name];
    if (rows.length === 0 || rows.some((row) => classes[row] !== classes[rows[0]])) return [];
    return `Every "${name}" item is of class "${names[classes[rows[0]]]}", so it has no auc or ap${name === "val" ? ", sets no threshold, and leaves the best epoch to the loss" : ""}. Label more of the others, or split another way.`;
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

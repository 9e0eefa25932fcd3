// Chooses, on the validation part, how far and how strongly a trained model's residuals are spread.

import type { Spreading } from "../../../spec/job-result.js";
import { NO_NODES } from "../../graph/block.js";
import { type Residuals, Spreader } from "../../network/spreading.js";
import type { Correction } from "../../targets/calibration.js";
import { ResidualFit, residualsOf } from "../../targets/residuals.js";
import type { LabelledNodes, ScoreParts, Task } from "../task.js";

/** From the cheapest on. A negative decay suits neighbours whose errors are opposed. */
const REACHES = [
  { hops: 1, decay: 1 },
  ...[2, 4, 8].flatMap((hops) => [0.4, 0.7, 1, -0.7].map((decay) => ({ hops, decay }))),
];
const MOST_HOPS = Math.max(...REACHES.map(({ hops }) => hops));
/** A later reach must promise this many times what an earlier one does. */
const CLEAR_GAIN = 1.02;

export interface SpreadResiduals {
  spreading: Spreading;
  residuals: Residuals;
}

const corrected = (outputs: Float32Array, { scale, shift }: Correction): Float32Array =>
  outputs.map((output, i) => scale * output + shift[i % shift.length]);

/** For each hop, what it adds to `rows` without decay: [rows, width]. */
function addedByHop(spreader: Spreader, { nodeType, width }: Residuals, rows: Int32Array): Float32Array[] {
  const added = Array.from(spreader.fields({ hops: MOST_HOPS, decay: 1 }, false), (field) => {
    const table = field[nodeType] as Float32Array;
    return new Float32Array(rows.length * width).map(
      (_, i) => table[rows[Math.floor(i / width)] * width + (i % width)],
    );
  });
  return added.slice(1);
}

function guessOf(added: Float32Array[], { hops, decay }: Omit<Spreading, "strength">): Float32Array {
  const guess = new Float32Array(added[0].length);
  for (let hop = 0; hop < hops; hop++) {
    const weight = decay ** (hop + 1);
    for (let i = 0; i < guess.length; i++) guess[i] += weight * added[hop][i];
  }
  return guess;
}

/** Of the outputs as `correction` leaves them. */
function trainingResiduals(nodes: LabelledNodes, scoreParts: ScoreParts, correction: Correction): Residuals {
  const { network, split, targets, board } = nodes;
  const outputs = board.outputsOf(split.train, () => scoreParts(["train"]));
  return {
    nodeType: network.description.spec.task.nodeType,
    width: targets.head.names.length,
    rows: split.train,
    values: residualsOf(targets.loss(split.train), corrected(outputs, correction)),
  };
}

const spreaderOf = ({ network, group }: LabelledNodes, residuals: Residuals): Spreader =>
  new Spreader(network.graph, residuals, group.shard?.ranks);

/** [nodes, outputs]: what is added to each node's outputs. A training node gets nothing. A collective call. */
export function offsetsOf(nodes: LabelledNodes, { spreading, residuals }: SpreadResiduals): Float32Array {
  const { nodeType, rows, width } = residuals;
  let spread: Float32Array = new Float32Array();
  for (const field of spreaderOf(nodes, residuals).fields(spreading)) spread = field[nodeType] as Float32Array;
  const offsets = spread.map((value) => spreading.strength * value);
  for (const row of rows) offsets.fill(0, row * width, (row + 1) * width);
  return offsets;
}

/** Nothing unless validation shows a gain beyond chance. The strength is for outputs that are not yet calibrated. A collective call. */
export function chooseSpreading(
  nodes: LabelledNodes,
  validate: Task["validate"],
  scoreParts: ScoreParts,
): SpreadResiduals | undefined {
  const { targets, board } = nodes;
  const sample = board.validationOutputs(validate);
  if (sample.rows.length === 0 || !sample.outputs.every(Number.isFinite)) return undefined;
  // A gain that calibration would bring by itself is none.
  const correction = board.correctionFor(sample);
  const residuals = trainingResiduals(nodes, scoreParts, correction);
  const added = addedByHop(spreaderOf(nodes, residuals), residuals, sample.rows);
  const fit = new ResidualFit(targets.loss(sample.rows), corrected(sample.outputs, correction), residuals.width);
  const { reach } = REACHES.map((reach) => ({ reach, promise: fit.promise(guessOf(added, reach)) })).reduce(
    (best, next) => (next.promise > CLEAR_GAIN * best.promise ? next : best),
  );
  const strength = fit.strength(guessOf(added, reach)) / correction.scale;
  return strength === 0 ? undefined : { spreading: { ...reach, strength }, residuals };
}

/** The same for a run without a validation part, as an earlier run's result says. */
export function repeatSpreading(
  nodes: LabelledNodes,
  scoreParts: ScoreParts,
  spreading: Spreading,
): SpreadResiduals | undefined {
  if (spreading.hops === 0) return undefined;
  const correction = nodes.board.correctionFor({ rows: NO_NODES, outputs: new Float32Array() });
  return {
    spreading: { ...spreading, strength: spreading.strength / correction.scale },
    residuals: trainingResiduals(nodes, scoreParts, correction),
  };
}

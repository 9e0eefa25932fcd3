// Predicting a property of whole molecules.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { sum } from "../../../spec/sums.js";
import { elementSymbol } from "../../graph/elements.js";
import type { MoleculeBatch } from "../../graph/molecule.js";
import { atomGraph } from "../../graph/molecule-batch.js";
import { elementsAmong, type MoleculeAt } from "../../graph/stored-molecules.js";
import type { Graph } from "../../graph/whole.js";
import { takesAnyElement } from "../../models/create.js";
import type { Ranks } from "../../ranks/ranks.js";
import { pick, shareOf } from "../../ranks/share.js";
import type { Split } from "../../splits/nodes.js";
import { Scoreboard } from "../../targets/scoreboard.js";
import { addTogether } from "../../targets/scoring.js";
import { classWarnings } from "../../targets/warnings.js";
import { epochOrder } from "../epoch-order.js";
import type { Batch, TaskWithModel } from "../task.js";
import { noValidationWarnings } from "../task.js";
import { moleculeAblation } from "./ablation.js";
import { moleculeBaselines, type StandardsOf } from "./fingerprint-baseline.js";
import { packMoleculeModel } from "./model-file.js";
import { createMoleculeNetwork, type MoleculeDescription, type MoleculeNetwork } from "./network.js";
import type { ReadAt } from "./reading.js";
import type { Shapes } from "./shape-inputs.js";
import { type GraphTargets, untrainedWarnings } from "./targets.js";
import { type TrainingMolecules, withTraining } from "./training-molecules.js";

export interface MoleculeData {
  moleculeAt: ReadAt;
  /** The atomic numbers that the model has an input for. */
  elements: number[];
  standard?: MoleculeDescription["standard"];
  shapes?: Shapes;
  split: Split;
  strata: Int32Array;
  targets: GraphTargets;
  splitWarnings: string[];
  standardsOf: StandardsOf;
  training(): TrainingMolecules;
}

interface BatchOfMolecules extends Batch {
  molecules: MoleculeBatch;
}

/** Under `precomputeBases`, a molecule's harmonics are kept from its first batch on. */
function batchMaker(
  { description, join, harmonics: harmonicsOf }: MoleculeNetwork,
  moleculeAt: ReadAt,
): (rows: Int32Array) => MoleculeBatch {
  const plain = (rows: Int32Array): MoleculeBatch => join(Array.from(rows, moleculeAt));
  if (!harmonicsOf || !description.spec.runtime.precomputeBases) return plain;
  const kept = new Map<number, Float32Array>();
  const keptOf = (row: number): Float32Array => {
    const values = kept.get(row) ?? harmonicsOf(join([moleculeAt(row)]));
    kept.set(row, values);
    return values;
  };
  return (rows) => {
    const batch = plain(rows);
    const pieces = Array.from(rows, keptOf);
    const harmonics = new Float32Array(sum(pieces.map(({ length }) => length)));
    let at = 0;
    for (const piece of pieces) {
      harmonics.set(piece, at);
      at += piece.length;
    }
    return { ...batch, harmonics };
  };
}

function warningsOf({ val, test }: Split, { spec, elements }: MoleculeDescription, moleculeAt: MoleculeAt): string[] {
  const warnings = noValidationWarnings(val.length, "molecules");
  const held = new Set([val, test].flatMap((rows) => elementsAmong(moleculeAt, rows)));
  const unseen = [...held].filter((element) => !elements.includes(element)).map(elementSymbol);
  if (unseen.length > 0) {
    const outcome = takesAnyElement(spec.model)
      ? "The model answers for molecules that do, by the element's place in the periodic table."
      : "Validation and test molecules that do count in the scores, but predictions refuse them.";
    warnings.push(`No training molecule has ${unseen.join(" or ")}. ${outcome} Add some to the training split.`);
  }
  return warnings;
}

export function createGraphTask(
  spec: TrainSpec,
  ranks: Ranks,
  {
    moleculeAt,
    elements,
    standard,
    shapes,
    split,
    strata,
    targets,
    splitWarnings,
    standardsOf,
    training,
  }: MoleculeData,
): TaskWithModel {
  const { head, offsets } = targets;
  const network = createMoleculeNetwork({ spec, head, elements, offsets, standard, ...shapes }, () =>
    Array.from(split.train, moleculeAt),
  );
  const batchOf = batchMaker(network, moleculeAt);
  const board = new Scoreboard(targets, split, new Map());
  const score = (name: SplitName): Scores => {
    const rows = split[name];
    const own = pick(rows, shareOf(rows, ranks));
    const width = head.names.length;
    const size = Math.max(spec.sampler.batchSize, 32);
    const values = new Float32Array(own.length * width);
    for (let from = 0; from < own.length; from += size) {
      const inferred = network.infer(batchOf(own.subarray(from, from + size)));
      for (const [i, { outputs }] of inferred.entries()) values.set(outputs, (from + i) * width);
    }
    return addTogether(ranks, board.scorer(name), own, values).scores();
  };
  const validate = (): Scores | undefined => (split.val.length > 0 ? score("val") : undefined);
  const itemsOf = epochOrder(split.train, spec.seed);

  return {
    params: network.params,
    head,
    board,
    calibrate: () => board.calibrate(validate, network.params.readout),
    warnings: () => [
      ...splitWarnings,
      ...warningsOf(split, network.description, moleculeAt),
      ...classWarnings(targets, strata, split),
      ...untrainedWarnings(targets),
    ],
    pack: (weights) => withTraining(packMoleculeModel(network.description, weights), training()),
    details: () => board.details(),
    baselines: () => moleculeBaselines(board, spec, standardsOf),
    ablation: (work) => moleculeAblation(network, { moleculeAt, split, targets }, work),
    itemCount: split.train.length,
    sample(request): BatchOfMolecules {
      const whole = itemsOf(request);
      const items = pick(whole, shareOf(whole, ranks, request.index));
      const molecules = batchOf(items);
      return { items, ...(ranks.size > 1 && { whole }), molecules, blocks: [atomGraph(molecules)] };
    },
    targets: ({ items }) => targets.loss(items),
    fetch: () => ({ input: {}, learned: new Map(), metrics: () => ({}), dispose() {} }),
    outputs: ({ molecules, blocks }: BatchOfMolecules, _, dropoutKey) =>
      network.run(molecules, blocks[0] as Graph, dropoutKey).outputs,
    validate,
    finalScores: () =>
      Object.fromEntries(SPLITS.filter((name) => split[name].length > 0).map((name) => [name, score(name)])),
    dispose: () => network.params.dispose(),
  };
}

// Predicting a property of whole molecules.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { Scores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import { sum } from "../../../spec/sums.js";
import { type GraphData, MOLECULE_TYPE } from "../../graph/data.js";
import { elementSymbol } from "../../graph/elements.js";
import type { MoleculeBatch } from "../../graph/molecule.js";
import { atomGraph } from "../../graph/molecule-batch.js";
import { type Graph, nodeSet } from "../../graph/whole.js";
import { ALONE, type Ranks } from "../../ranks/ranks.js";
import { pick, shareOf } from "../../ranks/share.js";
import type { Inheritance } from "../../splits/earlier-parts.js";
import { type Split, splitNodes } from "../../splits/nodes.js";
import { columnTask } from "../../targets/defaults.js";
import { Scoreboard } from "../../targets/scoreboard.js";
import { addTogether } from "../../targets/scoring.js";
import { classWarnings } from "../../targets/warnings.js";
import { epochOrder } from "../epoch-order.js";
import { noValidationWarnings, type Task } from "../task.js";
import { createMoleculeNetwork, type MoleculeDescription, type MoleculeNetwork } from "./network.js";
import { elementsAmong, type MoleculeAt, storedMolecules } from "./stored.js";
import { readGraphTargets } from "./targets.js";

export interface GraphTask extends Task {
  network: MoleculeNetwork;
  split: Split;
  board: Scoreboard;
  warnings: string[];
  dispose(): void;
}

/** Under `precomputeBases`, a molecule's harmonics are kept from its first batch on. */
function batchMaker(
  { description, join, harmonics: harmonicsOf }: MoleculeNetwork,
  moleculeAt: MoleculeAt,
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

function warningsOf({ val, test }: Split, elements: number[], moleculeAt: MoleculeAt): string[] {
  const warnings = noValidationWarnings(val.length, "molecules");
  const held = new Set([val, test].flatMap((rows) => elementsAmong(moleculeAt, rows)));
  const unseen = [...held].filter((element) => !elements.includes(element)).map(elementSymbol);
  if (unseen.length > 0) {
    warnings.push(
      `No training molecule has ${unseen.join(" or ")}. Validation and test molecules that do count in the scores, but predictions refuse them. Add some to the training split.`,
    );
  }
  return warnings;
}

/** A stored model has an input for each of its own elements, and for no other. */
function elementsFor(found: number[], origin?: MoleculeDescription): number[] {
  if (!origin) return found;
  const unknown = found.filter((element) => !origin.elements.includes(element)).map(elementSymbol);
  if (unknown.length === 0) return origin.elements;
  const reason = `Training molecules have ${unknown.join(" and ")}, for which the model that the job starts from has no input.`;
  throw unworkable("new-element", "/from", `${reason} Take them out, or leave out "from" to train a new model.`);
}

export function createGraphTask(
  data: GraphData,
  spec: TrainSpec,
  ranks: Ranks = ALONE,
  { origin, earlierParts }: Inheritance<MoleculeDescription> = {},
): GraphTask {
  const [nodes, moleculeAt] = [nodeSet(data, MOLECULE_TYPE), storedMolecules(data)];
  const { strata, fit, checkCodes } = readGraphTargets(nodes, columnTask(spec), moleculeAt, origin);
  const split = splitNodes(nodes, strata, spec.split, earlierParts);
  const elements = elementsFor(elementsAmong(moleculeAt, split.train), origin);
  const targets = fit(split.train, elements);
  const { head, offsets } = targets;
  const network = createMoleculeNetwork({ spec, head, elements, offsets }, () => Array.from(split.train, moleculeAt));
  const batchOf = batchMaker(network, moleculeAt);
  const board = new Scoreboard(targets, split);
  const score = (name: SplitName): Scores => {
    const rows = split[name];
    const [own, width] = [pick(rows, shareOf(rows, ranks)), head.names.length];
    const [size, values] = [Math.max(spec.sampler.batchSize, 32), new Float32Array(own.length * width)];
    for (let from = 0; from < own.length; from += size) {
      const inferred = network.infer(batchOf(own.subarray(from, from + size)));
      for (const [i, { outputs }] of inferred.entries()) values.set(outputs, (from + i) * width);
    }
    return addTogether(ranks, board.scorer(name), own, values).scores();
  };
  const validate = (): Scores | undefined => (split.val.length > 0 ? score("val") : undefined);
  const itemsOf = epochOrder(split.train, spec.seed);

  return {
    network,
    split,
    board,
    calibrate: () => board.calibrate(validate, network.params.readout),
    checkData: columnTask(spec).unlabelled ? undefined : checkCodes,
    warnings: [...warningsOf(split, elements, moleculeAt), ...classWarnings(targets, strata, split)],
    itemCount: split.train.length,
    sample(request) {
      const whole = itemsOf(request);
      const items = pick(whole, shareOf(whole, ranks, request.index));
      const molecules = batchOf(items);
      return { items, ...(ranks.size > 1 && { whole }), molecules, blocks: [atomGraph(molecules)] };
    },
    targets: ({ items }) => targets.loss(items),
    fetch: () => ({ input: {}, learned: new Map(), metrics: () => ({}), dispose() {} }),
    outputs({ molecules, blocks }, _, dropoutKey) {
      if (!molecules) throw new Error("A graph task's batch needs its molecules.");
      return network.run(molecules, blocks[0] as Graph, dropoutKey).outputs;
    },
    validate,
    finalScores: () =>
      Object.fromEntries(SPLITS.filter((name) => split[name].length > 0).map((name) => [name, score(name)])),
    dispose: () => network.params.dispose(),
  };
}

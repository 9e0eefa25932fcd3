// Chooses a model of molecules, of a size that trains in minutes.

import type { ModelSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport, MoleculesReport } from "../../spec/report.js";
import type { ModelRequest } from "../../spec/requests/training.js";
import { isGeometric, kindOf } from "./create.js";
import { resolveModel } from "./defaults.js";
import type { MoleculeRecipe, Sizes } from "./kind.js";
import { isLayered } from "./kind.js";
import { refuseForeignOptions, takes } from "./options.js";
import { moleculeWeightCount } from "./trace.js";
export const BUDGET_SECONDS = 300;
/** A larger size is chosen only if this many epochs fit the budget. */
const ENOUGH_EPOCHS = 30;
/** A batch of a model of bonds is too little work for more. */
const USEFUL_THREADS = 4;
const QM9_PAIRS = 18.7;
/** Atoms in a cubic ångström of organic matter. */
const DENSITY = 0.1;

const GEOMETRIC_MODEL = "se3-transformer";
const BOND_MODEL = "dmpnn";
const LAYERED_MODEL = "gin";
const SIZES: Sizes = { layers: 3, deepLayers: 3, hidden: 64, narrow: 64, heads: 8, attended: 128, dropout: 0 };

export interface MoleculeFacts {
  report: DatasetReport;
  molecules: MoleculesReport;
  trainCount: number;
  classifies: boolean;
  threads: number;
}

/** In the average molecule. */
export function meanPairs({ atoms, bonds }: MoleculesReport, count: number, cutoff?: number): number {
  if (cutoff === undefined) return bonds / count;
  const each = atoms / count;
  return (each * Math.min(each - 1, (DENSITY * 4 * Math.PI * cutoff ** 3) / 3)) / 2;
}

/** Roughly, from timings on QM9. */
export function epochSeconds(model: ModelSpec, { report, molecules, trainCount, threads }: MoleculeFacts): number {
  const kind = kindOf(model);
  // A molecule meets few of a fingerprint's weights.
  const weights = moleculeWeightCount({ ...model, fingerprint: false }, 1);
  const coreSeconds = isLayered(kind) ? 1e-4 + 3e-9 * weights : kind.coreSeconds(weights);
  const pairs = Math.max(1, meanPairs(molecules, report.nodeTypes[0].count, model.cutoff));
  return (
    (trainCount * coreSeconds * pairs) / QM9_PAIRS / (isGeometric(model) ? threads : Math.min(threads, USEFUL_THREADS))
  );
}

/** The usual kind for the data, unless the request has an option that only another takes. */
function chooseKind(request: ModelRequest, { withoutGeometry, generated = 0 }: MoleculesReport): string {
  const ofBonds = request.cutoff === undefined ? [BOND_MODEL, LAYERED_MODEL] : [LAYERED_MODEL];
  const usual = withoutGeometry + generated > 0 ? [...ofBonds, GEOMETRIC_MODEL] : [GEOMETRIC_MODEL, ...ofBonds];
  const fits = (kind: string): boolean =>
    Object.entries(request).every(([option, value]) => takes(kind, option, value));
  return usual.find(fits) ?? usual[0];
}

function checkGeometry(kind: string, { cutoff }: ModelRequest, molecules: MoleculesReport): void {
  const geometric = isGeometric({ kind });
  if (molecules.withoutGeometry === 0 || (!geometric && cutoff === undefined)) return;
  const reason = `${geometric ? `The "${kind}" model` : "model.cutoff"} needs 3D coordinates, which ${molecules.withoutGeometry} of the molecules lack.`;
  const first = `The first is ${molecules.firstWithoutGeometry?.replace(/\.$/, "")}.`;
  const advice = `Upload 3D structures, or upload with the option "conformers", or ${geometric ? `set model.kind to "${BOND_MODEL}", which reads only the bonds` : "remove model.cutoff"}.`;
  throw unworkable("no-geometry", geometric ? "/model/kind" : "/model/cutoff", `${reason} ${first} ${advice}`);
}

export function resolveMoleculeModel(request: ModelRequest = {}, facts: MoleculeFacts): ModelSpec {
  if (request.direction) {
    const detail = "model.direction applies to a graph, and a molecule's bonds have none. Remove it.";
    throw unworkable("inapplicable-option", "/model/direction", detail);
  }
  const { kind: name = chooseKind(request, facts.molecules) } = request;
  checkGeometry(name, request, facts.molecules);
  const kind = kindOf({ kind: name });
  if (isLayered(kind)) return resolveModel({ pooling: "mean", ...request, kind: name }, SIZES);

  refuseForeignOptions(name, request);
  const candidates = kind
    .candidates(request, facts.trainCount, facts.classifies)
    .map((size) => ({ ...size, ...request, kind: name }));
  const isAffordable = (model: ModelSpec): boolean => ENOUGH_EPOCHS * epochSeconds(model, facts) <= BUDGET_SECONDS;
  const model = candidates.slice(0, -1).find(isAffordable) ?? candidates[candidates.length - 1];
  kind.check?.(model);
  return model;
}

/** The model's size in words, if it was chosen to fit the budget. */
export function chosenSize(request: ModelRequest = {}, model: ModelSpec): string | undefined {
  const kind = kindOf(model);
  if (isLayered(kind) || kind.sizeOptions.some((option) => request[option] !== undefined)) return undefined;
  return kind.describe(model);
}

export function recipeOf(model: ModelSpec, { trainCount, classifies }: MoleculeFacts): MoleculeRecipe {
  const kind = kindOf(model);
  const usual = { batchSize: trainCount < 2000 ? 16 : 64, epochs: 100, learningRate: 0.003 };
  return isLayered(kind) ? usual : (kind.recipe?.(trainCount, classifies) ?? usual);
}

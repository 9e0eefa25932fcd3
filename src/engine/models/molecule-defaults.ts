// Chooses a model of molecules, of a size that trains in minutes.

import { stackSize } from "../../planning/estimates/model.js";
import { meanPairs, se3Weights } from "../../planning/estimates/molecules.js";
import { refuseUnread } from "../../spec/defaults/options.js";
import type { Se3Spec, TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport, MoleculesReport } from "../../spec/report.js";
import type { ModelKind, ModelRequest } from "../../spec/requests/training.js";
import { LAYER_OPTIONS, MODEL_READERS, resolveModel, SE3_OPTIONS } from "./defaults.js";

export const BUDGET_SECONDS = 300;
/** A larger size is chosen only if this many epochs fit the budget. */
const ENOUGH_EPOCHS = 30;
const QM9_PAIRS = 18.7;

/** Largest first, each with the training molecules that it takes to be worth its cost. */
const SIZES = [
  { least: 20_000, size: { layers: 7, degrees: 4, channels: 32, heads: 8 } },
  { least: 5000, size: { layers: 5, degrees: 3, channels: 16, heads: 4 } },
  { least: 0, size: { layers: 3, degrees: 2, channels: 16, heads: 4 } },
];

export interface MoleculeFacts {
  report: DatasetReport;
  molecules: MoleculesReport;
  trainCount: number;
  threads: number;
}

/** Roughly, from timings on QM9. */
export function epochSeconds(
  model: TrainSpec["model"],
  { report, molecules, trainCount, threads }: MoleculeFacts,
): number {
  const coreSeconds =
    model.kind === "se3-transformer"
      ? 2.2e-3 + 5e-9 * se3Weights(model)
      : 1e-4 + 3e-9 * stackSize(model, 6, model.hidden).weights;
  const pairs = Math.max(1, meanPairs(molecules, report.nodeTypes[0].count, model.cutoff));
  return (trainCount * coreSeconds * pairs) / QM9_PAIRS / threads;
}

function chooseKind(request: ModelRequest, { withoutGeometry }: MoleculesReport): ModelKind {
  if (request.heads !== undefined || SE3_OPTIONS.some((option) => request[option] !== undefined))
    return "se3-transformer";
  return withoutGeometry > 0 || LAYER_OPTIONS.some((option) => request[option] !== undefined)
    ? "gin"
    : "se3-transformer";
}

function checkGeometry(kind: ModelKind, { cutoff }: ModelRequest, molecules: MoleculesReport): void {
  const se3 = kind === "se3-transformer";
  if (molecules.withoutGeometry === 0 || (!se3 && cutoff === undefined)) return;
  const reason = `${se3 ? 'The "se3-transformer" model' : "model.cutoff"} needs 3D coordinates, which ${molecules.withoutGeometry} of the molecules lack.`;
  const first = `The first is ${molecules.firstWithoutGeometry?.replace(/\.$/, "")}.`;
  const advice = `Upload 3D structures, or ${se3 ? 'set model.kind to "gin", which reads only the bonds' : "remove model.cutoff"}.`;
  throw unworkable("no-geometry", se3 ? "/model/kind" : "/model/cutoff", `${reason} ${first} ${advice}`);
}

function resolveSe3(request: ModelRequest, facts: MoleculeFacts): Se3Spec {
  refuseUnread("model", MODEL_READERS, request, "se3-transformer");
  const candidates = SIZES.filter(({ least }) => facts.trainCount >= least).map(({ size }): Se3Spec => {
    const { channels = size.channels, channelsDiv = channels % 2 === 0 ? 2 : 1 } = request;
    const heads = [size.heads, 4, 2].find((count) => (channels / channelsDiv) % count === 0) ?? 1;
    return {
      ...size,
      heads,
      channelsDiv,
      pooling: "max",
      norm: true,
      layerNorm: true,
      ...request,
      kind: "se3-transformer",
    };
  });
  const affordable = candidates.find((model) => ENOUGH_EPOCHS * epochSeconds(model, facts) <= BUDGET_SECONDS);
  const model = affordable ?? candidates[candidates.length - 1];
  const { channels, channelsDiv, heads } = model;
  if (channels % (channelsDiv * heads) !== 0) {
    const reason = `${heads} heads cannot share model.channels / model.channelsDiv = ${channels} / ${channelsDiv} channels evenly.`;
    throw unworkable(
      "heads-mismatch",
      "/model/heads",
      `${reason} Make model.channels a multiple of ${channelsDiv * heads}, or change model.heads.`,
    );
  }
  return model;
}

export function resolveMoleculeModel(request: ModelRequest = {}, facts: MoleculeFacts): TrainSpec["model"] {
  const { kind = chooseKind(request, facts.molecules) } = request;
  checkGeometry(kind, request, facts.molecules);
  if (kind === "se3-transformer") return resolveSe3(request, facts);
  return resolveModel(
    { layers: 3, hidden: kind === "gat" ? 16 : 64, dropout: 0, pooling: "mean", ...request, kind },
    facts,
  );
}

import { quoted, type Readers, refuseUnread, withoutUnread } from "../../spec/defaults/options.js";
import { isTyped, typesInWords } from "../../spec/defaults/typed.js";
import type { ModelSpec, TrainSpec } from "../../spec/job-spec.js";
import { unworkable } from "../../spec/problem.js";
import type { DatasetReport } from "../../spec/report.js";
import type { SamplerRequest } from "../../spec/requests/sampler.js";
import type { ModelKind, ModelRequest } from "../../spec/requests/training.js";
import { drawsEdges, layersOf } from "../samplers/defaults.js";

/** From this many training nodes, an epoch has steps enough for a wider model. */
const MANY_NODES = 50_000;
const APPNP_LAYERS = 10;
/** The kinds that can tell node types apart, or need not. */
const TYPED: ModelKind[] = ["sage", "gat", "rgcn", "mlp"];

const LAYERED: ModelKind[] = ["gin", "gcn", "sage", "gat", "appnp", "gcnii", "pna", "rgcn", "mlp"];

export const SE3_OPTIONS = ["degrees", "channels", "channelsDiv", "norm", "layerNorm"] as const;
export const LAYER_OPTIONS = ["hidden", "dropout", "dropInput"] as const;

export const MODEL_READERS: Readers<ModelRequest, ModelKind> = [
  ["heads", ["gat", "se3-transformer"]],
  ...SE3_OPTIONS.map((option): [keyof ModelRequest, ModelKind[]] => [option, ["se3-transformer"]]),
  ...LAYER_OPTIONS.map((option): [keyof ModelRequest, ModelKind[]] => [option, LAYERED]),
  ["bases", ["rgcn"]],
  ["outputHeads", ["gat"]],
  ["alpha", ["appnp", "gcnii"]],
  ["theta", ["gcnii"]],
  ["sharedWeights", ["gcnii"]],
];

export const SKIPPING: ModelKind[] = ["sage", "gat", "rgcn"];
const SKIP_READERS: Readers<ModelRequest, ModelKind> = [["skip", SKIPPING]];

/** A task may turn `skip` on for whichever kinds have it, so only the user's own request is refused for it. */
export function checkSkip(request: ModelRequest = {}, kind: ModelKind): void {
  refuseUnread("model", SKIP_READERS, request, kind);
}

export interface ModelFacts {
  sampler?: SamplerRequest;
  trainCount: number;
  report: DatasetReport;
}

function checkNodeTypes(kind: ModelKind, report: DatasetReport): void {
  if (!isTyped(report) || TYPED.includes(kind)) return;
  const reason = `The "${kind}" model takes graphs of one node type and one relation, and this one has ${typesInWords(report)}.`;
  throw unworkable("several-node-types", "/model/kind", `${reason} Set model.kind to ${quoted(TYPED, " or ")}.`);
}

/** The model of a node or link task. */
export function nodeModel({ model }: Pick<TrainSpec, "model">): ModelSpec {
  if (model.kind === "se3-transformer") throw new Error("The se3-transformer model has no node task.");
  return model;
}

export function resolveModel(request: ModelRequest = {}, { sampler, trainCount, report }: ModelFacts): ModelSpec {
  const { kind = "sage" } = request;
  if (kind === "se3-transformer") {
    const detail =
      'The "se3-transformer" model takes molecules, and this dataset is a graph. Upload a "molecules" part, or choose another model.kind.';
    throw unworkable("needs-molecules", "/model/kind", detail);
  }
  for (const option of report.molecules ? [] : (["pooling", "cutoff"] as const)) {
    if (request[option] === undefined) continue;
    const detail = `model.${option} applies to molecules, and this dataset is a graph. Remove it.`;
    throw unworkable("inapplicable-option", `/model/${option}`, detail);
  }
  refuseUnread("model", MODEL_READERS, request, kind);
  checkNodeTypes(kind, report);
  // Drawn neighbourhoods grow with each layer, so only gas and full can afford APPNP's usual depth.
  const layers = layersOf(sampler) ?? (kind === "appnp" && !drawsEdges(sampler) ? APPNP_LAYERS : 2);
  const many = trainCount >= MANY_NODES;
  const width = many ? 256 : 128;
  const given = {
    kind,
    layers,
    hidden: width,
    dropout: 0.5,
    dropInput: false,
    ...withoutUnread(SKIP_READERS, request, kind),
  };
  const { alpha = 0.1, theta = 0.5, sharedWeights = true, heads = 8, outputHeads = 1, hidden } = request;
  switch (kind) {
    case "gat":
      return { ...given, kind, hidden: hidden ?? Math.ceil(width / heads), heads, outputHeads };
    case "appnp":
      return { ...given, kind, hidden: hidden ?? (many ? width : 64), alpha };
    case "gcnii":
      return { ...given, kind, hidden: hidden ?? (many ? width : 64), alpha, theta, sharedWeights };
    case "pna":
      // A layer has about seven times the weights of GraphSAGE's.
      return { ...given, kind, hidden: hidden ?? width / 2 };
    default:
      return { ...given, kind };
  }
}

// What an uploaded model's file says of itself. Only its header is read here; the predictor tries its tensors.

import { isDeepStrictEqual } from "node:util";
import Type, { type Static, type TSchema } from "#typebox";
import type { NodeDigests } from "../datasets/store/node-digest.js";
import { need } from "../engine/network/description-check.js";
import { isEnsemble, memberFiles } from "../engine/network/ensemble-file.js";
import { checkFormat, METRICS_KEY, NODES_KEY } from "../engine/network/model-file.js";
import { SPLIT_KEY } from "../engine/splits/record.js";
import type { TensorFile } from "../engine/storage/safetensors.js";
import { readTensorFile } from "../engine/storage/safetensors.js";
import { isRegression } from "../engine/targets/defaults.js";
import { taskOf } from "../engine/tasks/table.js";
import { withKinds } from "../planning/schemas.js";
import { learnedTypes } from "../spec/defaults/typed.js";
import { TrainRequest } from "../spec/job-request.js";
import { SplitScores } from "../spec/job-result.js";
import type { TrainSpec } from "../spec/job-spec.js";
import { Problem, unworkable } from "../spec/problem.js";
import { check } from "./validation.js";

export interface ModelHeader {
  spec: TrainSpec;
  /** Of an ensemble's members, or else the model's alone. */
  members: TrainSpec[];
  classes: string[];
  metrics: SplitScores;
  /** Of the types that it learned embeddings for. */
  nodes: NodeDigests;
}

const filled = (schema: object, required: string[]): TSchema => ({ ...schema, required });
const { task, model, features, split } = withKinds(TrainRequest).properties;
const sections = {
  task: filled(task, ["kind", "nodeType", "metric"]),
  model: filled(model, ["kind", "layers"]),
  features: filled(features, ["columns", "scaling"]),
  split: filled(split, ["kind"]),
};

const Digests = Type.Record(Type.String(), Type.Object({ count: Type.Integer({ minimum: 0 }), sha256: Type.String() }));

const Metadata = Type.Object({
  "nodewise.spec": Type.Unsafe<TrainSpec>({
    ...TrainRequest,
    properties: { ...TrainRequest.properties, ...sections },
    required: ["type", "dataset", "name", "seed", "sampler", "optimizer", "stop", "runtime", ...Object.keys(sections)],
  }),
  "nodewise.head": Type.Optional(
    Type.Object({
      kind: Type.Enum(["classes", "labels", "values"]),
      names: Type.Array(Type.String(), { minItems: 1 }),
      mean: Type.Optional(Type.Array(Type.Number())),
      deviation: Type.Optional(Type.Array(Type.Number())),
    }),
  ),
  [METRICS_KEY]: Type.Optional(SplitScores),
  [NODES_KEY]: Type.Optional(Digests),
  [SPLIT_KEY]: Type.Optional(Type.Object({ nodes: Digests })),
});

function checkAgreement({
  "nodewise.spec": spec,
  "nodewise.head": head,
  [NODES_KEY]: nodes = {},
}: Static<typeof Metadata>): void {
  const statistics = [head?.mean, head?.deviation].every((own) => own && own.length === head?.names.length);
  if (isRegression(spec.task) ? head?.kind !== "values" || !statistics : head?.kind === "values")
    throw new Error(`Its outputs are not described as those of a ${spec.task.kind} task.`);
  const unnamed = learnedTypes(spec).find((type) => !Object.hasOwn(nodes, type));
  if (unnamed !== undefined) throw new Error(`It does not say which "${unnamed}" nodes its embeddings belong to.`);
}

type Metadata = Static<typeof Metadata>;

function parseMetadata(metadata: TensorFile["metadata"]): Metadata {
  const present = Object.keys(Metadata.properties).filter((key) => key in metadata);
  const parsed = check(Metadata, Object.fromEntries(present.map((key) => [key, JSON.parse(metadata[key])])));
  checkAgreement(parsed);
  return parsed;
}

/** What the members of one ensemble agree on. */
function questionOf({ "nodewise.spec": { task }, "nodewise.head": head }: Metadata): unknown[] {
  const { kind, nodeType, relation, target, forecast, asOf, after } = task;
  return [kind, nodeType, relation, target, forecast, asOf, after, head?.kind, head?.names];
}

function checkedMembers(header: TensorFile, whole: Metadata): TrainSpec[] {
  const { task, ensemble } = whole["nodewise.spec"];
  const files = memberFiles(header);
  need(taskOf(task).hasEnsembles === true, `A ${task.kind} task has no ensembles.`);
  need(whole["nodewise.head"] !== undefined, "It does not say what its outputs mean.");
  need(files.length > 1 && files.length === ensemble, `It has ${files.length} of its ${ensemble ?? 1} members.`);
  const nodes = JSON.stringify(whole[NODES_KEY] ?? {});
  return files.map(({ metadata }, i) => {
    need(metadata["nodewise.format"] === "1", `Its member ${i} is no plain model.`);
    const member = parseMetadata({ ...metadata, [NODES_KEY]: nodes });
    need(isDeepStrictEqual(questionOf(member), questionOf(whole)), `Its member ${i} predicts something else.`);
    return member["nodewise.spec"];
  });
}

const EXPORT_AGAIN = "Export it again, from GET /v1/models/{ref}/weights.";

/** Turns whatever `read` throws into a refusal of the file. */
function orDamaged<T>(file: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const cause = (error as Error).message.replaceAll(file, "it");
    throw unworkable("damaged-model", "/file", `The file is damaged, or no safetensors file: ${cause} ${EXPORT_AGAIN}`);
  }
}

export function readModelHeader(file: string): ModelHeader {
  const header = orDamaged(file, () => readTensorFile(file, { metadataOnly: true }));
  const { metadata } = header;
  if (!("nodewise.format" in metadata)) {
    const reason = "The file holds tensors, and nothing of the model and columns that they belong to.";
    const advice =
      "Only a file from GET /v1/models/{ref}/weights can be imported; keep its metadata if you rewrite it.";
    throw new Problem(422, "foreign-model", `${reason} ${advice}`);
  }
  checkFormat(header);
  const own = orDamaged(file, () => parseMetadata(metadata));
  return {
    spec: own["nodewise.spec"],
    members: isEnsemble(header) ? orDamaged(file, () => checkedMembers(header, own)) : [own["nodewise.spec"]],
    classes: own["nodewise.head"]?.names ?? [],
    metrics: (own[METRICS_KEY] ?? {}) as SplitScores,
    nodes: own[NODES_KEY] ?? {},
  };
}

// Whether what a model file says of its inputs and outputs holds together. Its numbers become sizes and indices.

import Type, { type TSchema } from "#typebox";
import Value from "#typebox/value";
import { findNamed } from "../../spec/by-name.js";
import { isRelation } from "../../spec/defaults/look-up.js";
import { featuresOf, readsFeatures, typesRead } from "../../spec/defaults/typed.js";
import { totalWidth } from "../../spec/sums.js";
import { derivedWidth } from "../features/derivations.js";
import { derivedName } from "../features/derive.js";
import type { Encoder } from "../features/encoder.js";
import { embeddingName } from "../features/input.js";
import { relationKey } from "../graph/block.js";
import { messageRelations } from "../graph/direction.js";
import { createModel, stateWidth, typesByLayer } from "../models/create.js";
import { checkModelSpec } from "../models/defaults.js";
import type { Params } from "../ops/params.js";
import type { TensorFile } from "../storage/safetensors.js";
import type { Head } from "../targets/head.js";
import { labelWidth } from "./label-input.js";
import { unpackModel } from "./model-file.js";
import type { ModelDescription } from "./network.js";
import { learnedWidthsOf } from "./network.js";
import { relationShape } from "./relations.js";

const Names = Type.Array(Type.String());
const standard = { mean: Type.Number(), deviation: Type.Number({ exclusiveMinimum: 0 }) };
const derivation = (kinds: string[], own: Record<string, TSchema> = {}): TSchema =>
  Type.Object({ kind: Type.Enum(kinds), column: Type.String(), blanks: Type.Boolean(), ...own });

const Derivation = Type.Union([
  derivation(["category"], { values: Names, counts: Type.Optional(Type.Array(Type.Integer({ minimum: 2 }))) }),
  derivation(["bins"], { edges: Type.Array(Type.Number(), { minItems: 3 }), middle: Type.Integer({ minimum: 0 }) }),
  derivation(["boolean", "text", "blank"]),
  derivation(["number"], standard),
  derivation(["date"], { cycles: Type.Array(Type.Number({ exclusiveMinimum: 0 })), ...standard }),
  derivation(["degree"], {
    relation: Type.Array(Type.String(), { minItems: 3, maxItems: 3 }),
    end: Type.Enum(["in", "out"]),
    weight: Type.Optional(Type.String()),
    ...standard,
  }),
]);
const Columns = Type.Array(Type.Object({ name: Type.String(), width: Type.Integer({ minimum: 1 }) }));
const Relations = Type.Array(
  Type.Object({ src: Type.String(), name: Type.String(), dst: Type.String(), reverse: Type.Optional(Type.String()) }),
);
const Threshold = Type.Object({ positive: Type.Enum([0, 1]), margin: Type.Number() });
export function need(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}

export const areDistinct = (values: unknown[]): boolean => new Set(values).size === values.length;

export function checkHead(head: Head): void {
  need(areDistinct(head.names), "Two of its outputs have one name.");
  if (head.kind === "values") {
    const Ceilings = Type.Array(Type.Number({ minimum: 0 }), { minItems: head.names.length });
    need(head.ceilings === undefined || Value.Check(Ceilings, head.ceilings), "Its ceilings do not fit its outputs.");
    const Logs = Type.Array(Type.Boolean(), { minItems: head.names.length });
    need(head.logs === undefined || Value.Check(Logs, head.logs), "Its transforms do not fit its outputs.");
    return;
  }
  const { leaning = head.names.map(() => 0) } = head;
  const fits = Value.Check(Type.Array(Type.Number()), leaning) && leaning.length === head.names.length;
  need(fits, "Its class weights do not fit its outputs.");
  need(Number.isFinite(head.margin ?? 0), "Its labels' threshold is not a number.");
  if (head.threshold === undefined) return;
  need(head.names.length === 2 && Value.Check(Threshold, head.threshold), "Its threshold is not one of two classes.");
}

function checkEncoder(type: string, { columns, derivations }: Encoder, { relations }: ModelDescription): void {
  need(Value.Check(Columns, columns), `The columns of "${type}" do not each have a name and a whole width.`);
  need(areDistinct(columns.map(({ name }) => name)), `The columns of "${type}" list one twice.`);
  need(Value.Check(Type.Array(Derivation), derivations), `A derived input of "${type}" is unknown or incomplete.`);
  const numbers = new Set(derivations.flatMap(({ kind, column }) => (kind === "number" ? column : [])));
  for (const [i, own] of derivations.entries()) {
    const name = `The ${own.kind} input "${own.column}" of "${type}"`;
    const column = columns.at(i - derivations.length);
    const width = derivedWidth(own);
    need(column?.name === derivedName(own) && column.width === width, `${name} has no column of width ${width}.`);
    if (own.kind === "category" && own.counts)
      need(own.counts.length === own.values.length, `${name} has no count for each value.`);
    if (own.kind === "bins") {
      const { edges, middle } = own;
      const rise = edges.every((edge, e) => e === 0 || edge > edges[e - 1]);
      need(rise && middle < edges.length, `${name} has edges that do not rise, or no middle among them.`);
      const isScalar = findNamed(columns, own.column)?.width === 1;
      const isDerived = numbers.has(own.column);
      need(isScalar || isDerived, `${name} is of no number that the model reads.`);
    }
    if (own.kind !== "degree" || !relations) continue;
    const relation = relations.find((one) => isRelation(one, own.relation));
    need(relation?.[own.end === "in" ? "dst" : "src"] === type, `${name} counts the edges of none of its relations.`);
  }
}

export function checkDescription(description: ModelDescription): void {
  const { spec, encoders, head, relations = [] } = description;
  need(
    Value.Check(Relations, relations),
    "Its relations do not each have a source type, a name and a destination type.",
  );
  need(areDistinct(messageRelations(relations, spec.model.direction).map(relationKey)), "It lists a relation twice.");
  checkModelSpec(spec.model);
  const predicted = spec.task.relation;
  need(
    !predicted || relations.some((relation) => isRelation(relation, predicted)),
    "The relation that it predicts is none of its own.",
  );
  for (const [type, encoder] of Object.entries(encoders)) checkEncoder(type, encoder, description);
  if (head) checkHead(head);
}

export function inputWidth(type: string, { columns, knee, fill, shift, scale }: Encoder): number {
  const width = totalWidth(columns);
  if ([knee, fill, shift, scale].every(({ length }) => length === width)) return width;
  throw new Error(`The input statistics of "${type}" do not have its columns' ${width} values.`);
}

export function checkEdgeEncoders(description: ModelDescription): void {
  const { edgeEncoders = {}, relations = [] } = description;
  const keys = new Set(relations.map(relationKey));
  for (const [key, encoder] of Object.entries(edgeEncoders)) {
    need(keys.has(key), `It encodes the edges of "${key}", which is none of its relations.`);
    need(
      encoder.derivations?.every(({ kind }) => kind !== "degree"),
      `The edges of "${key}" cannot have a degree as an input.`,
    );
    checkEncoder(key, encoder, description);
    inputWidth(key, encoder);
  }
}

function learnedWidth(type: string, width: number, { tensors }: TensorFile): number {
  const shape: number[] | undefined = tensors[embeddingName(type)]?.shape;
  if (shape?.length === 2 && shape[1] === width) return width;
  throw new Error(`The stored weights have no tensor "${embeddingName(type)}" of width ${width}.`);
}

/** Builds a file's network on `params`, without any graph. Gives its width, and the names of its learned embeddings. */
export function checkNetworkFile(
  file: TensorFile,
  params: Params,
  headless: boolean,
): { outputs: number; embeddings: string[] } {
  const description = unpackModel(file);
  checkDescription(description);
  checkEdgeEncoders(description);
  const { spec, encoders, head } = description;
  const { relations, edgeInputs } = relationShape(description);
  need(headless || head !== undefined, "It does not say what its outputs mean.");
  const { model } = spec;
  const read = typesRead(spec.task);
  const inputs: Record<string, number> = {};
  const embedded: string[] = [];
  for (const type of typesByLayer(model, relations, read)[0]) {
    const features = featuresOf(spec, type);
    const { embedding } = features;
    inputs[type] = readsFeatures(features) ? inputWidth(type, encoders[type]) : 0;
    if (embedding) inputs[type] += learnedWidth(type, embedding, file);
    if (embedding) embedded.push(type);
    if (type === spec.task.nodeType) inputs[type] += labelWidth(spec, head?.names.length);
  }
  const learned = embedded.filter((type) => inputs[type] === featuresOf(spec, type).embedding);
  const outputs = head?.names.length ?? stateWidth(model);
  const learnedWidths = learnedWidthsOf(spec, embedded);
  createModel(model, { inputs, relations, edgeInputs, outputs, read, learned, learnedWidths, headless: !head }, params);
  return { outputs, embeddings: embedded.map(embeddingName) };
}

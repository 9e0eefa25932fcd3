// Whether what a model file says of its inputs and outputs holds together. Its numbers become sizes and indices.

import Type, { type TSchema } from "typebox";
import Value from "typebox/value";
import { isRelation } from "../../spec/defaults/look-up.js";
import { derivedWidth } from "../features/derivations.js";
import { derivedName } from "../features/derive.js";
import type { Encoder } from "../features/encoder.js";
import { relationKey } from "../graph/block.js";
import { isElement } from "../graph/elements.js";
import { checkModelSpec } from "../models/defaults.js";
import { isLinkTask } from "../targets/defaults.js";
import type { Head } from "../targets/head.js";
import type { MoleculeDescription } from "../tasks/graph/network.js";
import type { ModelDescription } from "./network.js";

const Names = Type.Array(Type.String());
const standard = { mean: Type.Number(), deviation: Type.Number({ exclusiveMinimum: 0 }) };
const derivation = (kinds: string[], own: Record<string, TSchema> = {}): TSchema =>
  Type.Object({ kind: Type.Enum(kinds), column: Type.String(), blanks: Type.Boolean(), ...own });

const Derivation = Type.Union([
  derivation(["category"], { values: Names }),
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
const Relations = Type.Array(Type.Object({ src: Type.String(), name: Type.String(), dst: Type.String() }));
const Threshold = Type.Object({ positive: Type.Enum([0, 1]), margin: Type.Number() });
const Elements = Type.Array(Type.Integer());
const Offsets = Type.Array(Type.Union([Type.Null(), Type.Record(Type.String(), Type.Number())]));

function need(holds: boolean, fault: string): void {
  if (!holds) throw new Error(fault);
}

const areDistinct = (values: unknown[]): boolean => new Set(values).size === values.length;

function checkHead(head: Head): void {
  need(areDistinct(head.names), "Two of its outputs have one name.");
  if (head.kind === "values") return;
  const { leaning = head.names.map(() => 0) } = head;
  const fits = Value.Check(Type.Array(Type.Number()), leaning) && leaning.length === head.names.length;
  need(fits, "Its class weights do not fit its outputs.");
  if (head.threshold === undefined) return;
  need(head.names.length === 2 && Value.Check(Threshold, head.threshold), "Its threshold is not one of two classes.");
}

function checkEncoder(type: string, { columns, derivations }: Encoder, { relations }: ModelDescription): void {
  need(Value.Check(Columns, columns), `The columns of "${type}" do not each have a name and a whole width.`);
  need(areDistinct(columns.map(({ name }) => name)), `The columns of "${type}" list one twice.`);
  need(Value.Check(Type.Array(Derivation), derivations), `A derived input of "${type}" is unknown or incomplete.`);
  for (const [i, own] of derivations.entries()) {
    const [name, column] = [`The ${own.kind} input "${own.column}" of "${type}"`, columns.at(i - derivations.length)];
    const width = derivedWidth(own);
    need(column?.name === derivedName(own) && column.width === width, `${name} has no column of width ${width}.`);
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
  need(areDistinct(relations.map(relationKey)), "It lists a relation twice.");
  const { task, model } = spec;
  checkModelSpec(model);
  if (isLinkTask(task))
    need(
      relations.some((own) => isRelation(own, task.relation)),
      "The relation that it predicts is none of its own.",
    );
  for (const [type, encoder] of Object.entries(encoders)) checkEncoder(type, encoder, description);
  if (head) checkHead(head);
}

export function checkMoleculeDescription({ spec: { model }, head, elements, offsets }: MoleculeDescription): void {
  checkModelSpec(model);
  checkHead(head);
  const known = Value.Check(Elements, elements) && elements.every(isElement) && areDistinct(elements);
  need(known, "Its elements are not distinct atomic numbers.");
  need(
    Value.Check(Offsets, offsets) && offsets.length <= head.names.length,
    "Its atoms' offsets do not fit its outputs.",
  );
}

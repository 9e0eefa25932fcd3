// What a model's file keeps of its input columns, as they were in the dataset that it was trained on.

import Type, { type Static } from "#typebox";
import { Value } from "#typebox/value";
import { need } from "../network/description-check.js";
import type { TensorFile } from "../storage/safetensors.js";
import { Distribution, Frequencies } from "./distribution.js";

const { Optional } = Type;
const PROFILE_KEY = "nodewise.profile";

const NumberProfile = Type.Object({
  column: Type.String(),
  /** One for a scalar, and one for each of a vector's measures. */
  measures: Type.Array(Distribution, { minItems: 1 }),
  /** Of the first measure. */
  fences: Optional(Type.Array(Type.Number(), { minItems: 2, maxItems: 2 })),
});
export type NumberProfile = Static<typeof NumberProfile>;

const CategoryProfile = Type.Object({
  column: Type.String(),
  isBoolean: Optional(Type.Boolean()),
  frequencies: Frequencies,
  /** All its values, where a new one is not to be expected. */
  vocabulary: Optional(Type.Array(Type.String())),
});
export type CategoryProfile = Static<typeof CategoryProfile>;

/** Text has the distribution of its lengths. Times always move, so theirs has no points, and only blanks count. */
const OtherProfile = Type.Object({
  column: Type.String(),
  kind: Type.Enum(["text", "time"]),
  distribution: Distribution,
});
export type OtherProfile = Static<typeof OtherProfile>;

const TableProfile = Type.Object({
  /** A node type, or a relation's two types with its name between them. */
  table: Type.Array(Type.String(), { minItems: 1, maxItems: 3 }),
  /** Where rows have times: their column, and the last of them. */
  time: Optional(Type.Object({ column: Type.String(), end: Type.Number() })),
  numbers: Type.Array(NumberProfile),
  categories: Type.Array(CategoryProfile),
  others: Type.Array(OtherProfile),
});
export type TableProfile = Static<typeof TableProfile>;

export const packProfile = (tables: TableProfile[]): TensorFile => ({
  metadata: { [PROFILE_KEY]: JSON.stringify(tables) },
  tensors: {},
});

/** Nothing for a model that was stored without one. */
export const unpackProfile = ({ metadata }: TensorFile): TableProfile[] | undefined =>
  PROFILE_KEY in metadata ? JSON.parse(metadata[PROFILE_KEY]) : undefined;

const isWhole = ({ points, under, upTo }: Distribution): boolean =>
  under.length === points.length && upTo.length === points.length;

const listsAgree = ({ numbers, categories, others }: TableProfile): boolean =>
  numbers.every(({ measures }) => measures.every(isWhole)) &&
  others.every(({ distribution }) => isWhole(distribution)) &&
  categories.every(({ frequencies: { values, counts } }) => values.length === counts.length);

export function checkProfile(file: TensorFile): void {
  const tables: unknown = PROFILE_KEY in file.metadata ? unpackProfile(file) : [];
  need(
    Value.Check(Type.Array(TableProfile), tables) && tables.every(listsAgree),
    "What it says of its columns' distributions is incomplete.",
  );
}

import Type, { type TObject, type TProperties, type TSchema } from "#typebox";
import { Closed, Nullable } from "./schema.js";

export const Cursor = Type.String({ pattern: "^[0-9]{1,15}$", description: "The `next` of the page before" });

const Paging = {
  limit: Type.Optional(Type.Integer({ minimum: 1, maximum: 1000, description: "Items in a page; by default 50" })),
  cursor: Type.Optional(Cursor),
};

export const ListQuery = <P extends TProperties>(filters: P): TObject<typeof Paging & P> =>
  Closed({ ...Paging, ...filters });

export interface PageRequest {
  limit?: number;
  cursor?: string;
}

export interface Page<T> {
  items: T[];
  next: string | null;
}

export function List<T extends TSchema>(
  item: T,
  description: string,
): TObject<{ items: Type.TArray<T>; next: Type.TUnion<[Type.TString, Type.TNull]> }> {
  const next = Nullable(Type.String({ description: "Pass as `cursor` for the next page" }));
  return Type.Object({ items: Type.Array(item), next }, { description });
}

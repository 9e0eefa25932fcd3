// A table may have 250,000 columns, so a search of its list for each of them would take minutes.

interface Named {
  name: string;
}

/** A shorter list is searched faster than it is indexed. */
const FEWEST_INDEXED = 32;

const indexes = new WeakMap<Named[], { length: number; byName: Map<string, Named> }>();

/** The first item of that name. A list that has been searched may grow, but not change in any other way. */
export function findNamed<Item extends Named>(items: Item[] | undefined, name: string): Item | undefined {
  if (!items || items.length < FEWEST_INDEXED) return items?.find((item) => item.name === name);
  let index = indexes.get(items);
  if (index?.length !== items.length) {
    index = { length: items.length, byName: new Map(items.toReversed().map((item) => [item.name, item])) };
    indexes.set(items, index);
  }
  return index.byName.get(name) as Item | undefined;
}

/** The items that `names` lists, in their own order. */
export function filterNamed<Item extends Named>(items: Item[], names: string[] = []): Item[] {
  const wanted = new Set(names);
  return items.filter(({ name }) => wanted.has(name));
}

export function without(names: string[], unwanted: string[] = []): string[] {
  const dropped = new Set(unwanted);
  return names.filter((name) => !dropped.has(name));
}

// Finds the edges or atoms that matter most to an answer, where there are too many to take each away.

/** The groups that are halved in each round, at least. */
const BEAM = 16;

/**
 * The effects of single `items`. The first `alone` are each tried. The others are taken away in groups, and the groups with
 * the largest effects are halved until single items are left. `effectsOf` measures each of some groups.
 */
export function screened<Item>(
  items: Item[],
  { top, alone = 0 }: { top: number; alone?: number },
  effectsOf: (groups: Item[][]) => number[],
): { item: Item; effect: number }[] {
  const beam = Math.max(BEAM, top);
  const size = Math.ceil((items.length - alone) / (2 * beam));
  let groups = items.slice(0, alone).map((item) => [item]);
  for (let from = alone; from < items.length; from += size) groups.push(items.slice(from, from + size));
  const found: { item: Item; effect: number }[] = [];
  while (groups.length > 0) {
    const measured = effectsOf(groups).map((effect, g) => ({ group: groups[g], effect }));
    for (const { group, effect } of measured) if (group.length === 1) found.push({ item: group[0], effect });
    groups = measured
      .filter(({ group, effect }) => group.length > 1 && effect !== 0)
      .sort((a, b) => Math.abs(b.effect) - Math.abs(a.effect))
      .slice(0, beam)
      .flatMap(({ group }) => [group.slice(0, group.length >> 1), group.slice(group.length >> 1)]);
  }
  return found;
}

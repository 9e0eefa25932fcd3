// Which of a dataset's records are one molecule: its duplicates, salts, stereoisomers and conformers.

import type { StandardAt } from "../../chemistry/dataset.js";
import { constitutionKey } from "../../chemistry/scaffold.js";
import { rowsUpTo } from "../../graph/block.js";
import { MOLECULE_TYPE } from "../../graph/data.js";
import { skeletonKey } from "../../graph/skeleton-key.js";
import { storedMolecules } from "../../graph/stored-molecules.js";
import { nodeSet } from "../../graph/whole.js";
import { mix } from "../../random.js";
import type { GraphWithIds } from "../dataset.js";

/** What the import adds to a title that repeats. */
const COPY_NUMBER = /#\d+$/;

/** Rows have one number in `groups` if they belong together. So do those with one key afterwards, and all of their groups. */
export function joinGroups(groups: Int32Array, keyOf: (row: number) => string | number | undefined): Int32Array {
  const parents = rowsUpTo(groups.length).slice();
  function root(group: number): number {
    let at = group;
    while (parents[at] !== at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  }
  const firsts = new Map<string | number, number>();
  for (const [row, group] of groups.entries()) {
    const key = keyOf(row);
    if (key === undefined) continue;
    const first = firsts.get(key) ?? group;
    firsts.set(key, first);
    parents[root(group)] = root(first);
  }
  return groups.map(root);
}

/** For each row, a row that stands for its molecule. Without standard forms, a salt is not told to be its parent. */
export function findTwins(dataset: GraphWithIds, standardAt?: StandardAt): Int32Array {
  const moleculeAt = storedMolecules(dataset.graph);
  const ids = dataset.ids(MOLECULE_TYPE);
  const rows = rowsUpTo(nodeSet(dataset.graph, MOLECULE_TYPE).count);
  const alike = joinGroups(rows, (row) =>
    standardAt ? constitutionKey(standardAt(row)) : skeletonKey(moleculeAt(row)),
  );
  // Some programs give every record one title, so it counts only with the same atoms, hydrogens aside.
  const formula = (row: number): number => moleculeAt(row).elements.reduce((sum, element) => sum + mix(element - 1), 0);
  return joinGroups(alike, (row) => `${formula(row)} ${ids.idOf(row).replace(COPY_NUMBER, "")}`);
}

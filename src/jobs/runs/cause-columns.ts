// An explanation as columns of a table: for each rank, the cause's name and its effect.

import { DEFAULT_TOP, featureName } from "../../spec/causes.js";
import type { CauseKind, Explanation } from "../../spec/explanation.js";

type Cell = string | number | undefined;

/** By a header without its rank. */
const CELLS: Record<CauseKind, Record<string, (explanation: Explanation, place: number) => Cell>> = {
  features: {
    feature: ({ features }, place) => features?.[place] && featureName(features[place]),
    feature_effect: ({ features }, place) => features?.[place]?.effect,
  },
  edges: {
    edge_src: ({ edges }, place) => edges?.[place]?.src,
    edge_dst: ({ edges }, place) => edges?.[place]?.dst,
    edge_relation: ({ edges }, place) => edges?.[place]?.relation,
    edge_effect: ({ edges }, place) => edges?.[place]?.effect,
  },
  atoms: {
    atom: ({ atoms }, place) => atoms?.[place]?.index,
    atom_effect: ({ atoms }, place) => atoms?.[place]?.effect,
  },
};

export function causeHeaders(kinds: CauseKind[] = ["features", "edges"], top = DEFAULT_TOP): string[] {
  const ranks = Array.from({ length: top }, (_, place) => place + 1);
  const ofKind = (kind: CauseKind): string[] =>
    ranks.flatMap((rank) => Object.keys(CELLS[kind]).map((name) => `${name}_${rank}`));
  return ["explained", ...kinds.flatMap(ofKind)];
}

export const holdsCauseNumbers = (header: string): boolean => /^((feature|edge|atom)_effect|atom)_\d+$/.test(header);

/** Nothing for a header that is not an explanation's. */
export function causeReader(header: string): ((explanation: Explanation) => Cell) | undefined {
  if (header === "explained") return ({ explained }) => explained;
  const [, name, rank] = /^((?:feature|edge|atom)\w*?)_(\d+)$/.exec(header) ?? [];
  const cell = Object.values(CELLS).find((cells) => name in cells)?.[name];
  return cell && ((explanation) => cell(explanation, Number(rank) - 1));
}

import { distance } from "fastest-levenshtein";

const fold = (name: string): string =>
  name
    .slice(0, 200)
    .toLowerCase()
    .replace(/[_\s-]/g, "");

/** The valid name closest to a mistyped one, ignoring case and word separators. */
export function nearestName(typed: string, valid: readonly string[]): string | undefined {
  const target = fold(typed);
  const distances = valid.map((name) => distance(target, fold(name)));
  return valid[distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity))];
}

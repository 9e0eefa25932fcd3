// A job that starts from a stored model splits its items so that it holds out none that the weights were trained on.
import { SPLITS, type SplitName } from "../../spec/defaults/split.js";
import { SPLIT_CODES } from "../graph/data.js";

const { none, train, val, test } = SPLIT_CODES;

/** Of two parts, the one whose items shape the weights more: training, then validation, then the test. */
export const mostSeen = (a: number, b: number): number => (a === none || b === none ? a + b : Math.min(a, b));

/** For each part in the order of dealing, the earlier parts that it takes items from, by preference. */
const SOURCES: Record<SplitName, number[]> = {
  train: [train, none, val, test],
  val: [val, none, test],
  test: [test, none, val],
};

/**
 * One of SPLIT_CODES for each place in `earlier`, which is in random order. Items stay in their earlier parts as far as
 * the sizes allow, and new ones fill the parts up. Where too few items are unseen, the held-out parts shrink alike;
 * the seen ones left over go to training if it `mayGrow`, and otherwise to no part.
 */
export function dealAgain(earlier: Uint8Array, sizes: Record<SplitName, number>, mayGrow: boolean): Uint8Array {
  const unseen = earlier.reduce((count, part) => count + Number(part !== train), 0);
  const room = { ...sizes };
  if (unseen < sizes.val + sizes.test) {
    room.val = Math.round((unseen * sizes.val) / (sizes.val + sizes.test));
    room.test = unseen - room.val;
    if (mayGrow) room.train = earlier.length - unseen;
  }
  const parts = new Uint8Array(earlier.length);
  for (const name of SPLITS) {
    for (const source of SOURCES[name]) {
      for (let i = 0; i < earlier.length && room[name] > 0; i++) {
        if (earlier[i] !== source || parts[i] !== none) continue;
        parts[i] = SPLIT_CODES[name];
        room[name]--;
      }
    }
  }
  return parts;
}

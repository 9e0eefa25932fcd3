/** An addition changes more than its own rows, so the whole dataset is to be imported again. The message says why. */
export class NeedsRewrite extends Error {}

export function rewriteUnless(holds: unknown, reason: string): asserts holds {
  if (!holds) throw new NeedsRewrite(reason);
}

// An ensemble's effects are the means of its members'. Each member screens on its own, and then measures the leading
// causes that only others found.

import { CAUSE_KINDS, type CauseKind, type Causes, type Explanation } from "../../spec/explanation.js";
import type { Prediction } from "../../spec/prediction.js";
import { mean } from "../../spec/sums.js";
import type { Head } from "../targets/head.js";
import { type Cause, causeKey, explainedOutput, type Inquiry, largestEffects } from "../tasks/explanation.js";

/** One member's explanations of all the items. */
export type MemberExplainer = (inquiry: Inquiry) => Promise<Explanation[]>;

/** One member's causes of one kind, by key. Causes of the same name are told apart by their order. */
function byKey(causes: Cause[] = []): Map<string, Cause> {
  const keyed = new Map<string, Cause>();
  for (const cause of causes) {
    let key = causeKey(cause);
    while (keyed.has(key)) key += "+";
    keyed.set(key, cause);
  }
  return keyed;
}

/** One item's causes of one kind. */
class PooledCauses {
  private readonly members: Map<string, Cause>[];
  private readonly leaders: { key: string; cause: Cause }[];

  constructor(
    readonly kind: CauseKind,
    explanations: Explanation[],
    kept: number,
  ) {
    this.members = explanations.map((explanation) => byKey(explanation[kind]));
    const all = new Map(this.members.flatMap((causes) => [...causes]));
    this.leaders = largestEffects(
      Array.from(all, ([key, cause]) => ({ key, cause, effect: this.meanOf(key) })),
      kept,
    );
  }

  unmeasuredBy(member: number): Cause[] {
    return this.leaders.filter(({ key }) => !this.members[member].has(key)).map(({ cause }) => cause);
  }

  add(member: number, explanation: Explanation): void {
    this.members[member] = new Map([...byKey(explanation[this.kind]), ...this.members[member]]);
  }

  means(): Cause[] {
    return this.leaders.map(({ key, cause }) => ({ ...cause, effect: this.meanOf(key) }));
  }

  /** A member that does not read a cause owes nothing to it. */
  private meanOf(key: string): number {
    return mean(this.members.map((causes) => causes.get(key)?.effect ?? 0));
  }
}

const listsOf = (pools: PooledCauses[], listOf: (pool: PooledCauses) => Cause[]): Causes =>
  Object.fromEntries(pools.map((pool) => [pool.kind, listOf(pool)]));

/** `predictions` are the ensemble's. */
export async function meanEffects(
  head: Head,
  predictions: Prediction[],
  members: MemberExplainer[],
  inquiry: Inquiry,
): Promise<Explanation[]> {
  const guides = predictions.map((prediction, item) =>
    prediction.error ? {} : { explained: head.names[explainedOutput(head, prediction, inquiry, item)] },
  );
  const each: Explanation[][] = [];
  // The members would all draw a molecule alike.
  for (const explain of members)
    each.push(await explain({ ...inquiry, guides, drawing: inquiry.drawing && each.length === 0 }));
  const ofItem = predictions.map((_, item) => each.map((explanations) => explanations[item]));
  const pools = ofItem.map((explanations) =>
    CAUSE_KINDS.filter((kind) => explanations.some((explanation) => explanation[kind])).map(
      (kind) => new PooledCauses(kind, explanations, 2 * inquiry.top),
    ),
  );
  for (const [member, explain] of members.entries()) {
    if (pools.flat().every((pool) => pool.unmeasuredBy(member).length === 0)) continue;
    const lacking = guides.map((guide, item) => ({
      ...guide,
      causes: listsOf(pools[item], (pool) => pool.unmeasuredBy(member)),
    }));
    for (const [item, more] of (await explain({ ...inquiry, guides: lacking, drawing: false })).entries())
      for (const pool of pools[item]) pool.add(member, more);
  }
  return predictions.map((prediction, item) => {
    const error = prediction.error ?? ofItem[item].find((explanation) => explanation.error)?.error;
    if (error) return { ...prediction, error };
    const [{ drawing }] = ofItem[item];
    const causes = listsOf(pools[item], (pool) => pool.means());
    return { ...prediction, ...guides[item], ...causes, ...(drawing && { drawing }) };
  });
}

import * as tf from "@tensorflow/tfjs-core";
import { expect, it } from "vitest";
import { bySource, turnedRound } from "../../../../src/engine/graph/pairs.js";
import { Params } from "../../../../src/engine/ops/params.js";
import { createDecoder } from "../../../../src/engine/tasks/link/decoder.js";
import { createLinkLoss } from "../../../../src/engine/tasks/link/loss.js";
import type { LinkSpec } from "../../../../src/engine/tasks/link/options.js";
import { kernels } from "../../../../src/engine/tensor/active.js";
import { onEveryBackend, tidily } from "../../backends.js";
import { expectGradients } from "../../differences.js";
import { Draws } from "../../draws.js";

const [USERS, ITEMS, WIDTH] = [4, 6, 11];
const train = { sources: Int32Array.of(0, 0, 1, 2, 3, 3, 3), destinations: Int32Array.of(0, 1, 2, 2, 1, 4, 5) };
const isLinked = (u: number, v: number) => train.sources.some((own, i) => own === u && train.destinations[i] === v);

function setting(loss: LinkSpec["loss"], negatives: number, shared: number[], negativeGroups: number) {
  const draws = new Draws(3);
  const relation = ["user", "buys", "item"];
  const task = {
    relation,
    loss,
    negatives,
    negativeGroups,
    sharedNegatives: shared.length / negativeGroups,
    decoder: "dot",
    ...(loss === "contrastive" && { temperature: 0.5 }),
  } as LinkSpec;
  const ids = { ...train, negatives: draws.integers(7 * negatives, ITEMS), shared: Int32Array.from(shared) };
  const links = { ids, rows: ids };
  const own = createLinkLoss(task, bySource([turnedRound(train)], ITEMS), USERS);
  const decode = createDecoder(task, WIDTH, new Params(0));
  return {
    ids,
    tables: [USERS, ITEMS].map((rows) => tf.tensor(draws.floats(rows * WIDTH), [rows, WIDTH])),
    targets: own.targets(links),
    logits: ([user, item]: tf.Tensor[]) => own.logits(decode({ user, item }), links),
  };
}

const dot = (a: number[], b: number[]) => a.reduce((sum, value, c) => sum + value * b[c], 0);
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

// User 3 is linked to all of the second list, so it has no negative there.
const CASES = (["contrastive", "bce"] as const).flatMap((loss) =>
  [
    { negatives: 3, shared: [] },
    { negatives: 0, shared: [1, 4, 5, 1] },
    { negatives: 2, shared: [0, 1, 2, 3, 4, 5, 3, 3, 0, 2] },
  ].map((own) => ({ loss, groups: 1, ...own })),
);
// Of five groups, the last has no user.
CASES.push(
  { loss: "contrastive", groups: 2, negatives: 0, shared: [0, 3, 2, 4, 2, 3] },
  { loss: "contrastive", groups: 5, negatives: 1, shared: [3, 1, 0, 3, 2, 5, 1, 4, 0, 0] },
);

onEveryBackend(() => {
  it.each(CASES)(
    "gives $loss against $negatives own negatives and $shared in $groups groups, and its gradient",
    tidily(({ loss, negatives, shared, groups }) => {
      const { ids, tables, targets, logits } = setting(loss, negatives, shared, groups);
      const [users, items] = tables.map((table) => table.arraySync() as number[][]);
      const score = (u: number, v: number) =>
        dot(users[u], items[v]) /
        (loss === "bce" ? 1 : 0.5 * Math.sqrt(dot(users[u], users[u]) * dot(items[v], items[v])));
      const losses = [...ids.sources].map((u, i) => {
        const against = [
          ...ids.negatives.subarray(i * negatives, (i + 1) * negatives),
          ...shared.filter((v, at) => Math.floor((at * groups) / shared.length) === u % groups && !isLinked(u, v)),
        ];
        const [own, odds] = [score(u, ids.destinations[i]), against.map((v) => Math.exp(score(u, v)))];
        if (loss === "contrastive") return Math.log(Math.exp(own) + sum(odds)) - own;
        return (Math.log1p(Math.exp(-own)) + sum(odds.map(Math.log1p))) / (1 + negatives + shared.length);
      });
      expect(kernels().loss(logits(tables), targets).summary.dataSync()[0]).toBeCloseTo(sum(losses) / losses.length, 4);
      expectGradients(tables, targets, logits);
    }),
  );
});

import * as tf from "@tensorflow/tfjs-core";
import fc from "fast-check";
import { expect, it } from "vitest";
import { bySource } from "../../../../src/engine/graph/pairs.js";
import { below, keyOf } from "../../../../src/engine/random.js";
import { createLinkEvaluation } from "../../../../src/engine/tasks/link/evaluation.js";
import type { LinkSizes } from "../../../../src/engine/tasks/link/known-links.js";
import { EvaluationNegatives } from "../../../../src/engine/tasks/link/negatives.js";
import { dotScorer } from "../../../../src/engine/tasks/ranking/scorer.js";
import { onEveryBackend, tidily, withoutLeaks } from "../../backends.js";
import { asPairs, range, wholeVectors } from "./examples.js";

const PARTS = ["train", "val", "test"] as const;
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const mean = (values: number[]) => sum(values) / values.length;

const splitOf = ([train, val, test]: number[][][], symmetric = false) => ({
  train: asPairs(train),
  val: asPairs(val),
  test: asPairs(test),
  unused: asPairs([]),
  symmetric,
});

/** The metrics by their definitions. `parts` list a symmetric pair both ways. */
function naive(parts: number[][][], part: number, sizes: LinkSizes, score: (u: number, v: number) => number) {
  const links = bySource([asPairs(parts.flat())], sizes.sources);
  const negatives = new EvaluationNegatives(links, sizes, keyOf(0, "evaluation negatives"));
  const cases = parts[part].map(([u, v]) => {
    const others = Array.from(negatives.of(u), (w) => score(u, w));
    const place = parts[part].filter(([from, to]) => from === u && to < v).length;
    return { own: score(u, v), others, rival: others[place % others.length] };
  });
  const ranked = cases.filter(({ others }) => others.length > 0);
  const win = (a: number, b: number) => (Math.sign(a - b) + 1) / 2;
  const ranks = ranked.map(({ own, others }) => 1 + sum(others.map((other) => win(other, own))));
  const of = (list: number[][], u: number) => list.filter(([from]) => from === u).map(([, v]) => v);
  const gain = (hits: number[]) => sum(hits.slice(0, 20).map((hit, place) => hit / Math.log2(place + 2)));
  const lists = [...new Set(parts[part].map(([u]) => u))].map((u) => {
    const [wanted, known] = [of(parts[part], u), of(parts.slice(0, part).flat(), u)];
    const open = range(sizes.destinations).filter((v) => !known.includes(v) && !(sizes.sameType && v === u));
    const top = open.sort((a, b) => score(u, b) - score(u, a) || a - b).slice(0, 20);
    const hits = top.map((v) => Number(wanted.includes(v)));
    return {
      canMiss: open.length > 20,
      recall: sum(hits) / wanted.length,
      ndcg: gain(hits) / gain(wanted.map(() => 1)),
    };
  });
  return {
    auc: mean(cases.flatMap(({ own }) => ranked.map(({ rival }) => win(own, rival)))),
    mrr: mean(ranks.map((rank) => 1 / rank)),
    hits_10: ranked.some(({ others }) => others.length >= 10)
      ? mean(ranks.map((rank) => Number(rank <= 10)))
      : Number.NaN,
    recall_20: lists.some(({ canMiss }) => canMiss) ? mean(lists.map(({ recall }) => recall)) : Number.NaN,
    ndcg_20: ranked.length > 0 ? mean(lists.map(({ ndcg }) => ndcg)) : Number.NaN,
    loss:
      cases.length > 0 && ranked.length === 0
        ? 0
        : mean(ranked.map(({ own, others }) => Math.log(sum([own, ...others].map(Math.exp))) - own)),
  };
}

const near = (scores: Record<string, number>) =>
  Object.fromEntries(Object.entries(scores).map(([name, x]) => [name, Number.isNaN(x) ? x : expect.closeTo(x, 8)]));

onEveryBackend(() => {
  it("gives the metrics by their definitions, for a model and for most-popular", () => {
    const check = (destinations: number, kind: string, part: number, seed: number) => {
      const [sameType, symmetric] = [kind !== "two types", kind === "symmetric"];
      const sizes = { sources: sameType ? destinations : 4, destinations, sameType };
      const all = range(sizes.sources).flatMap((u) => range(destinations).map((v) => [u, v]));
      const pairs = all.filter(([u, v]) => !symmetric || u <= v);
      const parts = range(3).map((own) => pairs.filter((_, i) => below(seed, i, 3 + (pairs.length >> 6)) === own));
      const directed = parts
        .map((list) => list.filter(([u, v]) => !sameType || u !== v))
        .map((list) => (symmetric ? [...list, ...list.map(([u, v]) => [v, u])] : list));
      const { vectors, score } = wholeVectors(sizes.sources, destinations, seed);
      const evaluation = createLinkEvaluation(splitOf(parts, symmetric), sizes, 0);
      const scores = withoutLeaks(() => evaluation.scores(dotScorer(vectors), PARTS[part]));
      expect(scores).toEqual(near(naive(directed, part, sizes, score)));
      const links = range(destinations).map((v) => directed[0].filter(([, to]) => to === v).length);
      const { loss: _, ...popular } = naive(directed, part, sizes, (_, v) => links[v]);
      expect(evaluation.popular(PARTS[part]).scores).toEqual(near(popular));
    };
    const kinds = fc.constantFrom("two types", "directed", "symmetric");
    const property = fc.property(fc.integer({ min: 1, max: 130 }), kinds, fc.nat(2), fc.nat(), tidily(check));
    fc.assert(property, { seed: 1, numRuns: 10 });
  });

  const byItem = (sources: number, scores: number[]) => ({
    queries: tf.tensor(range(sources).map(() => [1])),
    catalogue: tf.tensor(scores, [scores.length, 1]),
  });

  it(
    "uses the one pair that is not linked, and gives NaN where there is nothing to measure",
    tidily(() => {
      const train = [0, 1].flatMap((u) => range(3).map((v) => [u, v]));
      const split = splitOf([train, [], range(2).map((v) => [2, v])]);
      const evaluation = createLinkEvaluation(split, { sources: 3, destinations: 3, sameType: false }, 0);
      const vectors = byItem(3, [3000, 1000, 2000]);
      expect(evaluation.negatives).toBe(1);
      expect(evaluation.scores(dotScorer(vectors), "test")).toMatchObject({ auc: 0.5, mrr: 0.75, loss: 500 });
      expect(evaluation.scores(dotScorer(vectors), "train")).toMatchObject({
        auc: Number.NaN,
        mrr: Number.NaN,
        recall_20: Number.NaN,
      });
      expect(Object.values(evaluation.scores(dotScorer(vectors), "val"))).toEqual(new Array(6).fill(Number.NaN));
    }),
  );

  it(
    "ranks a positive that ties with 99 negatives at 50.5, and one that is NaN last",
    tidily(() => {
      const sizes = { sources: 1, destinations: 300, sameType: false };
      const evaluation = createLinkEvaluation(splitOf([[], [], [[0, 7]]]), sizes, 0);
      const scores = (value: number) => evaluation.scores(dotScorer(byItem(1, new Array(300).fill(value))), "test");
      expect(scores(1)).toMatchObject({ auc: 0.5, mrr: 1 / 50.5, hits_10: 0, loss: expect.closeTo(Math.log(100), 9) });
      expect(scores(Number.NaN)).toMatchObject({ auc: Number.NaN, mrr: 0.01, recall_20: 0 });
    }),
  );

  it(
    "keeps to one sample of the sources when they are capped",
    tidily(() => {
      // Half of the sources find their link, so a sample of seven has a recall in sevenths.
      const split = splitOf([[], range(40).map((u) => [u, u]), []]);
      const evaluation = createLinkEvaluation(split, { sources: 40, destinations: 40, sameType: false }, 0);
      const vectors = byItem(40, range(40));
      const sample = evaluation.scores(dotScorer(vectors), "val", 7);
      expect(evaluation.scores(dotScorer(vectors), "val", 40).recall_20).toBe(0.5);
      expect(range(6).map((i) => (i + 1) / 7)).toContain(sample.recall_20);
      expect(evaluation.scores(dotScorer(vectors), "val", 7)).toEqual(sample);
    }),
  );
});

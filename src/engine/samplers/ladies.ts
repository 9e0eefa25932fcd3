// LADIES (Zou et al.) and its Poisson form: a layer draws a budget of nodes, and keeps every edge that they send.
// A node's score is the sum of its edges' squared weights, once each destination's weights add up to 1.

import { DRAW_OPTIONS, MAX_INT32 } from "../../spec/requests/sampler.js";
import { uniform } from "../random.js";
import { Candidates } from "./candidates.js";
import { inEdges, weightSums } from "./in-edges.js";
import type { Draw, DrawingKind, DrawSource } from "./kind.js";
import { Race } from "./race.js";
import { Sieve } from "./sieve.js";
import { BATCH_SIZE, drawnSizes } from "./sizes.js";

/** LADIES' published budgets for a batch of 1,024, output layer first. Each deeper layer gets the first once more. */
const BUDGETS = [5000, 11_000, 16_000];
const MAX_ITERATIONS = 50;
const TOLERANCE = 1e-4;

/** The c for which Σ min(1, c·score) is the budget. */
function poissonScale({ ids, values }: Candidates, budget: number): number {
  const scores = new Float64Array(ids.length);
  for (let i = 0; i < ids.length; i++) scores[i] = values[ids[i]];
  let scale = 0;
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    let certain = 0;
    let open = 0;
    for (let i = 0; i < scores.length; i++) {
      if (scale * scores[i] < 1) open += scores[i];
      else certain++;
    }
    if (certain + scale * open >= budget * (1 - TOLERANCE)) break;
    scale = (budget - certain) / open;
  }
  return scale;
}

/** Draws `budget` candidates in proportion to their scores, and zeroes the scores of the rest. */
function eliminate({ ids, values }: Candidates, budget: number, key: number): void {
  const race = new Race(budget);
  for (let i = 0; i < ids.length; i++) race.enter(ids[i], values[ids[i]], uniform(key, ids[i]));
  const winners = race.finish();
  const scores = Float64Array.from(winners, (node) => values[node]);
  for (let i = 0; i < ids.length; i++) values[ids[i]] = 0;
  for (let i = 0; i < winners.length; i++) values[winners[i]] = scores[i];
}

/** A budget of −1 keeps every edge. */
function ladiesDraw({ relation, sourceCount }: DrawSource, poisson: boolean): Draw {
  const candidates = new Candidates(sourceCount);
  const sieve = new Sieve(relation);
  const zeros = poisson ? undefined : new Int32Array(sourceCount);
  return (destinations, { reach: budget, key }) => {
    const edges = inEdges(relation, destinations);
    if (budget < 0) return sieve.all(edges);
    const scales = weightSums(edges).sums.map((sum) => sum * sum);
    candidates.collect(edges, scales, "squares");
    const odds = { scales, importance: candidates.values };
    const crowded = candidates.ids.length > budget;
    if (poisson) {
      if (!crowded) return sieve.all(edges);
      scales.fill(poissonScale(candidates, budget));
      return sieve.byOdds(edges, { key }, odds);
    }
    if (crowded) eliminate(candidates, budget, key);
    // Variates of zero keep every node that still has a score. The score stands in for its probability, under a scale
    // that cancels in the weights and is small enough that none is capped at 1.
    scales.fill(2 ** -64);
    return sieve.byOdds(edges, { key, words: zeros }, odds);
  };
}

function defaultBudgets(layers: number, seeds: number): number[] {
  const published = (hop: number): number => BUDGETS[hop] ?? published(hop - 1) + BUDGETS[0];
  const scaled = (hop: number): number => Math.min(MAX_INT32, Math.ceil((published(hop) * seeds) / BATCH_SIZE));
  return Array.from({ length: layers }, (_, layer) => scaled(layers - 1 - layer));
}

export const ladies: DrawingKind = {
  summary: "Each layer draws a fixed budget of nodes, favouring those that many of its nodes hear",
  blocks: "drawn",
  options: { budgets: DRAW_OPTIONS.budgets, prob: DRAW_OPTIONS.prob, mask: DRAW_OPTIONS.mask },
  defaults: ({ budgets }, { layers, seeds }) => ({ budgets: budgets ?? defaultBudgets(layers, seeds) }),
  refuses: { ranks: "draws each layer for the whole batch at once, so a share of the batch would get other edges" },
  blockSizes: drawnSizes,
  draw: (source) => ladiesDraw(source, false),
};

export const poissonLadies: DrawingKind = {
  ...ladies,
  summary: "As ladies, but each node is drawn independently, so the budget is met on average",
  draw: (source) => ladiesDraw(source, true),
};

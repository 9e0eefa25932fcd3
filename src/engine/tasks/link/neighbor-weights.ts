// The `neighbors` decoder: score = dot product + Σ weight · √statistic.
//
// As in BUDDY (Chamberlain et al., 2023) and NCN (Wang et al., 2024), the nodes' vectors are joined by what the pair has in
// common, which no vector of one node can tell. Here the weights are chosen on the validation links, and not trained: the
// vectors fit the training links far better than any others, so those would make the statistics look needless.

import type { NeighborWeight, Scores } from "../../../spec/job-result.js";
import type { Params } from "../../ops/params.js";
import { assignAll } from "../../ops/params.js";
import type { Variable } from "../../tensor/tensor.js";
import { type ClosePairs, closePairScorer } from "../ranking/close-pairs.js";
import { dotScorer, type LinkScorer } from "../ranking/scorer.js";
import type { LinkVectors } from "../ranking/vectors.js";
import type { LinkSpec } from "./options.js";
import { type PairStatistics, type Statistic, statisticsFor } from "./pair-statistics.js";

/** In logits. Under the last, the dot product only breaks the statistic's ties, so the baseline is among the choices. */
const WEIGHTS = [0, 0.5, 1, 2, 4, 8, 16, 32, 128, 4096];
/** The other statistics are tried at these multiples of the first one's best weight. */
const MULTIPLES = [0.5, 2];
/** Candidates with this share of the best merit are as good. */
const AS_GOOD = 0.995;
/** Where nothing can be validated. */
const USUAL_WEIGHT = 4;
const NAME = "neighbors.weight";

interface Trial extends NeighborWeight {
  merit: number;
  loss: number;
}

/** The model's weight of each statistic, of which at most one is above zero. All are zero until one is chosen. */
export class NeighborWeights {
  private readonly statistics: Statistic[];
  private readonly weights: Variable;
  private repeated?: NeighborWeight;

  constructor({ relation }: LinkSpec, params: Params) {
    this.statistics = statisticsFor(relation[0] === relation[2]);
    this.weights = params.buffer(NAME, [this.statistics.length], 0);
  }

  get chosen(): NeighborWeight {
    const weights = this.weights.dataSync<"float32">();
    const place = Math.max(
      0,
      weights.findIndex((weight) => weight > 0),
    );
    return { statistic: this.statistics[place], weight: weights[place] };
  }

  set chosen({ statistic, weight }: NeighborWeight) {
    const values = Float32Array.from(this.statistics, (name) => (name === statistic ? weight : 0));
    assignAll(new Map([[NAME, this.weights]]), { [NAME]: { shape: [values.length], values } });
  }

  /** A repeated run makes no choice of its own. */
  repeat(chosen: NeighborWeight | undefined): void {
    this.repeated = chosen;
  }

  /** Without `chooseOnValidation`, a model that was trained before keeps its weight. */
  settle(chooseOnValidation?: () => void): void {
    if (this.repeated) this.chosen = this.repeated;
    else if (chooseOnValidation) chooseOnValidation();
    else if (this.chosen.weight === 0) this.chosen = { statistic: this.statistics[0], weight: USUAL_WEIGHT };
  }

  /** Of those that `validate` scores best, it takes the one of the lowest loss, so that scores stay logits. */
  choose(metric: string, validate: (candidate: NeighborWeight) => Scores): void {
    const [first, ...others] = this.statistics;
    const trial = (statistic: Statistic, weight: number): Trial => {
      const scores = validate({ statistic, weight });
      return { statistic, weight, merit: meritOf(scores, metric), loss: scores.loss };
    };
    const trials = WEIGHTS.map((weight) => trial(first, weight));
    const { weight } = bestOf(trials);
    for (const statistic of weight > 0 ? others : [])
      trials.push(...MULTIPLES.map((multiple) => trial(statistic, multiple * weight)));
    this.chosen = bestOf(trials);
  }
}

function bestOf(trials: Trial[]): Trial {
  const bar = AS_GOOD * Math.max(...trials.map(({ merit }) => merit));
  return trials.filter(({ merit }) => merit >= bar).sort((a, b) => a.loss - b.loss)[0];
}

export const createNeighborWeights = (task: LinkSpec, params: Params): NeighborWeights | undefined =>
  task.decoder === "neighbors" ? new NeighborWeights(task, params) : undefined;

/** A ranking's other scores multiply the job's metric, since one alone is too noisy to choose among so many by. */
function meritOf(scores: Scores, metric: string): number {
  if (metric === "loss") return 1;
  const known = [metric, "ndcg_20", "mrr"].map((name) => scores[name]).filter((score) => !Number.isNaN(score));
  return known.reduce((product, score) => product * score, 1);
}

/** What each close pair adds to its dot product. With `turned`, for a destination's sources. */
export function neighborBonuses(
  statistics: PairStatistics,
  { statistic, weight }: NeighborWeight,
  turned = false,
): ClosePairs {
  const closeTo = statistics(statistic, turned);
  return (node) => {
    const { items, bonuses: values } = closeTo(node);
    const bonuses = new Float32Array(items.length);
    for (let i = 0; i < items.length; i++) bonuses[i] = weight * Math.sqrt(values[i]);
    return { items, bonuses };
  };
}

export const neighborScorer = (
  vectors: LinkVectors,
  statistics: PairStatistics,
  chosen?: NeighborWeight,
): LinkScorer =>
  chosen && chosen.weight > 0 ? closePairScorer(vectors, neighborBonuses(statistics, chosen)) : dotScorer(vectors);

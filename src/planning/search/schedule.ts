// When a search starts a trial, what that trial may learn from, and how long it may take.

import type { TrainSpec } from "../../spec/job-spec.js";
import { MAX_TRIALS } from "../../spec/requests/search.js";
import { sum } from "../../spec/sums.js";
import { proposeSeed, proposeSettings, type SearchFacts } from "./proposals.js";
import { type Rivals, rivalsOf } from "./pruning.js";
import { byMerit, type Finished, type Proposal } from "./trials.js";

/** Without a clock, trial n waits for trial n − LAG and knows nothing of later ones, so it is the same however many run at once. */
export const LAG = 4;
/** A search whose first trials all fail has a fault that no setting mends. */
const MOST_FIRST_FAILURES = 8;

/** All parts have about this many times the training examples. */
const REFIT_GROWTH = 1.5;

/** Shares of a budget in seconds. */
const SHARES = {
  firstTrial: 3 / 4,
  laterTrial: 1 / 3,
  /** From here on the best settings get more seeds, */
  seedsFrom: 2 / 3,
  /** and by here the other trials have made way for them. */
  settingsUntil: 3 / 4,
  /** With less left, a trial starts only if an earlier one needed no more. */
  worthTrying: 1 / 20,
  mostFinalWork: 1 / 2,
};

export interface Assignment {
  proposal: Proposal;
  /** After this long it keeps its best epoch so far. */
  seconds?: number;
  rivals?: Rivals;
}

/** `finished` are all that have ended. */
export interface SearchState extends SearchFacts {
  /** The numbers of the trials that are running. */
  running: number[];
  elapsedSeconds: number;
  trainCount: number;
}

/** Each member is built again and scores every part, which takes many times as long as validation does. */
function finalSeconds({ job, finished, trainCount }: SearchState): number {
  const members = byMerit(finished, job.task.metric).slice(0, job.ensemble);
  const each = members.map(({ run }) =>
    run ? run.setupSeconds + run.validationSeconds * (3 + Math.min(10, trainCount / run.validationCount)) : 0,
  );
  const refits = job.refit ? members.map(({ run }) => REFIT_GROWTH * (run?.secondsToBest ?? 0)) : [];
  return sum([...each, ...refits]);
}

function assign(
  job: TrainSpec,
  proposal: Proposal | undefined,
  known: Finished[],
  seconds?: number,
): Assignment | undefined {
  if (!proposal) return undefined;
  return { proposal, seconds, rivals: proposal.repeats === undefined ? rivalsOf(known, job.task.metric) : undefined };
}

const allFailed = (trials: Finished[]): boolean =>
  trials.length >= MOST_FIRST_FAILURES && !trials.some(({ run }) => run);

function nextByCount(state: SearchState, interrupted: Proposal | undefined): Assignment | undefined {
  const number = interrupted?.number ?? state.proposed.length + 1;
  const known = state.finished.filter((trial) => trial.number <= number - LAG);
  if (known.length < number - LAG || allFailed(known)) return undefined;
  return assign(state.job, interrupted ?? proposeSettings({ ...state, finished: known }), known);
}

function nextByClock(state: SearchState, interrupted: Proposal | undefined, budget: number): Assignment | undefined {
  const { job, finished, proposed, elapsedSeconds } = state;
  const left = budget - elapsedSeconds - Math.min(finalSeconds(state), SHARES.mostFinalWork * budget);
  const times = finished.flatMap(({ run }) => run?.secondsToBest ?? []);
  // There must be a model to store, however short the budget is.
  const needsModel = times.length === 0 && state.running.length === 0;
  if (allFailed(finished) || (!needsModel && left <= Math.min(SHARES.worthTrying * budget, ...times))) return undefined;
  const isFirst = (interrupted?.number ?? proposed.length + 1) === 1;
  const seconds = Math.min(left, budget * (isFirst ? SHARES.firstTrial : SHARES.laterTrial));
  if (interrupted) return assign(job, interrupted, finished, seconds);
  const seed = (): Assignment | undefined => assign(job, proposeSeed(state, seconds), finished, seconds);
  const settings = (most: number): Assignment | undefined =>
    assign(job, proposeSettings(state), finished, Math.min(seconds, most));
  if ((job.ensemble ?? 1) === 1) return settings(seconds);
  if (elapsedSeconds >= SHARES.seedsFrom * budget) return seed() ?? settings(seconds);
  return settings(SHARES.settingsUntil * budget - elapsedSeconds) ?? seed();
}

/** Nothing if no trial should start now. If none is running either, the search is over. */
export function nextTrial(state: SearchState): Assignment | undefined {
  const { seconds, trials = MAX_TRIALS } = state.job.search ?? {};
  const taken = new Set([...state.running, ...state.finished.map(({ number }) => number)]);
  const interrupted = state.proposed.find(({ number }) => !taken.has(number));
  if (!interrupted && state.proposed.length >= trials) return undefined;
  return seconds === undefined ? nextByCount(state, interrupted) : nextByClock(state, interrupted, seconds);
}

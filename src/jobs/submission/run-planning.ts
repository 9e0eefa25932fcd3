// Planning takes a time that follows the dataset's report. That for a wide table is done off the server's thread.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { PLANNING, type PlanFacts } from "../../planning/plan.js";
import { Problem } from "../../spec/problem.js";
import type { ChildResult } from "../processes/messages.js";

/** About 10,000 columns, whose plan takes 50 ms. A thread takes several times that to start. */
const LONGEST_INLINE_REPORT = 3_000_000;
/** About one for each preset and each model. */
const PLANS_FOR_CHOICES = 20;

// This file lies as deep under src/ as under dist/, and a thread can only run the compiled form.
const THREAD = new URL("../../../dist/jobs/submission/planning-thread.js", import.meta.url);

type Step = keyof typeof PLANNING;
type Input<Name extends Step> = Parameters<(typeof PLANNING)[Name]>[1];
type Output<Name extends Step> = ReturnType<(typeof PLANNING)[Name]>;

/** Threads take turns, so that a burst of submissions takes one core and one report's memory. */
let lastTurn: Promise<unknown> = Promise.resolve();

async function inThread(workerData: object): Promise<unknown> {
  const thread = new Worker(THREAD, { workerData, execArgv: [] });
  const [result] = (await once(thread, "message").finally(() => thread.terminate())) as [ChildResult<unknown>];
  if (result.kind === "failed") throw Problem.fromBody(result.error);
  return (result as { value: unknown }).value;
}

export async function runPlanning<Name extends Step>(
  step: Name,
  facts: PlanFacts,
  input: Input<Name>,
): Promise<Output<Name>> {
  const plans = step === "choices" ? PLANS_FOR_CHOICES : 1;
  if (plans * facts.dataset.report.length <= LONGEST_INLINE_REPORT)
    return PLANNING[step](facts, input as never) as Output<Name>;
  const turn = lastTurn.then(() => inThread({ step, facts, input }));
  lastTurn = turn.then(
    () => {},
    () => {},
  );
  return turn as Promise<Output<Name>>;
}

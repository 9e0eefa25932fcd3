// `update`: add rows, train the aliased model further, and move the alias if the new model is no worse.
// It always starts from the aliased model, so while the alias stays, the examples that are new to it add up.

import { ApiError, type Dataset, type Job, type Model } from "../../client/index.js";
import { DatasetOptions } from "../../spec/dataset-options.js";
import { TrainRequest } from "../../spec/job-request.js";
import type { Invocation } from "../command.js";
import type { Session } from "../connection.js";
import { datasetLines, jobLines, referenceOf } from "../reports/records.js";
import { fieldsFrom, JOB_FLAGS } from "../request-flags.js";
import { UsageError } from "../settings.js";
import { note } from "../terminal.js";
import { checked } from "../training-plan.js";
import { addRows, type NewRows } from "./new-rows.js";
import { type Changes, retrain } from "./retraining.js";

export interface UpdatePlan {
  name: string;
  alias: string;
  /** The dataset's name. */
  base?: string;
  rows: NewRows;
  changes: Changes;
}

const EXIT_CODES = { moved: 0, current: 0, failed: 1, unknown: 1, "too-few": 3, worse: 4 };
type Outcome = keyof typeof EXIT_CODES;

/** The command sets these itself. */
const SET_FIELDS = ["name", "from", "compare", "refit", "search"] as const;

export function planUpdate({ operands: [reference, ...files], flags }: Invocation): UpdatePlan {
  const [, name, alias] = /^([^@]+)@([A-Za-z][^@]*)$/.exec(reference) ?? [];
  if (!alias)
    throw new UsageError(`"${reference}" names no alias. Give the model and its alias, as in churn@production.`);
  const base = flags.base as string | undefined;
  if (base?.includes("@")) throw new UsageError(`Rows go to a dataset's newest version, so give --base without "@".`);
  const { dataset: _, ...changes } = checked(TrainRequest, { ...fieldsFrom(JOB_FLAGS, flags, "spec"), dataset: "any" });
  const fixed = SET_FIELDS.find((field) => field in changes);
  if (fixed) throw new UsageError(`An update cannot take "${fixed}". Remove it from --spec, or use "nodewise train".`);
  const options = checked(DatasetOptions, fieldsFrom({}, flags, "options")) as DatasetOptions;
  return { name, alias, base, rows: { files, options }, changes };
}

const hasCode = (error: unknown, code: string): boolean => error instanceof ApiError && error.problem.code === code;

/** An alias that does not exist yet is first pointed at the newest version. */
async function aliasedModel({ client, signal }: Session, { name, alias }: UpdatePlan): Promise<Model> {
  try {
    return await client.getModel(`${name}@${alias}`, { signal });
  } catch (error) {
    if (!hasCode(error, "model-not-found")) throw error;
    const newest = await client.getModel(name, { signal });
    note(`There is no alias "${alias}" yet, so it starts at the newest version, ${referenceOf(newest)}.`);
    return client.setAlias(newest, alias, { expected: null, signal });
  }
}

async function datasetName({ client, signal }: Session, model: Model): Promise<string> {
  if (model.dataset) return (await client.getDataset(model.dataset, { signal })).name;
  throw new UsageError(`${referenceOf(model)} was imported without a dataset. Name one with --base.`);
}

/** Another run of the same update may have moved it there already. */
async function moveAlias({ client, signal }: Session, alias: string, from: Model, to: Model): Promise<void> {
  await client.setAlias(to, alias, { expected: from.version, signal }).catch(async (error) => {
    if (!hasCode(error, "alias-moved") || !(await client.getModel(to.id, { signal })).aliases.includes(alias))
      throw error;
  });
}

interface Update {
  outcome: Outcome;
  /** What the alias pointed at, and what the job made. */
  previous: Model;
  model?: Model;
  dataset: Dataset;
  job?: Job;
}

function conclusion({ outcome, previous, model = previous, dataset }: Update, alias: string): string {
  const aliased = `${previous.name}@${alias}`;
  const stays = `${aliased} stays at ${referenceOf(previous)}`;
  const made = referenceOf(model);
  return {
    moved: `${aliased} moved from ${referenceOf(previous)} to ${made}.`,
    current: `${stays}, which was trained on all of ${referenceOf(dataset)}.`,
    failed: `${stays}, since no model was made. The rows are kept.`,
    unknown: `${stays}. To serve ${made}, move the alias yourself; later updates can then compare.`,
    "too-few": `${stays}: too few examples are new to compare it with ${made}. They count towards the next update.`,
    worse: `${stays}, since ${made} scores worse. The next update tries again with more examples.`,
  }[outcome];
}

export async function runUpdate(session: Session, plan: UpdatePlan): Promise<void> {
  const { client, signal } = session;
  const previous = await aliasedModel(session, plan);
  const base = plan.base ?? (await datasetName(session, previous));
  const dataset = await addRows(session, base, plan.rows, previous.spec.task?.nodeType);
  note(...datasetLines(dataset));
  function report(found: Pick<Update, "outcome" | "model" | "job">): void {
    const update = { ...found, previous, dataset };
    const detail = conclusion(update, plan.alias);
    session.answer({ ...update, detail }, [...(found.job ? jobLines(found.job) : []), detail]);
    process.exitCode = EXIT_CODES[found.outcome];
  }
  if (previous.job && previous.spec.refit && previous.dataset === dataset.id) return report({ outcome: "current" });

  const job = await retrain(session, previous, dataset.id, plan.changes);
  const { model: made, comparison } = job.result ?? {};
  if (made && comparison) {
    const model = await client.getModel(made, { signal });
    const outcome = comparison.verdict === "no-worse" ? "moved" : comparison.verdict;
    if (outcome === "moved") await moveAlias(session, plan.alias, previous, model);
    report({ outcome, model: await client.getModel(made, { signal }), job });
  } else report({ outcome: "failed", job });
  await session.deliver(job, signal);
}

// A bare name means its newest version, so a model that was given no name joins only those that answer its question.

import { isDeepStrictEqual } from "node:util";
import type { EntityManager } from "typeorm";
import type { JobSpec, TrainSpec } from "../spec/job-spec.js";
import { modelName, questionOf } from "../spec/model-names.js";
import type { JobPlan, Naming } from "./job-plan.js";
import { lockNames } from "./versions.js";

/** The name's newest model, and the jobs that will add to it. One statement, so a job that ends meanwhile is seen. */
async function holdersOf(manager: EntityManager, project: string, name: string, since?: Date): Promise<TrainSpec[]> {
  // Postgres's JSON operators refuse a document that holds "\u0000", so the jobs are narrowed down as text.
  const rows = await manager.query<{ spec: JobSpec; isModel: boolean; createdAt: Date }[]>(
    `(SELECT spec, true AS "isModel", created_at AS "createdAt" FROM models
      WHERE project = $1 AND name = $2 ORDER BY version DESC LIMIT 1)
     UNION ALL
     SELECT spec, false, created_at FROM jobs
     WHERE project = $1 AND status IN ('queued', 'running') AND strpos(spec::text, $3) > 0`,
    [project, name, JSON.stringify(name)],
  );
  return rows
    .filter(({ createdAt }) => !since || createdAt > since)
    .flatMap(({ spec, isModel }) => (spec.type === "train" && (isModel || spec.name === name) ? [spec] : []));
}

/** The first of the spec's possible names that answers no other question. It stays so until the transaction ends. */
export async function chooseModelName(
  manager: EntityManager,
  project: string,
  spec: TrainSpec,
  { since }: Naming = {},
): Promise<string> {
  await lockNames(manager, "model", project);
  const question = questionOf(spec.task);
  for (let choice = 0; ; choice++) {
    const name = modelName(spec, choice);
    const holders = await holdersOf(manager, project, name, choice === 0 ? since : undefined);
    if (holders.every(({ task }) => isDeepStrictEqual(questionOf(task), question))) return name;
  }
}

/** The plan with its final name, and without `naming`. */
export async function settleModelName<Plan extends JobPlan>(
  manager: EntityManager,
  project: string,
  { naming, ...plan }: Plan,
): Promise<Omit<Plan, "naming">> {
  const { spec, warnings } = plan;
  if (!naming || spec.type !== "train") return plan;
  const name = await chooseModelName(manager, project, spec, naming);
  if (name === spec.name) return plan;
  const warning = `The model "${spec.name}" answers another question, so this one is called "${name}".`;
  return { ...plan, spec: { ...spec, name }, warnings: [...warnings, warning] };
}

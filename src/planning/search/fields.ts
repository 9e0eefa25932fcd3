// A request's settings by their paths, such as "model.hidden".

import type { TSchema } from "#typebox";
import type { TaskDefinition } from "../../engine/tasks/definition.js";
import { TrainRequest } from "../../spec/job-request.js";
import type { Fields } from "../../spec/requests/search.js";
import { withKinds } from "../schemas.js";

/** The sections whose defaults may depend on one another. */
export const SECTIONS = ["task", "split", "features", "model", "sampler", "optimizer", "stop"] as const;

type Sections = Partial<Record<(typeof SECTIONS)[number], object>>;

/** Whether a field says what is predicted, or of which examples. Trials take those from the job. */
export function isQuestion({ search }: TaskDefinition, path: string): boolean {
  const [section, name] = path.split(".");
  return section === "split" || (section === "task" && !search.methods?.includes(name));
}

export const fieldsOf = (request: Sections): Fields =>
  Object.fromEntries(
    SECTIONS.flatMap((section) =>
      Object.entries(request[section] ?? {})
        .filter(([, value]) => value !== undefined)
        .map(([name, value]) => [`${section}.${name}`, value]),
    ),
  );

/** The request with these fields in place of all its sections. */
export function withFields(request: TrainRequest, fields: Fields): TrainRequest {
  const result = { ...request };
  for (const section of SECTIONS) {
    const entries = Object.entries(fields).flatMap(([path, value]) =>
      path.startsWith(`${section}.`) ? [[path.slice(section.length + 1), value]] : [],
    );
    if (entries.length > 0) result[section] = Object.fromEntries(entries);
    else delete result[section];
  }
  return result;
}

export const fieldsWhere = <Value>(
  fields: Record<string, Value>,
  holds: (path: string) => boolean,
): Record<string, Value> => Object.fromEntries(Object.entries(fields).filter(([path]) => holds(path)));

/** The schema of each field that a space may name, unless it is the job's question. Giveaways are settled once for all trials. */
export function variableFields(): Map<string, TSchema> {
  const sections = withKinds(TrainRequest).properties;
  const all = SECTIONS.flatMap((section) =>
    Object.entries((sections[section] as { properties: Record<string, TSchema> }).properties).map(
      ([name, schema]) => [`${section}.${name}`, schema] as const,
    ),
  );
  return new Map(all.filter(([path]) => path !== "features.giveaways"));
}

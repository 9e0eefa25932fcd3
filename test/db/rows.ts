// Rows for tests in which no real dataset or run is needed.

import assert from "node:assert/strict";
import type { Database } from "../../src/db/database.js";
import type { DatasetRow, JobRow } from "../../src/db/entities.js";
import { newId } from "../../src/db/ids.js";
import type { JobEvent } from "../../src/spec/job-reply.js";
import type { JobResult } from "../../src/spec/job-result.js";
import type { JobSpec } from "../../src/spec/job-spec.js";
import type { NodeTypeReport } from "../../src/spec/report.js";

export const PROJECT = "default";
export const FOREVER = new AbortController().signal;
export const RESULT: JobResult = { backend: "js", timing: {}, peakMemoryBytes: 0, peakTensorBytes: 0 };

export function queueDataset(database: Database, name: string, source: object = {}): Promise<DatasetRow> {
  return database.datasets.create({ id: newId("ds"), project: PROJECT, name, source });
}

/** Only while no worker is running, which would claim it first. */
export async function addDataset(
  database: Database,
  name: string,
  nodeTypes: NodeTypeReport[] = [],
): Promise<DatasetRow> {
  const { id } = await queueDataset(database, name);
  const claimed = await database.importQueue.claim();
  assert.equal(claimed?.id, id);
  const report = { nodeTypes, relations: [], files: [] };
  await database.importQueue.succeed(claimed, { kind: "graph", counts: {}, warnings: [], report });
  return database.datasets.get(PROJECT, id);
}

/** `tags` tell a fake run what to do. */
export function addJob(
  database: Database,
  dataset: string,
  tags: object = {},
  name = "model",
  runtime: object = { backend: "auto" },
): Promise<JobRow> {
  const spec = { type: "train", dataset, name, tags, runtime } as JobSpec;
  return database.jobs.create(PROJECT, async () => ({ spec, warnings: [] }));
}

/** Follows a job's events up to the first that meets `stop`, or to its end. */
export async function eventsOf(database: Database, id: string, stop?: (e: JobEvent) => boolean): Promise<JobEvent[]> {
  const events: JobEvent[] = [];
  for await (const page of database.events.follow(id, 0, FOREVER)) {
    events.push(...page);
    if (stop && page.some(stop)) break;
  }
  return events;
}

export const statusesIn = (events: JobEvent[]): string[] => events.flatMap(({ status }) => status ?? []);

export const countFromOne = (length: number): number[] => Array.from({ length }, (_, i) => i + 1);

// What must hold after every fault.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { pino } from "pino";
import { isAlive, isEmbeddedDatabase } from "./processes.mjs";
import { until } from "./waiting.mjs";

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

export const answerDigest = ({ predictions }) => digest(JSON.stringify(predictions));

function filesIn(folder) {
  const names = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true }).sort() : [];
  return names.filter((name) => fs.statSync(path.join(folder, name)).isFile());
}

/** Less the header, which holds ids. */
async function weightsOf(client, model) {
  const bytes = await client.get(`/v1/models/${model}/weights`);
  return digest(bytes.subarray(8 + Number(bytes.readBigUInt64LE())));
}

/** For each resource, what must not depend on faults. */
export const CONTENT = {
  async datasets(rig, id) {
    const { status, counts, error } = await rig.client.get(`/v1/datasets/${id}`);
    const folder = rig.path("datasets", id);
    // Partitions are added by the jobs that need them.
    const names = filesIn(folder).filter((name) => !name.includes("partition"));
    return {
      status,
      counts,
      error,
      files: names.map((name) => [name, digest(fs.readFileSync(path.join(folder, name)))]),
    };
  },

  async jobs({ client }, id) {
    const { status, error, result } = await client.get(`/v1/jobs/${id}`);
    assert.equal(status, "succeeded", `${id} is ${status}: ${error?.detail}`);
    const events = await client.list(`/v1/jobs/${id}/events`);
    assert(
      events.every(({ seq }, i) => seq === i + 1),
      `The events of ${id} have a gap or a repeat`,
    );
    const statuses = events.flatMap((event) => event.status ?? []).join(" ");
    assert.match(statuses, /^queued running ((failed )?queued running )*succeeded$/);
    const curve = events.filter(({ metrics }) => metrics);
    const summaryOf = ({ number, changes, val, status }) => JSON.stringify([number, changes, val, status]);
    return {
      trials: result.trials?.map(summaryOf),
      trialEvents: new Set(events.flatMap(({ trial }) => (trial ? summaryOf(trial) : []))),
      chosenTrials: result.chosenTrials,
      weights: await weightsOf(client, result.model),
      metrics: result.metrics,
      split: digest(await client.get(`/v1/jobs/${id}/split`)),
      curve: curve.map(({ type, step, metrics }) => `${type} ${step} ${metrics.train_loss} ${metrics.val_loss}`),
    };
  },

  models: async ({ client }, id) => ({ weights: await weightsOf(client, id) }),
};

const STRAY_CHUNKS = "SELECT DISTINCT model_id FROM model_chunks WHERE model_id NOT IN (SELECT id FROM models)";

function strayFiles(rig) {
  const idsOf = (kind) => rig.ledger.filter(({ resource }) => resource === kind).map(({ id }) => id);
  const others = (parent, kept) =>
    rig.names(parent).flatMap((name) => (kept.includes(name) ? [] : `${parent}/${name}`));
  const surplus = idsOf("jobs").flatMap((id) => {
    const files = filesIn(rig.path("jobs", id));
    const kinds = files.map((name) => path.basename(name).replace(/-\d+/, "")).sort();
    // The checkpoint may be an earlier attempt's.
    const isTidy = `${kinds}` === "checkpoint.safetensors,split.csv" && rig.names("jobs", id).length <= 2;
    return isTidy ? [] : `jobs/${id}/{${files}}`;
  });
  const sockets = fs.readdirSync(rig.temp).filter((name) => name.startsWith("nodewise"));
  return [
    ...others("uploads", []),
    ...others("scratch", []),
    ...others("datasets", idsOf("datasets")),
    ...others("jobs", idsOf("jobs")),
    ...surplus,
    ...(sockets.length > (rig.postgres ? 0 : 1) ? sockets : []),
  ];
}

function strayProcesses(rig) {
  const roots = [...rig.commands].map(({ child }) => child.pid);
  const isWanted = (one) => roots.includes(one.pid) || (roots.includes(one.parent) && isEmbeddedDatabase(one));
  const current = rig.processes;
  const orphans = rig.witnesses.filter((one) => isAlive(one) && !current.some(({ pid }) => pid === one.pid));
  return [...current.filter((one) => !isWanted(one)), ...orphans].map(({ pid, command }) => `${pid} ${command}`);
}

async function assertNoStrays(rig) {
  const isClean = async () => {
    await rig.ageLeftovers();
    const chunks = (await rig.postgres?.query(STRAY_CHUNKS)) ?? [];
    const strays = [...strayFiles(rig), ...strayProcesses(rig), ...chunks.map((row) => `chunks of ${row.model_id}`)];
    assert(strays.length === 0, `Left behind: ${strays.join(", ")}`);
    return true;
  };
  await until("the strays to go", isClean, { seconds: 25, everyMs: 250 });
}

export async function assertContent(rig, { resource, id, expected }) {
  const found = await CONTENT[resource](rig, id);
  for (const [part, value] of Object.entries(expected))
    assert.deepEqual(found[part], value, `${id} differs from an undisturbed run in its ${part}`);
}

/** All that was acknowledged is there, once and whole, and nothing else is. */
export async function assertIntact(rig) {
  for (const entry of rig.ledger) await assertContent(rig, entry);
  for (const resource of Object.keys(CONTENT)) {
    const listed = (await rig.client.list(`/v1/${resource}`)).map(({ id }) => id);
    const acknowledged = rig.ledger.flatMap((entry) => (entry.resource === resource ? entry.id : []));
    assert.deepEqual(listed.sort(), acknowledged.sort(), `The ${resource} are not those that were acknowledged`);
  }
  await assertNoStrays(rig);
}

/** Stops the rig. Only then can another process look into the embedded database. */
export async function assertCleanStop(rig) {
  const { startedAt } = rig.command("serve");
  rig.witnesses.push(...rig.processes);
  for (const { child, exited } of [...rig.commands]) {
    child.kill("SIGTERM");
    assert.equal(await exited, 0);
  }
  assert.deepEqual(strayProcesses(rig), []);
  assert.deepEqual(
    fs.readdirSync(rig.temp).filter((name) => name.startsWith("nodewise")),
    [],
  );
  if (rig.postgres) return;
  const { Database } = await import("../../dist/db/database.js");
  const database = await Database.open({ folder: rig.databaseDisk.folder }, pino({ level: "silent" }));
  try {
    // An import's chunks that are younger than the last start may still be waiting for their ten minutes.
    const due = `${STRAY_CHUNKS} AND (job_id IS NOT NULL OR staged_at < $1)`;
    assert.deepEqual(await database.source.query(due, [startedAt]), []);
  } finally {
    await database.close();
  }
}

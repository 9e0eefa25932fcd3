// The phases. Each starts work, strikes when the files show that it is in the phase, and sees the work to its end.
// It adds what was acknowledged to the rig's ledger, and gives `{ landed, recoverySeconds }`.
import assert from "node:assert/strict";
import { strike, track } from "./aim.mjs";
import { json, multipart } from "./client.mjs";
import { isAlive, isPredictor, isWorking, signal } from "./processes.mjs";
import { referenceDataset, referenceJob } from "./references.mjs";
import { until } from "./waiting.mjs";
import { DATASETS, JOBS } from "./workloads.mjs";

/** Sends half of a form, and strikes once the server has written some of it to `parent/<folder>/`. */
async function strikeHalfway(scenario, route, form, parent) {
  const { rig } = scenario;
  let onRelease;
  const request = rig.client.send("POST", route, form, new Promise((resolve) => (onRelease = resolve)));
  const answer = track(rig.client.ask("POST", route, form, request));
  const isInPhase = () => rig.names(parent).some((folder) => rig.names(parent, folder).length > 0);
  const hitAt = await strike(scenario, { isInPhase, isOver: () => answer.settled, request, onRelease });
  return { landed: hitAt !== undefined, created: await answer.promise };
}

async function upload(scenario) {
  const { rig } = scenario;
  const expected = await referenceDataset(rig);
  const form = multipart({ name: "large", ...DATASETS.large });
  const { landed, created } = await strikeHalfway(scenario, "/v1/datasets", form, "uploads");
  await rig.client.ended(`/v1/datasets/${created.id}`);
  rig.ledger.push({ resource: "datasets", id: created.id, expected });
  return { landed };
}

async function importing(scenario) {
  const { rig, fault } = scenario;
  const expected = await referenceDataset(rig);
  const form = multipart({ name: "large", ...DATASETS.large });
  // Acknowledged before the fault, unless the fault is that its sender stops waiting.
  const route = `/v1/datasets?wait=${fault === "drop client" ? 60 : 0}`;
  const request = rig.client.send("POST", route, form);
  const answer = rig.client.ask("POST", route, form, request);
  const ended = track(answer.then(({ id }) => rig.client.ended(`/v1/datasets/${id}`)));
  const isReading = (attempt) =>
    rig.names("scratch").some((id) => rig.names("scratch", id, attempt, "work").length > 0);
  const isTakenOver = () => isReading("2") || rig.names("uploads").length === 0;
  const aim = { isInPhase: () => isReading("1"), isOver: () => ended.settled, request, isTakenOver };
  const hitAt = await strike(scenario, aim);
  rig.ledger.push({ resource: "datasets", id: (await ended.promise).id, expected });
  return { landed: hitAt !== undefined };
}

async function modelImport(scenario) {
  const { rig, draw, fault } = scenario;
  const { content, file } = await referenceJob(rig, "wide");
  const form = multipart({ name: "imported", file });
  const keep = ({ id }) => rig.ledger.push({ resource: "models", id, expected: { weights: content.weights } });
  if (fault === "fill disk" || draw() < 0.3) {
    const { landed, created } = await strikeHalfway(scenario, "/v1/models", form, "scratch");
    keep(created);
    return { landed };
  }
  // The chunks are written as soon as the process that tries the file has ended.
  const request = rig.client.send("POST", "/v1/models", form);
  const answer = track(rig.client.ask("POST", "/v1/models", form, request));
  const inspector = await until("the file to be tried", () => rig.processes.find(isPredictor) ?? answer.settled);
  const isInPhase = () => !isAlive(inspector) && rig.names("scratch").length > 0 && !answer.settled;
  const hitAt = await strike(scenario, { isInPhase, isOver: () => answer.settled, request });
  keep(await answer.promise);
  return { landed: hitAt !== undefined };
}

const stepsOf = (names) => names.flatMap((name) => /^checkpoint-(\d+)\.safetensors$/.exec(name)?.[1] ?? []).map(Number);

async function finishJob({ rig }, id, expected, ended) {
  const { client } = rig;
  let job = await ended;
  while (job.error?.code === "disk-full") {
    await client.ask("POST", `/v1/jobs/${id}/resume`, json({}));
    job = await client.ended(`/v1/jobs/${id}`);
  }
  assert.equal(job.status, "succeeded", `${id} is ${job.status}: ${job.error?.detail}`);
  rig.ledger.push({ resource: "jobs", id, expected });
  rig.ledger.push({ resource: "models", id: job.result.model, expected: { weights: expected.weights } });
  return client.list(`/v1/jobs/${id}/events`);
}

/** A drained job is queued again with no crash counted, and with a checkpoint of all that it had reported. */
function assertDrained(events, savedStep, kind) {
  const at = events.findIndex(({ status, seq }) => status === "queued" && seq > 1);
  if (at < 0) return;
  assert.equal(events[at].message, "Its worker is shutting down.");
  const last = events.slice(0, at).findLast(({ type }) => type === "epoch" || (type === "step" && kind !== "gas"));
  assert(savedStep >= (last?.step ?? 0), `It had reached step ${last?.step}, and saved step ${savedStep}`);
}

/** `aimAt` is given the first attempt's output and scratch names, and returns the test for the phase. */
const jobPhase = (kind, aimAt) => async (scenario) => {
  const { rig, fault } = scenario;
  const { content } = await referenceJob(rig, kind);
  const { id } = await rig.client.ask("POST", "/v1/jobs", json(JOBS[kind]));
  const ended = track(rig.client.ended(`/v1/jobs/${id}`));
  const view = { output: () => rig.names("jobs", id, "1"), scratch: () => rig.names("scratch", id, "1") };
  const request = rig.client.send("GET", `/v1/jobs/${id}/events`, { accept: "text/event-stream" });
  let savedStep;
  const hitAt = await strike(scenario, {
    isInPhase: aimAt({ ...scenario, ...view, steps: JOBS[kind].stop.steps }),
    isOver: () => ended.settled,
    isTakenOver: () => stepsOf(rig.names("jobs", id, "2")).length > 0 || ended.settled,
    onDrained: () => (savedStep = Math.max(0, ...stepsOf(view.output()))),
    role: "worker",
    request,
  });
  const events = await finishJob(scenario, id, content, ended.promise);
  if (savedStep !== undefined) assertDrained(events, savedStep, kind);
  const since = events.filter(({ status, time }) => status && Date.parse(time) > hitAt);
  const again = /^kill|freeze/.test(fault) && since.find(({ status }) => status === "running");
  if (fault === "kill database" && !rig.postgres) assert(!again, "A restart of the database cost the job an attempt");
  return { landed: since.length > 0, recoverySeconds: again ? (Date.parse(again.time) - hitAt) / 1000 : undefined };
};

function midway({ output, steps, draw }) {
  const from = steps * 0.5 * draw();
  return () => {
    const saved = Math.max(0, ...stepsOf(output()));
    return saved > from && saved < 0.9 * steps;
  };
}

/** Half written, or written while the one before has not yet been let go. */
function atCheckpoint({ output, steps, draw }) {
  const wantsPartial = draw() < 0.5;
  return () => {
    const names = output();
    const isPartial = names.some((name) => name.endsWith(".partial"));
    const isLate = Math.max(...stepsOf(names)) > steps / 2;
    return isPartial || ((isLate || !wantsPartial) && stepsOf(names).length > 1);
  };
}

/** The job's process writes the file, and then the worker copies it into the database. */
function atModelWrite({ rig, output, scratch, steps, fault }) {
  const isOver = () => rig.names("scratch").length === 0;
  // From the moment when the last checkpoint but one has given its room back.
  if (fault === "fill disk" || fault === "kill job")
    return () => `${stepsOf(output())}` === `${steps}` && !scratch().includes("model.safetensors") && !isOver();
  let working;
  return () => {
    if (output().length === 0) return false;
    working ??= rig.processes.filter(isWorking);
    return scratch().includes("model.safetensors") && !working.some(isAlive);
  };
}

/** Kills each attempt, until the job is given up. */
async function crashLoop(scenario) {
  const { rig } = scenario;
  const { content } = await referenceJob(rig, "sampled");
  const { id } = await rig.client.ask("POST", "/v1/jobs", json(JOBS.sampled));
  const ended = track(rig.client.ended(`/v1/jobs/${id}`));
  while (!ended.settled) {
    await until("an attempt", () => rig.processes.some(isWorking) || ended.settled, { everyMs: 20 });
    const working = rig.processes.filter(isWorking);
    signal(working, "SIGKILL");
    await until("its end", () => !working.some(isAlive));
  }
  const { status, attempts, error } = await ended.promise;
  assert.deepEqual([status, attempts, error?.code], ["failed", 3, "crashed"]);
  assert.match(error.detail, /killed by SIGKILL/);
  await rig.client.ask("POST", `/v1/jobs/${id}/resume`, json({}));
  await finishJob(scenario, id, content, rig.client.ended(`/v1/jobs/${id}`));
  return { landed: true };
}

const NO_CHILD = ["kill job", "freeze"];

/** `without` lists the faults that have nothing to hit in the phase, and `only` those that have. */
export const PHASES = {
  upload: { run: upload, without: [...NO_CHILD, "fill db disk"] },
  import: { run: importing, without: ["fill db disk"] },
  sampled: { run: jobPhase("sampled", midway) },
  gas: { run: jobPhase("gas", midway) },
  links: { run: jobPhase("links", midway) },
  molecules: { run: jobPhase("molecules", midway) },
  ranks: { run: jobPhase("ranks", midway) },
  checkpoint: { run: jobPhase("wide", atCheckpoint), without: ["fill db disk"] },
  "model write": { run: jobPhase("wide", atModelWrite) },
  "model import": { run: modelImport, without: NO_CHILD },
  "crash loop": { run: crashLoop, only: ["kill job"] },
};

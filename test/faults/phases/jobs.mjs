// Training and searching. One job may take several faults, each once it has got further than it was at the last.
import assert from "node:assert/strict";
import { strike, track } from "../aim.mjs";
import { json } from "../client.mjs";
import { isAlive, isWorking, signal } from "../processes.mjs";
import { referenceJob } from "../references.mjs";
import { until } from "../waiting.mjs";
import { JOBS } from "../workloads.mjs";

/** These may cost a job one of its three attempts. */
const MAY_CRASH = /^(kill (job|worker|server)|freeze|fill)/;

/** A search counts trials where a job counts steps. */
const stepsOf = (names) => names.flatMap((name) => /^checkpoint-(\d+)\.safetensors$/.exec(name)?.[1] ?? []).map(Number);

/** A job's files. `output` and `scratch` give the names in its latest attempt's folders. */
function viewOf(rig, id) {
  const attempt = () => Math.max(1, ...rig.names("jobs", id).map(Number));
  return {
    attempt,
    output: () => rig.names("jobs", id, `${attempt()}`),
    scratch: () => rig.names("scratch", id, `${attempt()}`),
    saved: () => Math.max(0, ...rig.names("jobs", id).flatMap((name) => stepsOf(rig.names("jobs", id, name)))),
  };
}

/** Resumes it after a full disk, and after a third crash if `struck`, the faults so far, can account for three. */
async function seeThrough(rig, id, struck = []) {
  for (;;) {
    const job = await rig.client.ended(`/v1/jobs/${id}`);
    const isGivenUp = job.error?.code === "crashed" && struck.filter((fault) => MAY_CRASH.test(fault)).length >= 3;
    if (job.error?.code !== "disk-full" && !isGivenUp) return job;
    await until("room on the disks", () => !rig.disk.isFilled && !rig.databaseDisk.isFilled, { everyMs: 20 });
    await rig.client.ask("POST", `/v1/jobs/${id}/resume`, json({}));
  }
}

function keep(rig, { id, status, error, result }, expected) {
  assert.equal(status, "succeeded", `${id} is ${status}: ${error?.detail}`);
  rig.ledger.push({ resource: "jobs", id, expected });
  rig.ledger.push({ resource: "models", id: result.model, expected: { weights: expected.weights } });
}

/** A drained job is queued again with no crash counted, and with a checkpoint of all that it had reported. */
function assertDrained(events, queued, savedStep, kind) {
  assert.equal(queued.message, "Its worker is shutting down.");
  const before = events.filter(({ seq }) => seq < queued.seq);
  const attempt = before.slice(before.findLastIndex(({ status }) => status === "running"));
  const reached =
    kind === "search"
      ? new Set(before.flatMap(({ trial }) => trial?.number ?? [])).size
      : (attempt.findLast(({ type }) => type === "epoch" || (type === "step" && kind !== "gas"))?.step ?? 0);
  assert(savedStep >= reached, `It had reached step ${reached}, and saved step ${savedStep}`);
}

/** A search loses only the trials that were under way, of which there is one for each thread. */
function assertFewRepeats(events, struck) {
  const numbers = events.flatMap(({ trial }) => trial?.number ?? []);
  const allowed = JOBS.search.runtime.threads * struck.filter((fault) => MAY_CRASH.test(fault)).length;
  assert(numbers.length - new Set(numbers).size <= allowed, `The trials ended in the order ${numbers}`);
}

/** Goes by the changes of status between one hit and the next. */
function judge({ fault, hitAt, savedStep }, nextHitAt, { rig, events, kind }) {
  const since = events.filter(({ status, time }) => status && Date.parse(time) > hitAt);
  const changes = since.filter(({ time }) => Date.parse(time) <= nextHitAt);
  const queued = changes.find(({ status }) => status === "queued");
  if (queued && savedStep !== undefined) assertDrained(events, queued, savedStep, kind);
  const again = /^kill|freeze/.test(fault) && changes.find(({ status }) => status === "running");
  if (fault === "kill trial" || (fault === "kill database" && !rig.postgres))
    assert(!again, `"${fault}" cost the job an attempt`);
  return { landed: since.length > 0, recoverySeconds: again ? (Date.parse(again.time) - hitAt) / 1000 : undefined };
}

/** `aimAt` is given the view of the job's files, and returns the test for the phase. */
export const jobPhase = (kind, aimAt) => async (scenario) => {
  const { rig, faults } = scenario;
  const { content } = await referenceJob(rig, kind);
  const { id } = await rig.client.ask("POST", "/v1/jobs", json(JOBS[kind]));
  const struck = [];
  const ended = track(seeThrough(rig, id, struck));
  const view = viewOf(rig, id);
  const steps = JOBS[kind].search?.trials ?? JOBS[kind].stop.steps;
  const hits = [];
  for (const fault of faults) {
    const hit = { fault };
    const passed = hits.length > 0 ? view.saved() : -1;
    const isAimed = aimAt({ ...scenario, ...view, fault, steps, passed });
    let attempt;
    hit.hitAt = await strike(
      { ...scenario, fault },
      {
        isInPhase: () => view.saved() > passed && isAimed(),
        isOver: () => ended.settled,
        onHit() {
          struck.push(fault);
          attempt = view.attempt();
        },
        isTakenOver: () => (view.attempt() > attempt && stepsOf(view.output()).length > 0) || ended.settled,
        onDrained: () => (hit.savedStep = view.saved()),
        role: "worker",
        request: rig.client.send("GET", `/v1/jobs/${id}/events`, { accept: "text/event-stream" }),
      },
    );
    // The job has ended before this one's turn.
    if (hits.length > 0 && struck.length === hits.length) break;
    hits.push(hit);
  }
  keep(rig, await ended.promise, content);
  const events = await rig.client.list(`/v1/jobs/${id}/events`);
  assertFewRepeats(events, struck);
  return hits.map((hit, i) => {
    const nextHitAt = hits.slice(i + 1).find(({ hitAt }) => hitAt)?.hitAt ?? Infinity;
    return hit.hitAt ? judge(hit, nextHitAt, { rig, events, kind }) : { landed: false };
  });
};

export function midway({ output, scratch, steps, passed, fault, faults, draw }) {
  const from = Math.max(0, passed) + (0.6 * steps * draw()) / faults.length;
  const hasTarget = () => fault !== "kill trial" || scratch().some((name) => name.startsWith("trials-"));
  return () => {
    const saved = Math.max(0, ...stepsOf(output()));
    return saved > from && saved < 0.9 * steps && hasTarget();
  };
}

/** Half written, or written while the one before has not yet been let go. */
export function atCheckpoint({ output, steps, passed, draw }) {
  const wantsPartial = draw() < 0.5;
  return () => {
    const names = output();
    const isPartial = names.some((name) => name.endsWith(".partial"));
    const isLate = Math.max(...stepsOf(names)) > passed + steps / 4;
    return isPartial || ((isLate || !wantsPartial) && stepsOf(names).length > 1);
  };
}

/** The job's process writes the file, and then the worker copies it into the database. */
export function atModelWrite({ rig, output, scratch, steps, fault }) {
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
export async function crashLoop({ rig }) {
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
  keep(rig, await seeThrough(rig, id), content);
  return [{ landed: true }];
}

// Injects seeded faults into built servers and workers, and checks after each that nothing is lost.
// npm run test:faults -- [--faults 200] [--seed 1] [--database both|embedded|postgres] [--lanes 4] [--fault A,B] [--phase A,B]
//
// A lane is an installation, and lanes run side by side. faults.mjs names the faults, and phases/table.mjs the phases.
// The seed fixes their order and aim, but the machine's timing still varies. A failure keeps its installation's log.
//
// The suite watches for a phase, holds every process still, looks again, and only then injects the fault. One that
// comes too late, or a full disk that no write meets, is not counted. Disks are tmpfs mounts in a mount namespace.
// Leftovers are back-dated, so that the sweep takes them without its usual wait.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { keyOf, uniform } from "../../dist/engine/random.js";
import { mpiStatus } from "../../dist/jobs/processes/ranks/launcher.js";
import { assertCleanStop, assertIntact } from "./checks.mjs";
import { mountNamespace } from "./disk.mjs";
import { FAULTS } from "./faults.mjs";
import { PHASES } from "./phases/table.mjs";
import { Plan } from "./plan.mjs";
import { findPostgres } from "./postgres.mjs";
import { isAlive } from "./processes.mjs";
import { Rig } from "./rig.mjs";

const RECOVERY_SECONDS = 15;
/** Earlier scenarios' datasets, jobs and models that a rig keeps, for later faults to spare. */
const KEPT = 3;

const text = (fallback) => ({ type: "string", ...(fallback && { default: fallback }) });
const { values: flags } = parseArgs({
  options: {
    ...{ faults: text("200"), seed: text("1"), database: text("both"), lanes: text("4"), fault: text(), phase: text() },
    mounted: { type: "boolean", default: false },
  },
});

const namespace = !flags.mounted && mountNamespace();
if (namespace) {
  const { status } = spawnSync("unshare", [...namespace, ...process.argv, "--mounted"], { stdio: "inherit" });
  process.exit(status ?? 1);
}

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function count(flag, least) {
  const value = Number(flags[flag]);
  return Number.isInteger(value) && value >= least ? value : refuse(`--${flag} must be a whole number from ${least}.`);
}

function chosen(flag, names, asked = flags[flag]?.split(",") ?? names) {
  return asked.every((name) => names.includes(name)) ? asked : refuse(`--${flag} takes: ${names.join(", ")}.`);
}

function skipping(names, unwanted, reason) {
  const skipped = reason ? names.filter((name) => unwanted.test(name)) : [];
  if (skipped.length > 0) console.log(`SKIPPED ${skipped.join(", ")}: ${reason}`);
  return names.filter((name) => !skipped.includes(name));
}

const [seed, BOTH] = [count("seed", 0), ["embedded", "postgres"]];
const databases = flags.database === "both" ? BOTH : chosen("database", BOTH);
if (databases.includes("postgres") && !findPostgres()) refuse("Install Postgres, or pass --database embedded.");
const plan = new Plan(seed, count("faults", 1), {
  databases,
  faults: skipping(chosen("fault", Object.keys(FAULTS)), /^fill/, !flags.mounted && "this user may not mount a tmpfs."),
  phases: skipping(chosen("phase", Object.keys(PHASES)), /^ranks$/, (await mpiStatus()).reason),
});
if (plan.isEmpty) refuse("None of those faults can happen in those phases.");

const root = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-faults-"));
fs.chmodSync(root, 0o755);
const [rigs, failures, began] = [new Set(), [], Date.now()];
let opened = 0;

async function runScenario(rig, { faults, phase, number }) {
  let draws = 0;
  const draw = () => uniform(keyOf(seed, "scenario", number), draws++);
  rig.note(`${number}: ${faults} in ${phase}`);
  rig.client.met = [];
  rig.witnesses = rig.witnesses.filter(isAlive);
  // Or a model would fit in the gaps that deleted ones have left.
  if (faults.includes("fill db disk")) await rig.postgres?.query("VACUUM FULL model_chunks");
  const outcomes = await PHASES[phase].run({ rig, faults, fault: faults[0], draw });
  await assertIntact(rig);
  for (const [i, { recoverySeconds }] of outcomes.entries()) {
    // Nothing is broken by this, so the rig goes on.
    if (recoverySeconds >= RECOVERY_SECONDS)
      failures.push(`SLOW ${rig.database}: ${faults[i]} in ${phase}: running again after ${recoverySeconds} s`);
  }

  const [woken, successor] = [...rig.commands].filter(({ role }) => role === "worker");
  if (successor) woken.child.kill("SIGTERM");
  if (successor) assert.equal(await woken.exited, 0);
  for (const entry of rig.ledger.filter(({ lasting }) => !lasting).slice(0, -KEPT)) {
    await rig.client.ask("DELETE", `/v1/${entry.resource}/${entry.id}`);
    rig.ledger.splice(rig.ledger.indexOf(entry), 1);
  }
  return outcomes;
}

/** Runs scenarios on one rig until none is left, or one fails. */
async function runRig(database) {
  let scenario = plan.next(database);
  if (!scenario) return;
  const rig = new Rig(path.join(root, `${database}-${++opened}`), database, flags.mounted);
  rigs.add(rig);
  try {
    await rig.open();
    for (; scenario; scenario = plan.next(database)) {
      const startedAt = Date.now();
      const outcomes = await runScenario(rig, scenario);
      plan.record(scenario, outcomes);
      const notes = [`${((Date.now() - startedAt) / 1000).toFixed(1)} s`, ...new Set(rig.client.met)];
      const verdicts = outcomes.map(({ landed }, i) => `${scenario.faults[i]}${landed ? "" : " MISSED"}`);
      console.log(`${database}, ${scenario.phase}: ${verdicts.join(", ")} (${notes.join(", ")})`);
    }
    await assertCleanStop(rig);
  } catch (error) {
    if (scenario)
      plan.record(
        scenario,
        scenario.faults.map(() => ({ failed: true })),
      );
    rig.note(error.stack);
    const what = scenario ? `${scenario.faults.join(", ")} in ${scenario.phase}` : "stopping";
    failures.push(`FAILED ${database}: ${what}: ${error.message.slice(0, 600)}\n       Its log is ${rig.logFile}`);
    console.log(failures.at(-1));
  }
  await rig.close();
  rigs.delete(rig);
}

async function runLane(first) {
  for (const database of [databases[first % databases.length], ...databases]) {
    // A rig takes seconds to start, so a lane helps another database only with a long way to go.
    const isOwn = database === databases[first % databases.length] || lanes < databases.length;
    while (plan.left(database) > (isOwn ? 0 : 6)) await runRig(database);
  }
}

for (const name of ["SIGINT", "SIGTERM"])
  process.once(name, () => Promise.allSettled([...rigs].map((rig) => rig.close())).then(() => process.exit(1)));

const lanes = count("lanes", 1);
await Promise.all(Array.from({ length: lanes }, (_, lane) => runLane(lane)));
console.log(`\n${plan.summary()}\nSeed ${seed}, ${Math.round((Date.now() - began) / 1000)} s.`);
for (const failure of failures) console.log(failure);
if (failures.length === 0) fs.rmSync(root, { recursive: true });
process.exit(failures.length === 0 && plan.isComplete ? 0 : 1);

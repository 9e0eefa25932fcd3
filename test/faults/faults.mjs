// The faults. Each is given a rig whose processes are held still in the phase, and ends with the rig repaired.
import assert from "node:assert/strict";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isEmbeddedDatabase, isPredictor, isTrial, isWorking, signal } from "./processes.mjs";
import { until } from "./waiting.mjs";

const PAST_THE_LEASE_MS = 11_000;
const NO_ROOM = /ENOSPC|No space left|disk-full|disk is full/;

const killOne =
  (isTarget) =>
  ({ held, draw, release }) => {
    const targets = held.filter(isTarget);
    if (targets.length > 0) signal([targets[Math.floor(draw() * targets.length)]], "SIGKILL");
    release();
    return targets.length > 0;
  };

async function withFullDisks(disks, { rig, release }) {
  const logged = fs.statSync(rig.logFile).size;
  const met = rig.client.met.length;
  const wasFelt = () =>
    rig.client.met.includes("disk-full", met) || NO_ROOM.test(fs.readFileSync(rig.logFile).subarray(logged));
  const fill = () => disks.map((disk) => disk.fill());
  try {
    fill();
    release();
    const felt = await until("a write to fail", () => fill() && wasFelt(), { seconds: 5 }).catch(() => false);
    await sleep(1000);
    return felt;
  } finally {
    for (const disk of disks) disk.makeRoom();
    await rig.postgres?.start();
  }
}

/**
 * `owner` is the command at work, `held` every process, and `release` lets them go on. A fault returns false if it
 * found nothing to hit.
 */
export const FAULTS = {
  "kill job": killOne(isWorking),

  "kill trial": killOne(isTrial),

  "kill predictor": killOne(isPredictor),

  /** The one process, whose children have to notice. */
  async "kill worker"({ rig, owner, release }) {
    owner.child.kill("SIGKILL");
    release();
    await owner.exited;
    await rig.startMissing();
  },

  /** Every process at once, the embedded database's too. */
  async "kill server"({ rig, held, release }) {
    const exits = [...rig.commands].map(({ exited }) => exited);
    signal(held, "SIGKILL");
    release();
    await Promise.all(exits);
    await rig.startMissing();
  },

  async "kill database"({ rig, held, draw, release }) {
    if (rig.postgres) await rig.postgres.stop("SIGKILL");
    else signal(held.filter(isEmbeddedDatabase), "SIGKILL");
    release();
    await rig.client.send("GET", "/v1/jobs").reply;
    if (rig.postgres) await sleep(500 + 2000 * draw());
    await rig.postgres?.start();
  },

  /** On Postgres it wakes while its successor is at work, or just after. */
  async freeze({ rig, owner, release, isTakenOver }) {
    release(owner.child.pid);
    try {
      const needsSuccessor = rig.postgres && owner.role === "worker";
      const successor = needsSuccessor && rig.start("worker");
      if (rig.postgres) await until("a successor", isTakenOver, { everyMs: 20 });
      else await sleep(PAST_THE_LEASE_MS);
      await successor;
    } finally {
      owner.child.kill("SIGCONT");
    }
  },

  "fill disk": (aim) => withFullDisks([aim.rig.disk], aim),

  /** Half the time with the data directory's, as when they share a disk. */
  "fill db disk": (aim) => withFullDisks([aim.rig.databaseDisk, ...(aim.draw() < 0.5 ? [aim.rig.disk] : [])], aim),

  "drop client"({ request, release }) {
    request.drop();
    release();
  },

  /** To every process but the launcher's, as a service manager sends it to the group. */
  async SIGTERM({ rig, owner, held, release, onDrained }) {
    const isChild = ({ parent, command }) => parent === owner.child.pid && command.startsWith(process.execPath);
    signal(
      held.filter((one) => one.pid === owner.child.pid || isChild(one) || isTrial(one)),
      "SIGTERM",
    );
    release();
    const code = await Promise.race([owner.exited, sleep(30_000, "none in 30 s", { ref: false })]);
    assert.equal(code, 0, `The exit code after SIGTERM is ${code}`);
    onDrained?.();
    await rig.startMissing();
  },
};

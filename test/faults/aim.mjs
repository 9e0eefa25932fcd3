import { setTimeout as sleep } from "node:timers/promises";
import { FAULTS } from "./faults.mjs";
import { isEmbeddedDatabase, isWorking, signal } from "./processes.mjs";
import { until } from "./waiting.mjs";

/**
 * Waits until `isInPhase`, holds every process still, looks again, and only then injects the fault. Gives the time of
 * the hit, or undefined if the phase was over first. `role` names the command at work, if it has no child to tell by.
 */
export async function strike({ rig, fault, draw }, { isInPhase, isOver, role, onHit, onRelease, ...aim }) {
  for (;;) {
    await until("the phase", () => isInPhase() || isOver(), { everyMs: 3 });
    if (!isInPhase() && isOver()) return void onRelease?.();
    const held = rig.processes;
    const still = held.filter((one) => !isEmbeddedDatabase(one));
    signal(still, "SIGSTOP");
    await sleep(5);
    if (!isInPhase()) {
      signal(still, "SIGCONT");
      continue;
    }
    const parent = held.find(isWorking)?.parent;
    const owner =
      [...rig.commands].find(({ child }) => child.pid === parent) ?? rig.command(role) ?? rig.command("serve");
    const release = (frozen) => {
      signal(
        still.filter(({ pid }) => pid !== frozen),
        "SIGCONT",
      );
      onRelease?.();
    };
    rig.witnesses.push(...held);
    rig.note(`${fault}, with ${owner.role} ${owner.child.pid} at work`);
    onHit?.();
    const hitAt = Date.now();
    return (await FAULTS[fault]({ rig, draw, held, owner, release, ...aim })) === false ? undefined : hitAt;
  }
}

/** Follows a promise, so that it can be asked whether it has settled, and may fail before it is awaited. */
export function track(promise) {
  const tracked = { promise, settled: false };
  const settle = () => Object.assign(tracked, { settled: true });
  promise.then(settle, settle);
  return tracked;
}

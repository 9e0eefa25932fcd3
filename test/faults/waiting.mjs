import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy value of `look`. An error counts as "not yet", and is thrown if it is the last. */
export async function until(what, look, { seconds = 90, everyMs = 100 } = {}) {
  const deadline = Date.now() + 1000 * seconds;
  for (;;) {
    const late = Date.now() > deadline;
    try {
      const found = await look();
      if (found) return found;
    } catch (error) {
      if (late) throw error;
    }
    if (late) throw new Error(`Waited ${seconds} s for ${what}.`);
    await sleep(everyMs);
  }
}

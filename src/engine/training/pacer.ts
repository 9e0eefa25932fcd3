import { setImmediate } from "node:timers/promises";
import { now } from "./tallies.js";

const YIELD_SECONDS = 0.02;
const EVENT_SECONDS = 0.1;

/** Keeps a loop of quick steps from starving the event loop, or flooding its listeners. */
export class Pacer {
  private yielded = now();
  private reported = -Infinity;

  constructor(private readonly logEvery?: number) {}

  /** Whether this step gets an event. */
  reports(step: number): boolean {
    if (this.logEvery !== undefined) return step % this.logEvery === 0;
    if (now() - this.reported < EVENT_SECONDS) return false;
    this.reported = now();
    return true;
  }

  /** Lets messages in and out, now and then. */
  async breathe(): Promise<void> {
    if (now() - this.yielded < YIELD_SECONDS) return;
    await setImmediate();
    this.yielded = now();
  }
}

import { expect, test } from "vitest";
import { runTimeOf, type StatusStep, secondsUntil } from "../../src/db/run-time.js";

const at = (second: number): Date => new Date(1000 * second);
const step = (status: StatusStep["status"], second: number, lastHeard = second): StatusStep => ({
  status,
  time: at(second).toISOString(),
  lastHeard: at(lastHeard).toISOString(),
});

test("a job's run time leaves out the queue, its rests, and the silence before a lost attempt is noticed", () => {
  const cancelled = [step("queued", 0), step("running", 10), step("cancelled", 13, 12)];
  const lost = [step("queued", 100), step("running", 110), step("queued", 9000, 115)];
  expect(secondsUntil(at(50), runTimeOf(cancelled))).toBe(3);
  expect(secondsUntil(at(9500), runTimeOf([...cancelled, ...lost, step("cancelled", 9400)]))).toBe(3 + 5);
  expect(secondsUntil(at(9507), runTimeOf([...cancelled, ...lost, step("running", 9500)]))).toBe(3 + 5 + 7);
});

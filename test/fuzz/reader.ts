import { type ChildProcess, fork } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect } from "vitest";
import { newFolder } from "../datasets/uploads.js";
import { Chance, RUNS, SEED } from "./chance.js";
import { mutateMembers } from "./mutations.js";
import { type Members, packed } from "./samples.js";

const MOST_SECONDS = 20;
const MOST_MIB = 768;
const MOST_FAULTS = 3;
const LONGEST_REFUSAL = 4000;

interface Outcome {
  accepted?: boolean;
  refusal?: string;
  fault?: string;
}
/** What reader-process.mjs is asked, given the paths of a sample's parts. */
type Request = (files: { part: string; name: string; path: string }[], chance?: Chance) => object;

let child: ChildProcess | undefined;

function stop(): void {
  child?.kill("SIGKILL");
  child = undefined;
}
afterAll(stop);

async function ask(request: object): Promise<Outcome> {
  const execArgv = [`--max-old-space-size=${MOST_MIB}`];
  child ??= fork(new URL("reader-process.mjs", import.meta.url), { execArgv, stdio: "ignore" });
  const reader = child;
  let timer: NodeJS.Timeout | undefined;
  const outcome = await new Promise<Outcome>((resolve) => {
    timer = setTimeout(resolve, 1000 * MOST_SECONDS, { fault: `It took over ${MOST_SECONDS} s.` });
    reader.once("exit", (code, signal) => resolve({ fault: `It crashed (${signal ?? code}).` }));
    reader.once("message", (reply: Outcome & { peakMib: number }) =>
      resolve(reply.peakMib > MOST_MIB ? { fault: `It took ${Math.round(reply.peakMib)} MiB.` } : reply),
    );
    reader.send(request);
  });
  clearTimeout(timer);
  reader.removeAllListeners("exit").removeAllListeners("message");
  if (outcome.fault) stop();
  return outcome;
}

async function attempt(parts: Members, request: Request, name: string, chance?: Chance): Promise<Outcome> {
  const folder = newFolder();
  const home = path.join(folder, "home");
  fs.mkdirSync(home);
  const files = Object.entries(parts).map(([part, sample]) => {
    fs.writeFileSync(path.join(folder, part), packed(sample));
    return { part, name: part, path: path.join(folder, part) };
  });
  const asked = request(files, chance);
  const outcome = await ask({ home, ...asked });
  const left = fs.readdirSync(home).filter((entry) => !(outcome.accepted && entry === "dataset"));
  if (left.length > 0) outcome.fault ??= `It left ${left} behind.`;
  if ((outcome.refusal?.length ?? 0) > LONGEST_REFUSAL)
    outcome.fault ??= `Its refusal is too long: ${outcome.refusal?.slice(0, 200)}`;
  if (outcome.fault) {
    const kept = path.join(os.tmpdir(), "nodewise-fuzz", `${SEED}-${name.replace(/\W+/g, "-")}`);
    fs.cpSync(folder, kept, { recursive: true });
    fs.writeFileSync(path.join(kept, "request.json"), JSON.stringify(asked).replaceAll(folder, kept));
    outcome.fault = `${kept}: ${outcome.fault.split("\n", 4).join("\n")}`;
  }
  fs.rmSync(folder, { recursive: true, force: true });
  return outcome;
}

/** The sample must be accepted; each mutant must be too, or be refused cleanly. Inputs that do neither are kept. */
export async function fuzz(name: string, sample: Members, request: Request): Promise<void> {
  expect(await attempt(sample, request, name)).toMatchObject({ accepted: true });
  const faults: string[] = [];
  for (let run = 0; run < RUNS && faults.length < MOST_FAULTS; run++) {
    const chance = new Chance(`${name} ${run}`);
    let mutant = sample;
    for (let left = chance.of([1, 1, 2, 3]); left > 0; left--) mutant = mutateMembers(mutant, chance);
    const { fault } = await attempt(mutant, request, `${name} ${run}`, chance);
    if (fault) faults.push(fault);
  }
  if (faults.length > 0) expect.fail(faults.join("\n"));
}

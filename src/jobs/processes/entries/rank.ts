// What the launcher starts for each rank: a parent for the rank's job process, which stands in for the worker.
// When a rank dies a launcher kills the rest, and does not say reliably which was first. A parent can.
import fs from "node:fs";
import { createInterface } from "node:readline";
import { Child } from "../child.js";
import type { JobCommand, JobStart } from "../messages.js";
import { LAUNCHER_PIPES, lineOf, type Note, noteIn } from "../ranks/notes.js";

/** For the worker to hear why a rank ended, before the launcher does. */
const LINGER_MS = 3000;

const [entry, startFile] = process.argv.slice(2);
const { PMI_FD, PMI_RANK, PMIX_RANK, OMPI_COMM_WORLD_RANK, SLURM_PROCID } = process.env;
const rank = Number(PMI_RANK ?? PMIX_RANK ?? OMPI_COMM_WORLD_RANK ?? SLURM_PROCID);
if (!Number.isInteger(rank)) throw new Error("The launcher set neither PMI_RANK nor PMIX_RANK. Use an MPI launcher.");
const start: Required<JobStart> = JSON.parse(fs.readFileSync(startFile, "utf8"));

const output = rank === 0 ? process.stdout : process.stderr;
const tell = (note: Note): void => void output.write(lineOf(rank, note));
const warn = (_source: object, text: string): void => tell({ kind: "log", text });

function onLine(line: string): void {
  try {
    tell(noteIn(line)?.[1] ?? { kind: "log", text: line });
  } catch {
    tell({ kind: "log", text: line });
  }
}

// MPICH reaches its launcher through PMI_FD.
const descriptors = { ...LAUNCHER_PIPES, ...(PMI_FD && { PMI_FD: Number(PMI_FD) }) };
const child = new Child<JobCommand, Note>(new URL(entry), { warn }, tell, { onLine, descriptors });
child.send({ ...start, assignment: { ...start.assignment, rank } });

let quitting = false;
function quit(): void {
  quitting = true;
  child.kill();
  void child.ended.then(() => process.exit(1));
}

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, quit);
output.on("error", quit);
const launcher = process.ppid;
setInterval(() => process.ppid !== launcher && quit(), 500);
if (rank === 0) {
  // It closes when the worker is gone. The launcher then ends the other ranks, as this one has failed.
  createInterface(process.stdin)
    .on("line", (line) => child.send(JSON.parse(line)))
    .on("close", quit);
}

const how = await child.ended;
if (!quitting) tell({ kind: "ended", how });
setTimeout(quit, LINGER_MS);

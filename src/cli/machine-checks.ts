// What `doctor` asks of this machine, by the same probes that a server uses.
import fs from "node:fs";
import path from "node:path";
import { pino } from "pino";
import { findMetis } from "../engine/graph/partition/metis.js";
import { loadAddon } from "../engine/native/addon.js";
import { buildAddon } from "../engine/native/build.js";
import { ENTRIES } from "../jobs/processes/child.js";
import { mpiStatus } from "../jobs/processes/ranks/launcher.js";
import { readStore, type StoreSettings } from "../jobs/upkeep/backup/store.js";
import { DataFolder } from "../jobs/upkeep/data-folder.js";
import { assertNotOfPostgres } from "../jobs/upkeep/data-marks.js";
import { Machine } from "../jobs/worker/hardware/machine.js";
import { note } from "./terminal.js";

interface Finding {
  /** nodewise works without what is `missing`, more slowly or with a feature less. */
  status: "ok" | "missing" | "broken";
  /** Unless all is well, it includes the fix. */
  detail: string;
}
export type Check = { name: string } & Finding;

const OLDEST_NODE = "20.19";

const ok = (detail: string): Finding => ({ status: "ok", detail });
const missing = (detail: string): Finding => ({ status: "missing", detail });

function node(): Finding {
  const version = process.versions.node;
  if (version.localeCompare(OLDEST_NODE, "en", { numeric: true }) >= 0) return ok(version);
  throw new Error(`${version} is too old. Install Node ${OLDEST_NODE} or later.`);
}

async function compiler(): Promise<Finding> {
  const { reason } = await buildAddon(() => note("Compiling the native kernels"));
  return reason ? missing(reason) : ok("The native kernels are built.");
}

function vectorInstructions(): Finding {
  const addon = loadAddon();
  if (!addon) return missing("Only the native kernels use them: see the compiler.");
  const [widest] = addon.instructionSets;
  if (widest === "baseline" && process.arch === "x64") {
    return missing(
      "This processor has no AVX2, so training is slower. In a virtual machine, pass the host's CPU through.",
    );
  }
  const name = widest === "baseline" ? `those of every ${process.arch} processor` : widest;
  return ok(`${name}${addon.bfloat16Sets.includes(widest) ? ", with bfloat16" : ""}`);
}

async function gpu(): Promise<Finding> {
  const machine = new Machine(ENTRIES.probe, pino({ level: "silent" }));
  const { reason, cause, gpus } = await machine.cuda().finally(() => machine.close());
  if (reason) return { status: cause === "faulty" ? "broken" : "missing", detail: reason };
  return ok(gpus.map((one) => one.reason ?? `GPU ${one.number} (${one.name}) passed its self-test.`).join(" "));
}

function metis(): Finding {
  const library = findMetis();
  if (library) return ok(library);
  const fix =
    process.env.NODEWISE_METIS === "none"
      ? "Unset NODEWISE_METIS to look for it."
      : loadAddon()
        ? "Install it (Debian: apt install libmetis5), or name its library in NODEWISE_METIS."
        : "It needs the native kernels: see the compiler.";
  return missing(`The built-in partitioner is used in its place. ${fix}`);
}

async function mpi(): Promise<Finding> {
  const { reason } = await mpiStatus();
  return reason ? missing(`Only jobs with several ranks need it. ${reason}`) : ok("Jobs can run on several ranks.");
}

function dataDirectory({ dataDir }: StoreSettings): Finding {
  const root = path.resolve(dataDir);
  let nearest = root;
  while (!fs.existsSync(nearest)) nearest = path.dirname(nearest);
  try {
    fs.accessSync(`${nearest}/`, fs.constants.W_OK);
  } catch {
    throw new Error(`${nearest} is no folder that this user can write to. Set NODEWISE_DATA_DIR to another.`);
  }
  const { bavail, bsize } = fs.statfsSync(nearest);
  return ok(`${root}, with ${((bavail * bsize) / 2 ** 30).toFixed(1)} GiB free`);
}

async function database(settings: StoreSettings): Promise<Finding> {
  const kind = settings.databaseUrl ? "The Postgres at DATABASE_URL" : "The embedded database";
  try {
    if (!settings.databaseUrl) await assertNotOfPostgres(new DataFolder(settings.dataDir));
    return await readStore(settings, async () => ok(`${kind} opens.`));
  } catch (error) {
    const { message } = error as Error;
    if (message.startsWith("There is no nodewise database")) return ok(`${kind} will be set up at the first start.`);
    if (message.includes("in use by another nodewise process")) return ok(`${kind} is in use by a running nodewise.`);
    const fix = settings.databaseUrl ? " Check that Postgres runs and DATABASE_URL is right, or unset it." : "";
    throw new Error(`${message.replace(/\.?$/, ".")}${fix}`, { cause: error });
  }
}

/** In turn, since later checks use the kernels that an earlier one builds. One that throws is broken. */
export async function checkMachine(settings: StoreSettings): Promise<Check[]> {
  const probes: Record<string, (settings: StoreSettings) => Finding | Promise<Finding>> = {
    Node: node,
    compiler,
    "vector instructions": vectorInstructions,
    GPU: gpu,
    METIS: metis,
    MPI: mpi,
    "data directory": dataDirectory,
    database,
  };
  const checks: Check[] = [];
  for (const [name, probe] of Object.entries(probes)) {
    try {
      checks.push({ name, ...(await probe(settings)) });
    } catch (error) {
      checks.push({ name, status: "broken", detail: (error as Error).message });
    }
  }
  return checks;
}

// Writes test/releases/<version>/, which every later release must open. See docs/contributing.md.
// Its argument is a built checkout of the release, by default this one.
//
// It writes only the folders that are missing. demos/ has a data directory and a model file of every task and
// architecture.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import zlib from "node:zlib";
import { ADMIN_KEY, clientOf } from "./release/client.mjs";
import { populateWithDemos } from "./release/demo-models.mjs";
import { populate } from "./release/populate.mjs";

const root = path.resolve(fileURLToPath(import.meta.url), "../..");
const checkout = path.resolve(process.argv[2] ?? root);
const released = (file) => import(pathToFileURL(path.join(checkout, "dist", file)).href);
const { startServer } = await released("api/server.js");
const { readSettings } = await released("cli/settings.js");
const { openDataset } = await released("datasets/store/open.js");
const { viewArray } = await released("engine/storage/arrays.js");
const { backUp } = await released("jobs/upkeep/backup/backup.js");
const { VERSION } = await released("spec/version.js");

const work = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-freeze-"));
const dataDir = path.join(work, "data");
const draft = path.join(work, "release");
// A short host name would be found by chance, in any megabyte of numbers.
const traces = [work, `${checkout}/`, ...(os.hostname().length >= 10 ? [os.hostname()] : [`"${os.hostname()}"`])];
// A worker records its host in the database.
os.hostname = () => "frozen";

function save(name, bytes, pack = (same) => same) {
  const trace = traces.find((text) => bytes.includes(text));
  if (trace) throw new Error(`${name} holds "${trace}", which tells of this machine.`);
  fs.writeFileSync(path.join(draft, name), pack(bytes));
}

/** The window spans the whole archive, in which Postgres's three databases are nearly the same. */
function saveFolder(name) {
  const args = ["-cf", "-", "--owner=0", "--group=0", "--numeric-owner", "-C", work, name];
  const { BROTLI_PARAM_QUALITY, BROTLI_PARAM_LARGE_WINDOW, BROTLI_PARAM_LGWIN } = zlib.constants;
  const params = { [BROTLI_PARAM_QUALITY]: 9, [BROTLI_PARAM_LARGE_WINDOW]: 1, [BROTLI_PARAM_LGWIN]: 27 };
  save(`${name}.tar.br`, execFileSync("tar", args, { maxBuffer: 2 ** 30 }), (tar) =>
    zlib.brotliCompressSync(tar, { params }),
  );
}

function structuresOf(id) {
  const { structures } = openDataset(path.join(dataDir, "datasets", id)).graph;
  return {
    atomStarts: viewArray(structures.atomStarts, Float64Array),
    elements: viewArray(structures.elements, Uint8Array),
    positions: viewArray(structures.positions, Float32Array),
  };
}

/** Saves the data directory that `fill` leaves, its model files, and what they answer. */
async function saveServer(fill) {
  const flags = { port: "0", "data-dir": dataDir, "admin-key": ADMIN_KEY, "log-level": "error" };
  const server = await startServer(readSettings(flags, {}));
  const { expected, files } = await fill(clientOf(server.url)).finally(server.close);
  for (const name of fs.readdirSync(path.join(dataDir, "database"))) {
    if (name.endsWith(".lock")) fs.rmSync(path.join(dataDir, "database", name));
  }
  // These are written again from the events.
  fs.rmSync(path.join(dataDir, "tensorboard"), { recursive: true, force: true });
  saveFolder("data");
  for (const [name, bytes] of Object.entries(files)) save(name, bytes);
  save("expected.json", `${JSON.stringify(expected)}\n`);
}

async function freeze(folder, write) {
  const name = path.relative(root, folder);
  if (fs.existsSync(folder)) return console.log(`${name} exists, and a frozen release never changes.`);
  for (const used of [draft, dataDir]) fs.rmSync(used, { recursive: true, force: true });
  fs.mkdirSync(draft);
  await write();
  fs.cpSync(draft, folder, { recursive: true });
  console.log(`Wrote ${name}. Run "npx vitest run test/releases", and commit it.`);
}

const release = path.join(root, "test", "releases", VERSION);
try {
  await freeze(release, async () => {
    await saveServer(populate);
    await backUp({ dataDir }, path.join(work, "backup"));
    saveFolder("backup");
    save("openapi.yaml", fs.readFileSync(path.join(checkout, "openapi.yaml")));
  });
  await freeze(path.join(release, "demos"), () => saveServer((client) => populateWithDemos(client, structuresOf)));
} finally {
  fs.rmSync(work, { recursive: true, force: true });
}

// Writes test/releases/<version>/, which every later release must open. See docs/backup.md.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import zlib from "node:zlib";
import { startServer } from "../dist/api/server.js";
import { readSettings } from "../dist/cli/settings.js";
import { backUp } from "../dist/jobs/backup/backup.js";
import { VERSION } from "../dist/spec/version.js";
import { ADMIN_KEY, populate } from "./release/populate.mjs";

const root = path.resolve(fileURLToPath(import.meta.url), "../..");
const release = path.join(root, "test", "releases", VERSION);
if (fs.existsSync(release)) {
  console.error(`${release} exists, and a frozen release never changes. Raise the version in package.json.`);
  process.exit(1);
}

const work = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-freeze-"));
const [dataDir, draft] = [path.join(work, "data"), path.join(work, "release")];
// A short host name would be found by chance, in any megabyte of numbers.
const traces = [work, `${root}/`, ...(os.hostname().length >= 10 ? [os.hostname()] : [`"${os.hostname()}"`])];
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

try {
  fs.mkdirSync(draft);
  const flags = { port: "0", "data-dir": dataDir, "admin-key": ADMIN_KEY, "log-level": "error" };
  const server = await startServer(readSettings(flags, {}));
  const { expected, files } = await populate(server.url).finally(server.close);
  await backUp({ dataDir }, path.join(work, "backup"));
  for (const name of fs.readdirSync(path.join(dataDir, "database"))) {
    if (name.endsWith(".lock")) fs.rmSync(path.join(dataDir, "database", name));
  }
  // These are written again from the events.
  fs.rmSync(path.join(dataDir, "tensorboard"), { recursive: true, force: true });
  saveFolder("data");
  saveFolder("backup");
  for (const [name, bytes] of Object.entries(files)) save(name, bytes);
  save("expected.json", `${JSON.stringify(expected, null, 2)}\n`);
  save("openapi.yaml", fs.readFileSync(path.join(root, "openapi.yaml")));
  fs.cpSync(draft, release, { recursive: true });
  console.log(`Wrote ${path.relative(root, release)}. Run "npx vitest run test/releases", and commit it.`);
} finally {
  fs.rmSync(work, { recursive: true, force: true });
}

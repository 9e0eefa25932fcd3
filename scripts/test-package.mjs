// Installs the package outside the checkout, with this Node and the npm on PATH, and trains with it.
// --all tries every way of installing, git's from the last commit; --cold compiles the kernels from nothing.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { readyUrl } from "../bench/server.mjs";
import { Client } from "../dist/client/index.js";
import { addonPath } from "../dist/engine/native/build.js";
import { ROOT } from "../dist/engine/native/compile.js";
import { trainFromSmiles, trainFromTables } from "./package-jobs.mjs";

const WAYS = [
  { from: "tarball", scripts: false },
  { from: "git", scripts: false, readOnly: true },
  { from: "git", scripts: true },
  { from: "tarball", scripts: false, global: true, readOnly: true },
  { from: "tarball", scripts: true },
];
const NEEDED = ["LICENSE", "dist/client/index.d.ts", "dist/web/index.html", "dist/web/main.js", "dist/web/main.css"];
const ALLOWED = /^((bin|dist|native|scripts|src)\/|(LICENSE|README\.md|openapi\.yaml|package\.json)$)/;
const UNWANTED = /\.(map|node|o|test\.ts)$|\/\./;
const NOBODY = { uid: 65534, gid: 65534 };

const CONSUMER = `import { Client, type Job } from "nodewise";
const client = new Client({ url: "URL" });
const job: Job = (await client.listJobs()).items[0];
// @ts-expect-error Types that had decayed to any would let this pass.
job.status satisfies number;
console.log(job.status);
`;

const { values: flags } = parseArgs({ options: { all: { type: "boolean" }, cold: { type: "boolean" } } });
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-package-"));
// Without what `npm run` and a developer's shell have set for the checkout.
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(NODEWISE_|DATABASE_URL$|HOST$|npm_config_.*prefix$)/.test(name)),
);

function run(cwd, command, args, options = {}) {
  try {
    return execFileSync(command, args, { cwd, env: ENV, encoding: "utf8", stdio: "pipe", ...options }).trim();
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout ?? ""}`);
  }
}

function pack() {
  run(ROOT, "npm", ["pack", "--pack-destination", scratch]);
  const tarball = path.join(scratch, fs.readdirSync(scratch)[0]);
  const files = run(scratch, "tar", ["-tzf", tarball])
    .replaceAll(/^package\//gm, "")
    .split("\n");
  assert.deepEqual(
    NEEDED.filter((file) => !files.includes(file)),
    [],
    "The tarball lacks files",
  );
  assert.deepEqual(
    files.filter((file) => !ALLOWED.test(file) || UNWANTED.test(file)),
    [],
    "The tarball has strays",
  );
  console.log(`The tarball has ${files.length} files in ${Math.round(fs.statSync(tarball).size / 1000)} kB.`);
  return tarball;
}

/** Objects are named by a digest of their sources, so these serve only if the package holds the same. */
function lendObjects(buildFolder) {
  fs.mkdirSync(buildFolder, { recursive: true });
  const objects = path.join(path.dirname(addonPath()), "objects");
  if (!flags.cold) fs.cpSync(objects, path.join(buildFolder, "objects"), { recursive: true });
}

const hasAddon = (folder) => fs.existsSync(path.join(folder, path.basename(addonPath())));

async function train(url) {
  const client = new Client({ url });
  await trainFromTables(client);
  await trainFromSmiles(client);
  assert.match(await (await fetch(url)).text(), /main\.js/, "The dashboard is not served");
}

function useClient(project, url) {
  fs.writeFileSync(path.join(project, "consumer.ts"), CONSUMER.replace("URL", url));
  const tsc = path.join(ROOT, "node_modules/typescript/bin/tsc");
  run(project, process.execPath, [tsc, "--strict", "--module", "nodenext", "--target", "es2022", "consumer.ts"]);
  assert.equal(run(project, process.execPath, ["consumer.js"]), "succeeded");
  const reachInside = ["--input-type=module", "-e", 'import "nodewise/dist/api/server.js"'];
  assert.throws(() => run(project, process.execPath, reachInside), /ERR_PACKAGE_PATH_NOT_EXPORTED/);
}

async function tryWay({ scripts, global, readOnly }, source, folder) {
  const [project, home] = ["project", "home"].map((name) => path.join(folder, name));
  for (const made of [project, home]) fs.mkdirSync(made, { recursive: true });
  fs.writeFileSync(path.join(project, "package.json"), '{ "private": true, "type": "module" }');
  const installed = path.join(project, global ? "lib" : "", "node_modules/nodewise");
  const bin = path.join(project, global ? "bin" : "node_modules/.bin", "nodewise");
  const cache = path.join(home, "nodewise");

  let builds = scripts ? path.join(home, "build") : readOnly ? cache : path.join(installed, "build");
  const env = { ...ENV, XDG_CACHE_HOME: home, ...(scripts && { NODEWISE_BUILD_DIR: builds }) };
  if (scripts) lendObjects(builds);
  const options = [`--ignore-scripts=${!scripts}`, "--prefer-offline", "--no-audit", "--no-fund"];
  run(project, "npm", ["install", source, ...options, ...(global ? ["--global", "--prefix", project] : [])], { env });
  assert.equal(hasAddon(builds), scripts, "The kernels are compiled at installation if, and only if, scripts run");

  // Root can write anywhere.
  const user = readOnly && process.getuid() === 0 ? NOBODY : {};
  const hadDist = fs.existsSync(path.join(installed, "dist"));
  if (readOnly) run(folder, "chmod", ["-R", "a+rX,a-w", project]);
  fs.chmodSync(home, 0o777);
  run(home, process.execPath, [bin, "--version"], { env, ...user });
  if (readOnly && !hadDist) builds = path.join(cache, fs.readdirSync(cache)[0], "build");
  if (!scripts) lendObjects(builds);
  if (user.uid) run(folder, "chown", ["-R", `${user.uid}`, home]);

  const args = [bin, "serve", "--port=0", `--data-dir=${path.join(home, "data")}`];
  const server = spawn(process.execPath, args, { cwd: home, env, stdio: ["ignore", "ignore", "pipe"], ...user });
  const exited = once(server, "exit");
  let said = "";
  server.stderr.on("data", (text) => {
    said += text;
  });
  try {
    const url = await readyUrl(server);
    assert.equal(said.includes("Compiling the native kernels"), !scripts, said);
    assert(hasAddon(builds), `The kernels are not in ${builds}`);
    await train(url);
    if (!global) {
      // Where dist/ is missing, the client is there once the command has run in a writable package.
      run(folder, "chmod", ["-R", "u+w", project]);
      run(project, bin, ["--version"]);
      useClient(project, url);
    }
  } finally {
    server.kill();
    await exited;
  }
  assert.equal(server.exitCode, 0, said);
  return hadDist;
}

try {
  const sources = { tarball: pack() };
  if (flags.all)
    sources.git = `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}#${run(ROOT, "git", ["rev-parse", "HEAD"])}`;
  fs.chmodSync(scratch, 0o755);
  console.log(`Node ${process.versions.node}, npm ${run(scratch, "npm", ["--version"])}`);
  for (const [i, way] of WAYS.slice(0, flags.all ? undefined : 1).entries()) {
    const began = performance.now();
    const hadDist = await tryWay(way, sources[way.from], path.join(scratch, `${i}`));
    const traits = [
      `scripts ${way.scripts ? "on" : "off"}`,
      way.global && "global",
      way.readOnly && "read-only",
      !hadDist && "no dist/",
    ];
    const seconds = Math.round((performance.now() - began) / 1000);
    console.log(
      `From ${way.from} (${traits.filter(Boolean).join(", ")}): trained from tables and from SMILES, in ${seconds} s.`,
    );
  }
} finally {
  run(scratch, "chmod", ["-R", "u+w", scratch]);
  fs.rmSync(scratch, { recursive: true, force: true });
}

// Brings a checkout to a runnable state: dependencies, compiled TypeScript, native kernels. Quick when nothing changed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

function run(command, ...args) {
  const { status, error } = spawnSync(command, args, { stdio: "inherit" });
  if (status === 0) return;
  console.error(`Set-up failed at "${[command, ...args].join(" ")}"${error ? `: ${error.message}` : ""}`);
  process.exit(status ?? 1);
}

/** Runs `work` unless `stamp` shows that it has already run on these files as they are now. */
async function whenChanged(files, stamp, work) {
  const hash = createHash("sha256");
  for (const file of files) hash.update(file).update(fs.readFileSync(file));
  const digest = hash.digest("hex");
  if (fs.existsSync(stamp) && fs.readFileSync(stamp, "utf8") === digest) return;
  await work();
  fs.writeFileSync(stamp, digest);
}

await whenChanged(["package-lock.json"], "node_modules/.installed", () => {
  run("npm", "ci", "--include=dev", "--no-audit", "--no-fund");
});

const sources = fs
  .readdirSync("src", { recursive: true })
  .filter((name) => /\.\w+$/.test(name))
  .map((name) => `src/${name}`)
  .sort();
const serverSources = sources.filter((file) => !file.startsWith("src/web/"));
await whenChanged(["tsconfig.json", ...serverSources], "dist/.built", () => {
  fs.rmSync("dist", { recursive: true, force: true });
  run("npm", "exec", "--", "tsc");
  fs.chmodSync("dist/cli/main.js", 0o755);
});
await whenChanged(sources, "dist/.bundled", async () => {
  const { bundleDashboard } = await import("./bundle-dashboard.mjs");
  await bundleDashboard("dist/web").catch(() => process.exit(1));
});

const { buildAddon } = await import("../dist/engine/native/build.js");
const { reason } = await buildAddon(() => console.error("Compiling the native kernels…"));
if (reason) console.error(reason);

const { buildCudaAddon, findNvcc } = await import("../dist/engine/native/cuda-build.js");
const cuda = findNvcc() && (await buildCudaAddon(() => console.error("Compiling the CUDA kernels…")));
if (cuda?.reason) console.error(cuda.reason);

const { buildMpiAddon, findMpiWrapper } = await import("../dist/engine/native/mpi-build.js");
const mpi = findMpiWrapper() && (await buildMpiAddon(() => console.error("Compiling the MPI addon…")));
if (mpi?.reason) console.error(mpi.reason);

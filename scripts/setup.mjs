// Brings a checkout to a runnable state: dependencies, compiled TypeScript, native kernels. Quick when nothing changed.
// With --package, as npm's `prepare`, it makes what the tarball holds: the client's declarations too, but no kernels.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { fileURLToPath } from "node:url";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const TSC = "node_modules/typescript/bin/tsc";
const forPackage = process.argv.includes("--package");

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

// `prepare` mostly follows an installation, which is then left as it is.
if (!forPackage || !fs.existsSync(TSC)) {
  await whenChanged(["package-lock.json"], "node_modules/.installed", () => {
    run("npm", "ci", "--include=dev", "--ignore-scripts", "--global=false", "--no-audit", "--no-fund");
  });
}

const sources = fs
  .readdirSync("src", { recursive: true })
  .filter((name) => /\.\w+$/.test(name))
  .map((name) => `src/${name}`)
  .sort();
const serverSources = sources.filter((file) => !file.startsWith("src/web/"));
await whenChanged(["tsconfig.json", "package-lock.json", ...serverSources], "dist/.built", async () => {
  fs.rmSync("dist", { recursive: true, force: true });
  run(process.execPath, TSC);
  const { bundleTypebox } = await import("./bundle-typebox.mjs");
  await bundleTypebox("dist/typebox");
  const { bundlePrograms } = await import("./bundle-programs.mjs");
  await bundlePrograms("dist");
  fs.chmodSync("dist/cli/main.js", 0o755);
});
await whenChanged(sources, "dist/.bundled", async () => {
  const { bundleDashboard } = await import("./bundle-dashboard.mjs");
  await bundleDashboard("dist/web").catch(() => process.exit(1));
});

if (forPackage) {
  run(process.execPath, TSC, "--project", "tsconfig.client.json");
} else {
  const { buildAddon } = await import("../dist/engine/native/build.js");
  const { buildCudaAddon, findNvcc, hasNvidiaDriver } = await import("../dist/engine/native/cuda-build.js");
  for (const build of hasNvidiaDriver() && findNvcc() ? [buildAddon, buildCudaAddon] : [buildAddon]) {
    const { reason } = await build();
    if (reason) console.error(reason);
  }
}

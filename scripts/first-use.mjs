// Makes dist/ for an installation from git whose scripts were turned off. It has esbuild, but no TypeScript.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { bundleDashboard } from "./bundle-dashboard.mjs";
import { bundlePrograms } from "./bundle-programs.mjs";
import { bundleTypebox } from "./bundle-typebox.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const require = createRequire(import.meta.url);
const manifest = require("../package.json");
const sources = fs
  .readdirSync(path.join(ROOT, "src"), { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => path.join(entry.parentPath, entry.name))
  .sort();

/** Several processes may do this at once: the folder appears whole. */
async function makeOnce(folder, fill) {
  if (fs.existsSync(folder)) return;
  const draft = `${folder}.${process.pid}`;
  fs.mkdirSync(draft, { recursive: true });
  console.error(`Compiling nodewise's TypeScript into ${folder}, once…`);
  try {
    await fill(draft);
    fs.renameSync(draft, folder);
  } catch (error) {
    if (!fs.existsSync(folder)) throw error;
  } finally {
    fs.rmSync(draft, { recursive: true, force: true });
  }
}

async function transpile(dist) {
  await build({
    entryPoints: sources.filter((file) => file.endsWith(".ts") && !file.startsWith(path.join(ROOT, "src/web/"))),
    outbase: path.join(ROOT, "src"),
    outdir: dist,
    target: "es2023",
    // esbuild reads no tsconfig.json under node_modules.
    tsconfigRaw: { compilerOptions: { verbatimModuleSyntax: true } },
  });
  await bundleTypebox(path.join(dist, "typebox"));
  await bundlePrograms(dist);
  await bundleDashboard(path.join(dist, "web"));
}

/** A package's [name, folder], as Node finds it from here. */
function dependencies() {
  return Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).flatMap((name) => {
    const places = require.resolve.paths(name).map((modules) => path.join(modules, name));
    const found = places.find((place) => fs.existsSync(place));
    return found ? [[name, found]] : [];
  });
}

/** For a read-only package: a twin in the user's cache, with a dist/ of its own and links to all else. */
async function buildInCache() {
  const links = [
    ...["package.json", "native"].map((name) => [name, path.join(ROOT, name)]),
    ...dependencies().map(([name, folder]) => [path.join("node_modules", name), folder]),
  ];
  const hash = createHash("sha256").update(JSON.stringify(links));
  for (const file of sources) hash.update(file).update(fs.readFileSync(file));
  const cache = process.env.XDG_CACHE_HOME || path.join(os.homedir(), ".cache");
  const twin = path.resolve(cache, "nodewise", `${manifest.version}-${hash.digest("hex").slice(0, 16)}`);
  await makeOnce(twin, async (draft) => {
    for (const [name, target] of links) {
      fs.mkdirSync(path.dirname(path.join(draft, name)), { recursive: true });
      fs.symlinkSync(target, path.join(draft, name));
    }
    await transpile(path.join(draft, "dist"));
  });
  return path.join(twin, "dist");
}

/** The URL of dist/. */
export async function buildOnFirstUse() {
  let dist = path.join(ROOT, "dist");
  try {
    await makeOnce(dist, transpile);
  } catch (error) {
    if (!["EACCES", "EPERM", "EROFS"].includes(error.code)) throw error;
    dist = await buildInCache().catch((cause) => {
      if (!cause.syscall) throw cause;
      throw new Error(`${cause.message}. Set XDG_CACHE_HOME to a writable folder.`, { cause });
    });
  }
  return pathToFileURL(`${dist}/`);
}

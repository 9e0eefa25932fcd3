// Builds an addon by direct calls to a compiler: node-gyp would download headers. Objects are kept, named by all that
// goes into them, so a change rebuilds only what it touches.
import { execFile } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const SOURCES = path.join(ROOT, "native");

export interface Unit {
  source: string;
  flags: string[];
}

export interface Recipe {
  name: string;
  compiler: string;
  /** Slowest first. */
  units: Unit[];
  linkFlags: string[];
  /** Where `#include "…"` looks, besides native/. */
  includes?: string[];
}

const OWN_BUILDS = path.join(ROOT, "build");

/** The package's own, or the user's cache where that is read-only, as after a global installation. */
function buildFolder(): string {
  const { NODEWISE_BUILD_DIR, XDG_CACHE_HOME } = process.env;
  if (NODEWISE_BUILD_DIR) return path.resolve(NODEWISE_BUILD_DIR);
  try {
    fs.accessSync(fs.existsSync(OWN_BUILDS) ? OWN_BUILDS : ROOT, fs.constants.W_OK);
    return OWN_BUILDS;
  } catch {
    return path.resolve(XDG_CACHE_HOME || path.join(os.homedir(), ".cache"), "nodewise");
  }
}

/** What a builder does by default before it compiles. */
export const announcing = (what: string) => (): void => console.error(`Compiling ${what}, once…`);

const digestOf = (parts: unknown): string =>
  createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 16);

/** The .cc and .cu files in a folder of native/. */
export const sourcesIn = (folder: string): string[] =>
  fs
    .readdirSync(path.join(SOURCES, folder))
    .filter((name) => /\.(cc|cu)$/.test(name))
    .sort()
    .map((name) => path.join(SOURCES, folder, name));

function objectNames({ units, includes = [] }: Recipe): string[] {
  const digests = new Map<string, string>();
  const contentOf = (file: string): string => {
    if (!digests.has(file)) {
      const text = fs.readFileSync(file, "utf8");
      const headers = [...text.matchAll(/^#include "(.+)"/gm)].flatMap(([, name]) =>
        [SOURCES, ...includes].map((folder) => path.join(folder, name)).filter((own) => fs.existsSync(own)),
      );
      digests.set(file, digestOf([text, headers.map(contentOf)]));
    }
    return digests.get(file) ?? "";
  };
  const { platform, arch } = process;
  return units.map(
    ({ source, flags }) => `${path.parse(source).name}-${digestOf([platform, arch, flags, contentOf(source)])}.o`,
  );
}

/** Where the addon for these sources and this platform lies, or will once it is built. */
export function targetOf(recipe: Recipe): string {
  const digest = digestOf([objectNames(recipe), recipe.linkFlags]);
  const name = `${recipe.name}-${process.platform}-${process.arch}-${digest}.node`;
  const isInstalled = !process.env.NODEWISE_BUILD_DIR && fs.existsSync(path.join(OWN_BUILDS, name));
  return path.join(isInstalled ? OWN_BUILDS : buildFolder(), name);
}

/** Throws the compiler's error. Several processes may build at once: each file appears whole. */
export async function compile(recipe: Recipe): Promise<void> {
  const require = createRequire(import.meta.url);
  const packageFolder = (name: string): string => path.dirname(require.resolve(`${name}/package.json`));
  const headers = [path.join(packageFolder("node-api-headers"), "include"), packageFolder("node-addon-api")];
  const includes = [SOURCES, ...(recipe.includes ?? []), ...headers].map((folder) => `-I${folder}`);
  const make = async (file: string, args: string[]): Promise<void> => {
    const draft = path.join(path.dirname(file), `${randomUUID()}${path.extname(file)}`);
    try {
      await promisify(execFile)(recipe.compiler, [...args, "-o", draft]);
      // Servers write private files, but other users of the installation load this one.
      fs.chmodSync(draft, 0o755);
      fs.renameSync(draft, file);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  };

  const folder = path.join(buildFolder(), "objects");
  fs.mkdirSync(folder, { recursive: true });
  const objects = objectNames(recipe).map((name) => path.join(folder, name));
  const queue = recipe.units.entries();
  const lane = async (): Promise<void> => {
    for (const [i, { source, flags }] of queue) {
      if (!fs.existsSync(objects[i])) await make(objects[i], [...flags, ...includes, "-c", source]);
    }
  };
  await Promise.all(Array.from({ length: os.availableParallelism() }, lane));
  await make(targetOf(recipe), [...objects, ...recipe.linkFlags]);
}

/** Why `compile` failed. `missing` is what to say when there is no compiler. */
export function explainFailure({ compiler }: Recipe, error: unknown, missing: string): string {
  const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
  if (code === "ENOENT") return missing;
  if (code === "EACCES" || code === "EROFS") return `${message}. Set NODEWISE_BUILD_DIR to a writable folder.`;
  return `"${compiler}" failed. It needs to support C++17. ${(stderr || message).slice(0, 2000)}`;
}

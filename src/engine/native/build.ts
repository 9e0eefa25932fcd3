// Compiles native/ with a direct call to the C++ compiler: node-gyp would download headers.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const SOURCES = path.join(ROOT, "native");
const VECTOR_SOURCE = path.join("cpu", "vector", "kernels.cc");
const FLAGS = [
  "-std=c++17",
  "-O3",
  "-fPIC",
  "-pthread",
  "-fvisibility=hidden",
  "-fno-math-errno",
  "-ffp-contract=fast",
];
const LINK_FLAGS = ["-shared", "-pthread", ...(process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : [])];

/** The vector kernels are compiled once for each of these, and the addon picks one when it loads. */
const INSTRUCTION_SETS: Record<string, string[]> = {
  baseline: [],
  ...(process.arch === "x64" && {
    avx2: ["-mavx2", "-mfma", "-mbmi"],
    avx512: ["-mavx512f", "-mavx512dq", "-mavx512bw", "-mavx512vl", "-mfma", "-mbmi"],
  }),
};

const compiler = (): string => process.env.CXX ?? "c++";
const extraFlags = (): string[] => process.env.CXXFLAGS?.split(/\s+/).filter(Boolean) ?? [];

function sourceFiles(): string[] {
  return fs
    .readdirSync(SOURCES, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(cc|h)$/.test(name))
    .sort();
}

/** Where the addon for these sources and this platform lies, or will once it is built. */
export function addonPath(): string {
  const digest = createHash("sha256").update(JSON.stringify([FLAGS, INSTRUCTION_SETS, extraFlags()]));
  for (const name of sourceFiles()) digest.update(name).update(fs.readFileSync(path.join(SOURCES, name)));
  const folder = process.env.NODEWISE_BUILD_DIR ?? path.join(ROOT, "build");
  return path.resolve(folder, `nodewise-${process.platform}-${process.arch}-${digest.digest("hex").slice(0, 16)}.node`);
}

async function compile(target: string): Promise<void> {
  const require = createRequire(import.meta.url);
  const packageFolder = (name: string): string => path.dirname(require.resolve(`${name}/package.json`));
  const includes = [SOURCES, path.join(packageFolder("node-api-headers"), "include"), packageFolder("node-addon-api")];
  const run = (...args: string[]): Promise<unknown> => promisify(execFile)(compiler(), [...args, ...extraFlags()]);
  const units = [
    ...Object.entries(INSTRUCTION_SETS).map(([name, flags]) => [VECTOR_SOURCE, `-DINSTRUCTION_SET=${name}`, ...flags]),
    ...sourceFiles()
      .filter((name) => name.endsWith(".cc") && name !== VECTOR_SOURCE)
      .map((name) => [name]),
  ];

  fs.mkdirSync(path.dirname(target), { recursive: true });
  const work = fs.mkdtempSync(`${target}.`);
  try {
    const objects = units.map((_, i) => path.join(work, `${i}.o`));
    const queue = units.entries();
    const lane = async (): Promise<void> => {
      for (const [i, [name, ...flags]] of queue) {
        const paths = includes.map((folder) => `-I${folder}`);
        await run(...FLAGS, ...flags, ...paths, "-c", path.join(SOURCES, name), "-o", objects[i]);
      }
    };
    await Promise.all(Array.from({ length: os.availableParallelism() }, lane));
    await run(...LINK_FLAGS, ...objects, "-o", path.join(work, "addon.node"));
    fs.renameSync(path.join(work, "addon.node"), target);
  } finally {
    fs.rmSync(work, { recursive: true, force: true, maxRetries: 3 });
  }
}

function explain(error: unknown): string {
  const { code, stderr, message } = error as NodeJS.ErrnoException & { stderr?: string };
  if (code === "ENOENT") {
    return `no C++ compiler was found ("${compiler()}"). Install one (Debian: apt install g++) or set CXX, then restart.`;
  }
  if (code === "EACCES" || code === "EROFS") return `${message}. Set NODEWISE_BUILD_DIR to a writable folder.`;
  return `"${compiler()}" failed. It needs to support C++17. ${(stderr || message).slice(0, 2000)}`;
}

/** Builds the addon unless it is there. `reason` says why that was not possible. */
export async function buildAddon(onCompile?: () => void): Promise<{ reason?: string }> {
  const target = addonPath();
  if (fs.existsSync(target)) return {};
  onCompile?.();
  try {
    await compile(target);
    return {};
  } catch (error) {
    return { reason: `The native kernels are not built, so jobs run on the much slower js backend: ${explain(error)}` };
  }
}

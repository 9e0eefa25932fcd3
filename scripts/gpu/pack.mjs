// Packs Node and all that the check needs, for a machine that has only nvcc, g++, tar and xz. See docs/gpu-check.md.
// The archive is one tar in several xz streams, so that the large ones, which seldom change, are compressed once.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import { addonPath } from "../../dist/engine/native/build.js";
import { buildCudaAddon, cudaAddonPath, findNvcc } from "../../dist/engine/native/cuda-build.js";
import { filesUnder, packageFiles, SOURCES } from "./contents.mjs";
import { ROOT } from "./programs.mjs";
import { buildSimulation } from "./simulation.mjs";

const { values: options } = parseArgs({
  options: {
    // Quicker and larger, so if this archive keeps the limit, the usual one does.
    fast: { type: "boolean", default: false },
    folder: { type: "string", default: path.join(ROOT, ".gpu-pack") },
  },
});
const LIMIT_MIB = 55;
const FOLDER = path.resolve(process.env.INIT_CWD ?? "", options.folder);
const ARCHIVE = path.join(FOLDER, "nodewise-gpu.tar.xz");
/** Outside FOLDER, which travels whole. */
const CACHE = path.join(ROOT, "build", "gpu-pack-cache");
/** Two blocks of zeros, which only the last stream may have. */
const TAR_END = Buffer.alloc(1024);

const QUICK = ["--x86", "--lzma2=preset=1,dict=8MiB"];
const THOROUGH = ["-6"];

const pipe = (program, args, input) => execFileSync(program, args, { input, maxBuffer: 2 ** 30 });
const compress = (bytes, filters) => pipe("xz", ["-T1", ...filters], bytes);

/** The same files give the same bytes, whoever owns them and whenever they were written. */
function tarOf(folder, files, into = "") {
  const fixed = ["--owner=0", "--group=0", "--numeric-owner", "--mtime=2020-01-01 00:00Z", "--hard-dereference"];
  const args = ["-c", "-b1", ...fixed, `--transform=s,^,${into},S`, "-C", folder, "--null", "-T", "-"];
  return pipe("tar", args, files.join("\0")).subarray(0, -TAR_END.length);
}

function cached(name, tar) {
  const file = path.join(CACHE, `${name}-${createHash("sha256").update(tar).digest("hex").slice(0, 16)}.xz`);
  if (!fs.existsSync(file)) {
    if (options.fast) return compress(tar, QUICK);
    console.log(`Compressing ${name}, which is kept for next time…`);
    fs.writeFileSync(`${file}.partial`, compress(tar, THOROUGH));
    fs.renameSync(`${file}.partial`, file);
  }
  return fs.readFileSync(file);
}

if (process.platform !== "linux") throw new Error("The pack holds this machine's Node, so make it on Linux.");
fs.rmSync(ARCHIVE, { force: true });
for (const folder of [FOLDER, CACHE]) fs.mkdirSync(folder, { recursive: true });

const cuda = findNvcc() && (await buildCudaAddon());
if (cuda?.reason) console.error(cuda.reason);

// An addon's name is a digest of its sources, so a stale one is never loaded.
const addons = [addonPath(), cudaAddonPath(), (await buildSimulation())?.NODEWISE_CUDA_ADDON]
  .filter((file) => file && fs.existsSync(file))
  .map((file) => tarOf(path.dirname(file), [path.basename(file)], "addons/"));
const archive = Buffer.concat([
  cached("node", tarOf(path.dirname(process.execPath), [path.basename(process.execPath)], "bin/")),
  cached("packages", tarOf(ROOT, packageFiles())),
  compress(Buffer.concat([tarOf(ROOT, [...SOURCES, "dist/typebox"].flatMap(filesUnder)), ...addons, TAR_END]), QUICK),
]);

const mebibytes = archive.length / 2 ** 20;
if (mebibytes >= LIMIT_MIB) {
  console.error(`The archive would take ${mebibytes.toFixed(1)} MiB, and must stay under ${LIMIT_MIB}.`);
  process.exit(1);
}
fs.writeFileSync(ARCHIVE, archive);
const launcher = fs.readFileSync(new URL("launcher.sh", import.meta.url), "utf8");
fs.writeFileSync(path.join(FOLDER, "check.sh"), launcher.replace("@SOURCES@", SOURCES.join(" ")), { mode: 0o755 });
console.log(`Packed ${mebibytes.toFixed(1)} MiB. Copy ${FOLDER} to the GPU machine, and run its check.sh there.`);

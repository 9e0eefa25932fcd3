// Builds the cpu addon with each sanitizer, and runs the kernels' and samplers' tests and small jobs on it.
// `npm run test:sanitizers -- thread` runs one of them, and further arguments go to vitest.
//
// Node itself is not instrumented, so a race counts only if the addon is in its report.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { buildAddon } from "../dist/engine/native/build.js";
import { ROOT } from "../dist/engine/native/compile.js";

const SANITIZERS = {
  address: {
    // The checks that are left out repeat AddressSanitizer's at every access, and slow the build.
    flags: "-fsanitize=address,undefined -fno-sanitize=vptr,null,alignment,pointer-overflow,object-size",
    runtime: "libasan.so",
    // Node does not free everything before it exits.
    options: (log) => ({
      ASAN_OPTIONS: `detect_leaks=0:allocator_may_return_null=1:malloc_context_size=0:log_path=${log}`,
      UBSAN_OPTIONS: `print_stacktrace=1:log_path=${log}`,
    }),
  },
  thread: {
    flags: "-fsanitize=thread",
    runtime: "libtsan.so",
    options: (log) => ({ TSAN_OPTIONS: `exitcode=0:log_path=${log}` }),
    // It cannot see Node's own atomics, so it takes some of Node's calls to the C library for races.
    counts: (report) => !report.includes("WARNING: ThreadSanitizer") || /nodewise-[\w-]+\.node/.test(report),
  },
};

function runtimeFile(name) {
  const file = execFileSync(process.env.CXX ?? "c++", [`-print-file-name=${name}`], { encoding: "utf8" }).trim();
  if (path.isAbsolute(file)) return file;
  throw new Error(`The compiler has no ${name}. The sanitizers need GCC on Linux (Debian: apt install g++).`);
}

async function passes(name, vitestArgs) {
  const { flags, runtime, options, counts = () => true } = SANITIZERS[name];
  const preload = runtimeFile(runtime);
  process.env.CXXFLAGS = `-O1 -g1 -fno-sanitize-recover=all ${flags}`;
  const { reason } = await buildAddon(() => console.error(`Compiling the native kernels for the ${name} sanitizer…`));
  if (reason) throw new Error(reason);

  // Reports go to files, since a test's process dies before its output is passed on.
  const logs = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-sanitizer-"));
  const env = { ...process.env, ...options(path.join(logs, name)), SANITIZER: name, SANITIZER_RUNTIME: preload };
  const vitest = path.join(ROOT, "node_modules", "vitest", "vitest.mjs");
  const args = [vitest, "run", "--config", "test/sanitizers/vitest.config.ts", ...vitestArgs];
  const { status } = spawnSync(process.execPath, args, { cwd: ROOT, env, stdio: "inherit" });
  const reports = fs
    .readdirSync(logs)
    .flatMap((file) => fs.readFileSync(path.join(logs, file), "utf8").split(/^=+$/m))
    .filter((report) => report.trim() && counts(report));
  fs.rmSync(logs, { recursive: true });
  for (const report of reports) console.error(report);
  return status === 0 && reports.length === 0;
}

const args = process.argv.slice(2);
for (const name of Object.hasOwn(SANITIZERS, args[0]) ? [args.shift()] : Object.keys(SANITIZERS)) {
  const passed = await passes(name, args);
  console.error(`The ${name} sanitizer's run ${passed ? "passed" : "FAILED"}.`);
  if (!passed) process.exitCode = 1;
}

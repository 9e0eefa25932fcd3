// For `npm run test:sanitizers`, which builds the addon and names the sanitizer and its runtime.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { limits } from "../../vitest.config.js";

/** These share their work out among threads. */
const THREADED = [
  "test/sanitizers/jobs.sanitized.ts",
  "test/engine/tensor/cpu/{backend,dense-aggregate,large-sums}.test.ts",
];
const OTHERS = [
  "test/sanitizers/{extremes,model-lies}.sanitized.ts",
  "test/engine/tensor/{kernels,portable}.test.ts",
  "test/engine/tensor/cpu/{bfloat16,row-order}.test.ts",
  "test/engine/ops/linear-sum.test.ts",
  "test/engine/samplers/{loops,sampler}.test.ts",
  "test/engine/graph/partition/partition.test.ts",
  "test/engine/native/indices.test.ts",
];

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    include: process.env.SANITIZER === "thread" ? THREADED : [...THREADED, ...OTHERS],
    testNamePattern: /^(?!.*\bon (js|cuda|tensorflow)\b)/,
    env: { LD_PRELOAD: process.env.SANITIZER_RUNTIME },
    // V8's own threads would only give ThreadSanitizer false reports to write.
    execArgv: process.env.SANITIZER === "thread" ? ["--single-threaded"] : [],
    globalSetup: ["test/scratch.ts"],
    isolate: false,
    maxWorkers: 2,
    ...limits,
  },
});

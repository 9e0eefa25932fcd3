// For `npm run test:fuzz`. Tests last as long as their runs do; reader.ts bounds each input's time.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    include: ["test/fuzz/*.fuzz.ts"],
    globalSetup: ["test/scratch.ts"],
    maxWorkers: 2,
    reporters: ["verbose"],
    testTimeout: 0,
    hookTimeout: 120_000,
  },
});

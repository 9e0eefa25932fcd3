// For `npm run test:browser`. SCREENSHOTS=folder also saves each page there: light, dark and at a phone's width.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { limits } from "../../vitest.config.js";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: {
    include: ["test/browser/*.browser.ts"],
    globalSetup: ["test/scratch.ts", "test/browser/servers.ts"],
    maxWorkers: 1,
    ...limits,
    expect: { poll: { timeout: 30_000 } },
  },
});

// For `npm run test:clients`, which names the clients' Python in CLIENTS_PYTHON.
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { limits } from "../../vitest.config.js";

export default defineConfig({
  root: fileURLToPath(new URL("../..", import.meta.url)),
  test: { include: ["test/clients/*.client.ts"], globalSetup: ["test/scratch.ts"], maxWorkers: 2, ...limits },
});

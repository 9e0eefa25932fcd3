import { limits } from "../../vitest.config.ts";
import { SUITE_FOLDERS } from "./contents.mjs";
import { ROOT } from "./programs.mjs";

// The check has built what it needs, so the simulated GPU is not set up.
export default {
  root: ROOT,
  test: {
    ...limits,
    maxWorkers: 2,
    globalSetup: "test/scratch.ts",
    include: SUITE_FOLDERS.map((folder) => `${folder}/**/*.test.ts`),
  },
};

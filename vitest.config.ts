import { defineConfig } from "vitest/config";

export const limits = { testTimeout: 120_000, hookTimeout: 120_000 };
/** These change nothing that outlasts a file, so they share loaded modules, which saves a second each. */
const SHARING = [
  "test/{spec,planning,datasets,jobs/runs}/**/*.test.ts",
  "test/engine/{chemistry,features,forecast,graph,models,network,ops,profiling,ranks,samplers,serving,splits,storage,targets,tasks,training}/**/*.test.ts",
];
/** Likewise, but in processes of their own, apart from the engine's state. */
const SERVERS = [
  "test/e2e/*.test.ts",
  "test/api/{access,contract,datasets,import-sources,inference-protocol,jobs,molecules,registry}.test.ts",
  "test/db/{deliveries,job-queue,registry,stores}.test.ts",
];
/** These start and stop whole installations, or train many models. `npm run test:slow` runs them, and `npm test` the rest. */
const SLOW = [
  "test/e2e/{commands,deliveries,erasure,gpus,rank-failure,resume,serve,update,workers}.test.ts",
  "test/api/{audit,choices,limits,molecules,names,outages,registry,teams}.test.ts",
  "test/db/silence.test.ts",
  "test/datasets/{base/append,segments/addition}.test.ts",
  "test/jobs/runs/{edges,timed-links}.test.ts",
  "test/engine/ranks/{jobs,nccl}.test.ts",
  "test/jobs/{processes/ranks/{abort,group},runs/many-relations,upkeep/backup/backup,upkeep/data-privacy,worker/worker}.test.ts",
  "test/jobs/predictor/predictor.test.ts",
  "test/integrations/deliveries.test.ts",
  "test/jobs/runs/{additions,assays,comparison,encoders,ensembles,explanations,known-targets,lists,models,repeats,subgraph-explanations,time}.test.ts",
  "test/releases/{demos,newer,releases}.test.ts",
  "test/scripts/gpu-check.test.ts",
];

export default defineConfig({
  test: {
    globalSetup: ["test/native/simulated-gpu.ts", "test/scratch.ts"],
    maxWorkers: 2,
    projects: [
      { test: { name: "sharing", include: SHARING, exclude: SLOW, isolate: false, ...limits } },
      { test: { name: "servers", include: SERVERS, exclude: SLOW, isolate: false, ...limits } },
      {
        test: {
          name: "isolated",
          include: ["test/**/*.test.ts"],
          exclude: [...SHARING, ...SERVERS, ...SLOW],
          ...limits,
        },
      },
      { test: { name: "slow", include: SLOW, ...limits } },
    ],
  },
});

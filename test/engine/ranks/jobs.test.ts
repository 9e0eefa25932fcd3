import { beforeAll, describe, expect, it } from "vitest";
import { resolveProfileSpec } from "../../../src/planning/profile.js";
import type { ProfileRequest, TrainRequest } from "../../../src/spec/job-request.js";
import type { JobResult } from "../../../src/spec/job-result.js";
import { type Imported, imported, importSource, newFolder } from "../../datasets/uploads.js";
import { upload, world } from "../../jobs/runs/events.js";
import { communities, specOf } from "../../jobs/runs/in-process.js";
import { grouped, upload as uploadTables } from "../../jobs/runs/ring.js";
import { CUDA_BACKENDS } from "../backends.js";
import { Draws } from "../draws.js";
import { hasMpi, runRanks, TCP_ONLY } from "./launch.js";

interface Report {
  result: JobResult;
  losses: number[];
  dump?: string;
}

/** Users with two targets, often blank, and no features; items with sparse features. */
function shop(): Promise<Imported> {
  const draws = new Draws(4);
  const users = Array.from({ length: 60 }, (_, u) => `u${u},${u % 3 ? u % 5 : ""},${u % 4 ? u / 7 : ""}`);
  const words = Array.from({ length: 40 }, (_, w) => w);
  const items = words.map((i) => `i${i},${words.map((w) => Number(w === i || w === (7 * i) % 40))}`);
  const buys = Array.from(
    { length: 400 },
    () => `u${draws.integers(1, 60)},i${draws.integers(1, 40)},${draws.integers(1, 3)}`,
  );
  return imported({
    "nodes.user": ["id,a,b", ...users].join("\n"),
    "nodes.item": [`id,${words.map((w) => `w${w}`)}`, ...items].join("\n"),
    "edges.user.buys.item": ["src,dst,w", ...buys].join("\n"),
  });
}

const DATASETS = {
  plain: communities,
  shop,
  groups: () => uploadTables(grouped()),
  events: () => upload(world(1)),
  molecules: () => importSource({ catalog: "demo-molecules" }),
};
const neighbor = { kind: "neighbor", fanouts: [3, 3], batchSize: 31 } satisfies TrainRequest["sampler"];
const labor = { ...neighbor, kind: "labor" } as const;
const links = { kind: "link-prediction", negatives: 2 } as const;
const few = { train: { count: 9 }, val: { count: 3 }, test: { count: 3 } };

// With 65 training nodes, an epoch's last batch leaves all ranks but one without an item.
const TRAINED: Record<string, [keyof typeof DATASETS, Partial<TrainRequest>]> = {
  sage: ["plain", { split: { train: { count: 65 } }, sampler: { ...neighbor, batchSize: 32 } }],
  "an ensemble, refitted": ["plain", { ensemble: 2, refit: true, sampler: neighbor }],
  "gcn, cached": ["plain", { model: { kind: "gcn" }, sampler: labor, runtime: { cacheSize: 40 } }],
  gcnii: ["plain", { model: { kind: "gcnii" }, sampler: { ...labor, prob: { random: { zeroFraction: 0.3 } } } }],
  "pna, accumulated": ["plain", { model: { kind: "pna" }, sampler: neighbor, optimizer: { accumulate: 2 } }],
  "gin, undirected": ["plain", { model: { kind: "gin", direction: "undirected" }, sampler: neighbor }],
  "embeddings, both ways": [
    "plain",
    { model: { direction: "both" }, features: { columns: [], embedding: 4 }, sampler: labor },
  ],
  "embeddings beside bins": ["plain", { features: { embedding: 4, bins: 4 }, sampler: labor }],
  "typed regression": [
    "shop",
    {
      task: { nodeType: "user", target: ["a", "b"] },
      features: { embedding: 4 },
      sampler: { ...labor, batchSize: 11 },
    },
  ],
  "labels and residuals": [
    "groups",
    { task: { spreadResiduals: true }, features: { labels: true }, sampler: { ...neighbor, batchSize: 128 } },
  ],
  "typed links": [
    "shop",
    { task: { ...links, sharedNegatives: 8 }, features: { columns: [] }, sampler: { ...neighbor, prob: "w" } },
  ],
  "plain links": [
    "plain",
    { task: { ...links, loss: "bce", decoder: "neighbors" }, model: { kind: "gat", heads: 2 }, sampler: labor },
  ],
  "timed edges": ["events", { task: { target: "fraud", labelDelay: "1d" }, sampler: neighbor }],
  "timed links": ["events", { task: { ...links, sharedNegatives: 8 }, sampler: neighbor }],
  "repeated links": ["events", { task: { ...links, sharedNegatives: 8, repeats: true }, sampler: neighbor }],
  molecules: ["molecules", { model: { kind: "gin" }, split: few, sampler: { batchSize: 4 } }],
  ...(!CUDA_BACKENDS[0].missing && {
    "links on cuda": [
      "shop",
      { task: links, split: few, sampler: { ...labor, batchSize: 4 }, runtime: { backend: "cuda" } },
    ],
  }),
};

const UNPARTITIONED = ["molecules", "timed edges", "timed links", "repeated links"];

const PROFILED: Record<string, [keyof typeof DATASETS, Partial<ProfileRequest>]> = {
  "nodes by labor": ["plain", { sampler: { ...labor, batchDependency: 3 } }],
  "links by weight": ["shop", { task: links, split: {}, sampler: { ...neighbor, prob: "w" } }],
};

const SETTINGS = [2, 4].flatMap((ranks) => [false, true].map((partitioned) => ({ ranks, partitioned })));

describe.skipIf(!hasMpi)("on MPI", () => {
  const reports = new Map<string, Report>();
  const reportOf = (name: string, ranks: number, partitioned: boolean) =>
    reports.get(JSON.stringify([name, ranks, partitioned])) ?? expect.fail("The job was not run.");

  beforeAll(async () => {
    const datasets = Object.fromEntries(
      await Promise.all(Object.entries(DATASETS).map(async ([name, make]) => [name, await make()])),
    );
    for (const ranks of [1, 2, 4]) {
      const jobs = [false, true].flatMap((partitioned) =>
        Object.entries({ ...TRAINED, ...PROFILED }).flatMap(([name, [data, request]]) => {
          if (partitioned && UNPARTITIONED.includes(name)) return [];
          const { report, folder } = datasets[data];
          const shared = {
            ...request,
            logEvery: 1,
            runtime: { backend: "cpu", threads: 1, ...request.runtime, ranks, partitioned },
          };
          const spec =
            name in TRAINED
              ? specOf(datasets[data], {
                  ...shared,
                  model: { hidden: 8, dropout: 0, ...(request as TrainRequest).model },
                  stop: { steps: 6 },
                } as TrainRequest)
              : resolveProfileSpec(
                  {
                    ...shared,
                    type: "profile",
                    dataset: "d",
                    seed: 1,
                    stop: { steps: 4 },
                    check: true,
                    dump: 2,
                  } as ProfileRequest,
                  { id: "d", name: "d", report },
                ).spec;
          return { key: JSON.stringify([name, ranks, partitioned]), spec, datasetFolder: folder };
        }),
      );
      const script = new URL("./jobs.mjs", import.meta.url);
      const [first] = await runRanks<Report[]>(
        script,
        ranks,
        { jobs, folder: newFolder() },
        ranks === 2 ? TCP_ONLY : {},
      );
      for (const [i, { key }] of jobs.entries()) reports.set(key, first[i]);
    }
  });

  describe.each([{ ranks: 1, partitioned: true }, ...SETTINGS])(
    "$ranks ranks, partitioned: $partitioned",
    ({ ranks, partitioned }) => {
      it.each(Object.keys(TRAINED).filter((name) => !partitioned || !UNPARTITIONED.includes(name)))(
        "give one process's losses for %s",
        (name) => {
          const lossesOf = ({ losses, result }: Report) => [
            ...losses,
            result.metrics?.val?.loss ?? 0,
            result.metrics?.test?.loss ?? 0,
          ];
          const expected = lossesOf(reportOf(name, 1, false));
          expect(Math.min(...expected.slice(-2))).toBeGreaterThan(0);
          expect(reportOf(name, ranks, partitioned).result.spreadResiduals?.hops).not.toBe(0);
          expect(lossesOf(reportOf(name, ranks, partitioned))).toEqual(expected.map((loss) => expect.closeTo(loss, 4)));
        },
      );

      it.each(Object.keys(PROFILED))("draw one process's edges for %s, in even shares", (name) => {
        const drawn = ({ dump = "" }: Report, each: number) => {
          const batches = dump
            .trim()
            .split("\n")
            .map((line) => JSON.parse(line));
          const entries = batches.flatMap(({ blocks, rank: _, ...items }, line) =>
            [...Object.values(items), ...blocks.map(({ edges }: { edges: unknown[] }) => edges)].flatMap((list, part) =>
              list.map((entry: unknown) => JSON.stringify([Math.floor(line / each), part, entry])),
            ),
          );
          return [...new Set(entries)].sort();
        };
        const report = reportOf(name, ranks, partitioned);
        expect(drawn(report, ranks).length).toBeGreaterThan(300);
        expect(drawn(report, ranks)).toEqual(drawn(reportOf(name, 1, false), 1));
        expect(report.result.ranks?.map(({ items }) => items)).toEqual(Array(ranks).fill((4 * 31) / ranks));
      });
    },
  );

  it("reports each rank's share of what is held, and that most of its items are its own", () => {
    const { heldShares = [], partition } = reportOf("sage", 4, true).result;
    expect([heldShares.length, partition?.parts]).toEqual([4, 4]);
    expect(Math.max(...heldShares)).toBeLessThan(0.6);
    for (const { items, localItems } of reportOf("nodes by labor", 2, true).result.ranks ?? expect.fail()) {
      expect(localItems).toBeGreaterThan(0.7 * items);
      expect(localItems).toBeLessThanOrEqual(items);
    }
  });
});

describe("a request for ranks", () => {
  it.each<[Partial<TrainRequest>, RegExp]>([
    [{ sampler: { kind: "gas" } }, /histories/],
    [{ sampler: { kind: "full" } }, /whole graph in every step/],
    [{ sampler: { budgets: [5, 5] } }, /whole batch at once/],
    [{ sampler: { importanceSampling: 1 }, runtime: { partitioned: true } }, /importance sampling/],
    [{ runtime: { ranks: 151, partitioned: true } }, /150 nodes cannot be cut/],
  ])("is refused with %j", async (request, message) => {
    const dataset = await communities();
    expect(() => specOf(dataset, { runtime: { ranks: 2 }, ...request })).toThrow(message);
  });

  it("gives a deep model a sampler that ranks can share", async () => {
    expect(specOf(await communities(), { model: { kind: "appnp" }, runtime: { ranks: 2 } }).sampler.kind).toBe(
      "neighbor",
    );
  });
});

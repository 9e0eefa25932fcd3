import path from "node:path";
import { expect, it } from "vitest";
import { Client } from "../../src/client/index.js";
import { namesIn } from "../../src/jobs/upkeep/data-folder.js";
import type { Dataset } from "../../src/spec/dataset-reply.js";
import type { Page } from "../../src/spec/list.js";
import type { Preview } from "../../src/spec/preview.js";
import { expectProblem, form } from "./client.js";
import { serveForTests } from "./serving.js";

const served = serveForTests();

it("previews files, and stores nothing", async () => {
  const body = form({ files: ["payer,payee,amount", "ann,bob,12.5"] });
  const { files } = await served.client.ok<Preview>("POST", "/v1/previews", { body });
  expect(files).toMatchObject([{ part: "edges", tables: [{ rows: [["ann", "bob", "12.5"]] }] }]);
  expect(await namesIn(path.join(served.storage.dataDir, "uploads"))).toEqual([]);
  for (const list of ["datasets", "audit"]) expect((await served.client.ok("GET", `/v1/${list}`)).items).toEqual([]);
  expectProblem(
    await served.client.request("POST", "/v1/previews", { body: form({ name: "x" }) }),
    400,
    "missing-field",
  );
  expectProblem(await served.client.request("POST", "/v1/previews", { json: {} }), 415, "unsupported-media-type");
});

it("previews rows to add by their base's options, and finds datasets by a piece of their name", async () => {
  const edges = ["to_whom,by_whom", "ann,bob"];
  const options = { edges: { src: "by_whom", dst: "to_whom" } };
  await served.client.ok("POST", "/v1/datasets", { body: form({ name: "Gifts 100%", edges, options }) });
  const upload = { base: "Gifts 100%", files: { files: new File([edges.join("\n")], "more.csv") } };
  const { files } = await new Client({ url: served.client.url }).previewDataset(upload);
  expect(files[0].tables[0].roles).toEqual(options.edges);

  for (const [search, count] of Object.entries({ gifts: 1, "0%": 1, "g%s": 0, g_fts: 0 })) {
    const { items } = await served.client.ok<Page<Dataset>>("GET", `/v1/datasets?${new URLSearchParams({ search })}`);
    expect(items, search).toHaveLength(count);
  }
});

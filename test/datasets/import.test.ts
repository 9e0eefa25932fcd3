import { expect, test } from "vitest";
import { tarball } from "./packing.js";
import { importSource, refused } from "./uploads.js";

test("parts that cannot make a dataset are named", async () => {
  expect((await refused({ nodes: "id\na" })).message).toContain('no "edges" part');
  expect((await refused({ edges: "src,dst", archive: "" })).message).toContain("Send it alone");
  expect(
    (await refused({ archive: await tarball({ "metadata.yaml": "" }) }, { nodes: { id: "a" } })).message,
  ).toContain("options.nodes is for tables");
  await expect(importSource({ catalog: "absent" })).rejects.toThrow('It has "demo-citations"');
});

test.each(["__proto__", "constructor"])("refuses a node type called %s", async (type) => {
  expect((await refused({ [`edges.user.buys.${type}`]: "src,dst\n1,2" })).message).toContain("Rename it");
});

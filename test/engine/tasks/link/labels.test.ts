import { expect, test } from "vitest";
import { resolveLinkTask } from "../../../../src/engine/tasks/link/options.js";
import { imported, lines } from "../../../datasets/uploads.js";

const reportOf = async (column: string, yes: string, no: string) =>
  (await imported({ edges: lines(`src,dst,${column} / a,b,${yes} / b,c,${no} / c,a,${yes}`) })).report;

test.each([
  ["label", "1", "0"],
  ["Class", "1", "-1"],
  ["is_link", "True", "False"],
])("rows whose %s is not %s are not taken for links", async (column, yes, no) => {
  const report = await reportOf(column, yes, no);
  expect(() => resolveLinkTask({}, report)).toThrow(`The column "${column}" is ${no} in 1 of`);
});

test.each([
  ["weekend", "1", "0"],
  ["label", "1", "1"],
  ["label", "friend", "colleague"],
])("a column %s of %s and %s leaves every row a link", async (column, yes, no) => {
  expect(resolveLinkTask({}, await reportOf(column, yes, no)).relation).toEqual(["node", "edge", "node"]);
});

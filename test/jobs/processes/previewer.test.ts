import { expect, test } from "vitest";
import { ENTRIES } from "../../../src/jobs/processes/child.js";
import { Previewer } from "../../../src/jobs/processes/previewer.js";

test("a full queue refuses a preview, and has room again once its clients have left", async () => {
  const previewer = new Previewer(ENTRIES.preview, console);
  const command = { source: { files: [], options: {} }, scratchFolder: "" };
  const left = AbortSignal.abort("left");
  const ask = () => previewer.preview(command, left).catch((reason) => reason.code ?? reason);
  expect(await Promise.all(Array.from({ length: 17 }, ask))).toEqual([...Array(16).fill("left"), "queue-full"]);
  expect(await ask()).toBe("left");
});

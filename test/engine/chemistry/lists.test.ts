import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { standardMolecules } from "../../../src/engine/chemistry/dataset.js";
import { Rdkit } from "../../../src/engine/chemistry/rdkit.js";
import { standardize } from "../../../src/engine/chemistry/standardize-all.js";
import { mapInThreads } from "../../../src/engine/chemistry/threads.js";
import { openToolkit } from "../../../src/engine/chemistry/toolkit.js";
import { elementSymbol } from "../../../src/engine/graph/elements.js";
import { formOf, record } from "./forms.js";

test("threads keep the order, report progress and can be cancelled", async () => {
  const mapping = {
    module: "engine/graph/elements.js",
    name: "elementSymbol",
    run: elementSymbol,
    millisecondsEach: 1000,
  };
  const onProgress = vi.fn();
  const run = vi.fn(elementSymbol);
  expect(await mapInThreads({ ...mapping, run }, [1, 6, 7, 8], { threads: 2, onProgress })).toEqual([..."HCNO"]);
  // The worker takes the first two chunks, and this thread the rest.
  expect(run.mock.calls).toEqual([[7], [8]]);
  expect(onProgress.mock.calls).toEqual([1, 2, 3, 4].map((done) => [done, 4]));
  await expect(mapInThreads({ ...mapping, name: "absent" }, [1, 6], { threads: 2 })).rejects.toThrow("not a function");
  for (const threads of [1, 2]) {
    const controller = new AbortController();
    const options = { threads, signal: controller.signal, onProgress: () => controller.abort(new Error("Stopped.")) };
    await expect(mapInThreads(mapping, [1, 6, 7, 8], options)).rejects.toThrow("Stopped.");
  }
});

test("an abort is one molecule's fault, and the toolkit is replaced", async () => {
  const before = await openToolkit();
  const read = vi.spyOn(Rdkit.prototype, "read").mockImplementationOnce(() => {
    throw new Error("Aborted()");
  });
  onTestFinished(() => read.mockRestore());
  expect(await standardize("CCN")).toContain("gave up");
  expect((await formOf("OCC")).smiles).toBe("CCO");
  expect(await openToolkit()).not.toBe(before);
});

test("a dataset's forms are made once, and again if their file is damaged", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "forms-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  const file = path.join(folder, "atom-starts");
  fs.writeFileSync(file, Float64Array.of(0, 2, 5));
  const structures = {
    ...record("C O C C N", "0 1 2, 0 1 1, 1 2 3"),
    smiles: undefined,
    atomStarts: { file, length: 3 },
    bondStarts: Float64Array.of(0, 1, 3),
  };
  const onProgress = vi.fn();
  const expectForms = async (timesMade: number): Promise<void> => {
    const standardAt = await standardMolecules({ structures: { ...structures } }, { onProgress });
    expect([standardAt(0), standardAt(1)]).toEqual([await formOf("C=O"), await formOf("CC#N")]);
    expect(onProgress).toHaveBeenCalledTimes(timesMade);
  };
  await expectForms(1);
  await expectForms(1);
  fs.truncateSync(path.join(folder, "standard-forms-1", "0.bin"), 100);
  await expectForms(2);
});

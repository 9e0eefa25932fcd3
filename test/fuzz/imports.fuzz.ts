// An import that ends in a dataset has passed store/soundness.ts, whose failure is no 4xx and so counts as a fault.
import { test } from "vitest";
import type { DatasetOptions } from "../../src/spec/dataset-options.js";
import { CORPUS } from "./corpus.js";
import { fuzz } from "./reader.js";

const OPTIONS: DatasetOptions[] = [
  {},
  { invalidRows: "skip", unknownNodes: "drop" },
  { invalidRows: "skip", unknownNodes: "create", undirected: true },
  { unknownNodes: "create", duplicateEdges: "merge", decimal: ",", dateOrder: "day-first" },
];

test.each(Object.entries(CORPUS))("%s", (name, sample) =>
  fuzz(name, sample, (files, chance) => ({ source: { files, options: chance?.of(OPTIONS) ?? {} } })),
);

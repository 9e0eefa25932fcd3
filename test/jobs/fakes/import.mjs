// An importer that crashes until the attempt named in its source.
import fs from "node:fs";
import path from "node:path";
import { listenToParent, sendToParent } from "../../../dist/jobs/processes/parent.js";

listenToParent(({ source, folder }) => {
  fs.mkdirSync(folder);
  fs.writeFileSync(path.join(folder, "manifest"), "");
  if (source.hangs) return sendToParent({ kind: "progress", progress: { done: process.pid } });
  if (Number(path.basename(path.dirname(folder))) < source.succeedAt) process.exit(7);
  sendToParent({ kind: "done", value: { kind: "graph", counts: { nodes: 1 }, warnings: [], report: {} } });
});

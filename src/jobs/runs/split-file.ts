// A job's split, as the CSV that the API serves.
import path from "node:path";
import type { NodeIds, OpenDataset } from "../../datasets/store/open.js";
import type { LinkSplit } from "../../engine/splits/links.js";
import type { Split } from "../../engine/splits/nodes.js";
import { SPLITS } from "../../spec/defaults/split.js";
import { SPLIT_FILE } from "./context.js";
import { csvLine, LineFile } from "./text-file.js";

export function writeNodeSplit(outputFolder: string, split: Split, ids: NodeIds): void {
  const lines = new LineFile(path.join(outputFolder, SPLIT_FILE));
  lines.add("id,split");
  for (const name of SPLITS) for (const row of split[name]) lines.add(csvLine([ids.idOf(row), name]));
  lines.close();
}

export function writeLinkSplit(outputFolder: string, split: LinkSplit, dataset: OpenDataset, relation: string[]): void {
  const [from, to] = [dataset.ids(relation[0]), dataset.ids(relation[2])];
  const lines = new LineFile(path.join(outputFolder, SPLIT_FILE));
  lines.add("src,dst,split");
  for (const name of SPLITS) {
    const { sources, destinations } = split[name];
    for (let i = 0; i < sources.length; i++)
      lines.add(csvLine([from.idOf(sources[i]), to.idOf(destinations[i]), name]));
  }
  lines.close();
}

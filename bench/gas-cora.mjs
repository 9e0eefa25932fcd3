// Cora, and the published jobs for it in examples/.
import fs from "node:fs";
import path from "node:path";
import { ROOT } from "./peers.mjs";

/** The upload's parts. */
export function coraFiles(folder) {
  const table = (stem) => {
    const file = folder && fs.readdirSync(folder).find((name) => name.startsWith(`${stem}.`));
    if (!file) throw new Error(`Found no ${stem}.csv. Name a folder that holds Cora's nodes.csv and edges.csv.`);
    return path.join(folder, file);
  };
  return { nodes: table("nodes"), edges: table("edges") };
}

export const uploadCora = (server, files) => server.upload("cora", files, { undirected: true });

/** `sampler` is "gas", as published, or "full". */
export function coraJob(model, sampler) {
  const job = JSON.parse(fs.readFileSync(path.join(ROOT, "examples", `gas-cora-${model}.json`), "utf8"));
  return sampler === "gas" ? job : { ...job, sampler: { kind: sampler } };
}

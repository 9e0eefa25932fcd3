// The API process lists these, so this file imports nothing.

export const CATALOG = [
  {
    name: "demo-citations",
    description:
      "A synthetic citation graph, generated from a fixed seed: 3,000 papers on five topics, with 64 word features, " +
      "a label and a split. Its scores say nothing about real data.",
    synthetic: true,
    task: "node-classification",
  },
] as const;

export type CatalogEntry = (typeof CATALOG)[number];

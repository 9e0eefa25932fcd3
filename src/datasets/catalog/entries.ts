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
  {
    name: "demo-molecules",
    description:
      "1,000 synthetic molecules of C, N, O and H, generated from a fixed seed, with a split and a target that depends " +
      "on their geometry. Its scores say nothing about real data.",
    synthetic: true,
    task: "graph-regression",
  },
  {
    name: "demo-shop",
    description:
      "A synthetic shop, generated from a fixed seed: 1,500 users with a label, 800 items with 16 features, 24 " +
      "categories, and purchases with a time and a weight. Its scores say nothing about real data.",
    synthetic: true,
    task: "link-prediction",
  },
  {
    name: "ogbn-mag",
    description:
      "1.9 million papers, authors, institutions and fields of the Microsoft Academic Graph, with 21 million edges in " +
      "four relations. Papers have 128 features and one of 349 venues (Hu et al., 2020). Downloaded from OGB.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "qm9",
    description:
      "130,831 small organic molecules with computed geometries and 19 targets, energies in eV (Ramakrishnan et al., " +
      "2014). Downloaded from DGL.",
    synthetic: false,
    task: "graph-regression",
  },
] as const;

export type CatalogEntry = (typeof CATALOG)[number];

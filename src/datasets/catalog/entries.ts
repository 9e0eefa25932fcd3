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
    name: "qm9",
    description:
      "130,831 small organic molecules with computed geometries and 19 targets, energies in eV (Ramakrishnan et al., " +
      "2014). Downloaded from DGL.",
    synthetic: false,
    task: "graph-regression",
  },
] as const;

export type CatalogEntry = (typeof CATALOG)[number];

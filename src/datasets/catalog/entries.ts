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
    molecules: true,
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
    name: "demo-payments",
    description:
      "Synthetic payments, generated from a fixed seed: 1,500 accounts, and 20,000 payments over 180 days with a time, " +
      "an amount and a channel, of which 3% are fraud. Its scores say nothing about real data.",
    synthetic: true,
    task: "edge-classification",
  },
  {
    name: "demo-orders",
    description:
      "A synthetic shop's database, generated from a fixed seed: linked tables of 700 customers, 150 products, and a " +
      "year of orders and their lines, to forecast from. Its scores say nothing about real data.",
    synthetic: true,
    task: "node-classification",
  },
  {
    name: "cora",
    description: "2,708 papers in 7 classes, with 1,433 word features and Planetoid's split. Downloaded from DGL.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "citeseer",
    description: "3,327 papers in 6 classes, with 3,703 word features and Planetoid's split. Downloaded from DGL.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "pubmed",
    description: "19,717 papers in 3 classes, with 500 word features and Planetoid's split. Downloaded from DGL.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "reddit",
    description:
      "232,965 posts in 41 communities, with 602 features and 115 million edges (1.4 GB). Downloaded from DGL.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "flickr",
    description: "89,250 images in 7 classes, with 500 features and 899,756 edges. Downloaded from DGL.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "yelp",
    description: "716,847 users with 100 labels, 300 features and 14 million edges. Downloaded from DGL.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "ogbn-arxiv",
    description:
      "169,343 papers in 40 classes, with 128 features and 1.2 million citations, stored both ways. Downloaded from OGB.",
    synthetic: false,
    task: "node-classification",
  },
  {
    name: "ogbn-products",
    description:
      "2.4 million products in 47 classes, with 100 features and 62 million undirected edges. Downloaded from OGB.",
    synthetic: false,
    task: "node-classification",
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
    molecules: true,
  },
] as const;

export type CatalogEntry = (typeof CATALOG)[number];

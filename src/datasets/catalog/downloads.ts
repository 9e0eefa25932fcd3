// Where the catalogue's real datasets are published, and what their archives leave unsaid.
import type { DatasetOptions } from "../../spec/dataset-options.js";
import type { CatalogEntry } from "./entries.js";

const DGL = "https://data.dgl.ai/dataset";
const OGB = "https://snap.stanford.edu/ogb/data/nodeproppred";

interface Published {
  url: string;
  /** As third parties have recorded it; the publishers give none. */
  sha256?: string;
  options?: DatasetOptions;
}

/** Each is read as it is usually trained. Reddit, Flickr and Yelp list both directions already. */
export const DOWNLOADS: Record<Extract<CatalogEntry, { synthetic: false }>["name"], Published> = {
  cora: { url: `${DGL}/cora_v2.zip`, options: { undirected: true } },
  citeseer: { url: `${DGL}/citeseer.zip`, options: { undirected: true } },
  pubmed: { url: `${DGL}/pubmed.zip`, options: { undirected: true } },
  reddit: { url: `${DGL}/reddit.zip`, sha256: "9a16353c28f8ddd07148fc5ac9b57b818d7911ea0fbe9052d66d49fc32b372bf" },
  flickr: { url: `${DGL}/flickr.zip` },
  yelp: { url: `${DGL}/yelp.zip` },
  "ogbn-arxiv": {
    url: `${OGB}/arxiv.zip`,
    sha256: "49f85c801589ecdcc52cfaca99693aaea7b8af16a9ac3f41dd85a5f3193fe276",
    options: { undirected: true },
  },
  "ogbn-products": { url: `${OGB}/products.zip`, options: { undirected: true } },
  "ogbn-mag": { url: `${OGB}/mag.zip`, options: { undirected: true } },
  // The file that NVIDIA's SE(3)-Transformer trains on.
  qm9: { url: `${DGL}/qm9_edge.npz`, options: { properties: { label: "homo" } } },
};

const DEMO_OPTIONS: Record<string, DatasetOptions> = { "demo-payments": { edges: { label: "is_fraud" } } };

/** An entry's own options, overridden by those that are given. */
export function entryOptions(name: string, given: DatasetOptions = {}): DatasetOptions {
  const usual = Object.entries(DOWNLOADS).find(([entry]) => entry === name)?.[1].options ?? DEMO_OPTIONS[name] ?? {};
  return {
    ...usual,
    ...given,
    ...(usual.edges && { edges: { ...usual.edges, ...given.edges } }),
    ...(usual.properties && { properties: { ...usual.properties, ...given.properties } }),
  };
}

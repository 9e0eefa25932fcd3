// The JSON bodies that the contract offers by name.

interface Example {
  /** Swagger UI lists it in a menu. */
  summary: string;
  value: object;
}

/** By operationId. */
export const REQUEST_EXAMPLES: Record<string, Record<string, Example> | undefined> = {
  createDataset: {
    catalog: { summary: "Add a demo from the catalogue", value: { source: "demo-citations" } },
    localFiles: {
      summary: "Import a file from the server's import directory",
      value: { name: "payments", files: { edges: "exports/transfers.csv" } },
    },
  },
  createJob: {
    defaults: { summary: "Train with the defaults", value: { dataset: "demo-citations" } },
    forecast: {
      summary: "Forecast who will order in the next 30 days",
      value: {
        dataset: "demo-orders",
        task: { nodeType: "customers", forecast: { of: "count", table: "orders", window: "30d", above: 0 } },
      },
    },
    settings: {
      summary: "Train with a chosen model and sampler",
      value: {
        dataset: "cora",
        seed: 0,
        model: { kind: "sage", layers: 3, hidden: 256, dropout: 0.5 },
        sampler: { kind: "neighbor", fanouts: [10, 10, 10], batchSize: 1024 },
        optimizer: { learningRate: 0.001 },
        stop: { epochs: 100, patience: 10 },
      },
    },
    preset: { summary: "Repeat a published set-up", value: { dataset: "cora", preset: "labor" } },
    inference: { summary: "Score every node into a file", value: { type: "inference", model: "cora" } },
    profile: {
      summary: "Profile a sampler",
      value: { type: "profile", dataset: "cora", sampler: { kind: "neighbor", fanouts: [10, 10] }, check: true },
    },
  },
  predict: {
    nodes: { summary: "Score nodes by their ids", value: { nodes: ["paper-0", "paper-1"] } },
    molecules: { summary: "Score molecules by their SMILES", value: { smiles: ["CCO", "c1ccccc1O"] } },
    newNode: {
      summary: "Score a node that the dataset does not have",
      value: { nodes: ["new"], add: { nodes: [{ id: "new" }], edges: [{ src: "paper-0", dst: "new" }] } },
    },
  },
  explain: {
    node: { summary: "Explain a node's answer", value: { nodes: ["paper-0"], top: 3 } },
    molecule: { summary: "Explain a molecule's answer", value: { smiles: ["c1ccccc1O"] } },
  },
};

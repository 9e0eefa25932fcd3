// Explains a node or an edge of a model that predicts columns.

import type { Explanation } from "../../../spec/explanation.js";
import type { Prediction } from "../../../spec/prediction.js";
import type { Query } from "../../network/subgraph/inputs.js";
import type { Occlusion } from "../../network/subgraph/occlusion.js";
import { denseRows } from "../../ops/rows.js";
import type { Head } from "../../targets/head.js";
import type { Inquiry } from "../explanation.js";
import { explainedOutput, explainedQuantity } from "../explanation.js";
import type { AskedGraph } from "../predictor.js";
import { causesOf, repeatedQuery } from "./causes.js";
import type { ServedSubgraphs } from "./served.js";
import type { ExampleHead } from "./task.js";

/** The asked item `item`, as the graph holds it. */
export interface AskedExample {
  item: number;
  prediction: Prediction;
  asked: AskedGraph;
  query: Query;
}

export function explainExample(
  served: ServedSubgraphs,
  head: ExampleHead,
  inquiry: Inquiry,
  { item, prediction, asked, query }: AskedExample,
): Explanation {
  const meaning = served.description.head as Head;
  const output = explainedOutput(meaning, prediction, inquiry, item);
  const quantities = (without: Occlusion[]): number[] =>
    served.infer(repeatedQuery(query, without), (forward, batch) =>
      denseRows(head(forward, batch).outputs, without.length).map((row) => explainedQuantity(meaning, row, output)),
    );
  const wanted = { top: inquiry.top, only: inquiry.guides?.[item]?.causes };
  return { explained: meaning.names[output], ...causesOf(served, asked, { query, quantities }, wanted) };
}

// A stored model whose examples each read a subgraph, set up on a dataset.

import type { Prediction, Question } from "../../../spec/prediction.js";
import { unworkable } from "../../../spec/problem.js";
import { parseTime } from "../../../spec/times.js";
import { embeddingName } from "../../features/input.js";
import { mapTypes, NO_NODES } from "../../graph/block.js";
import { justAfter } from "../../graph/timeline.js";
import type { Forward } from "../../models/forward.js";
import { tensorBytes } from "../../network/layerwise.js";
import type { SubgraphColumn } from "../../network/subgraph/columns.js";
import { columnsRead } from "../../network/subgraph/columns.js";
import type { SubgraphDescription } from "../../network/subgraph/description.js";
import { unpackSubgraphModel } from "../../network/subgraph/description.js";
import { IndexedGraph } from "../../network/subgraph/graph.js";
import type { Query, SubgraphBatch } from "../../network/subgraph/inputs.js";
import { BatchMaker } from "../../network/subgraph/inputs.js";
import type { EmbeddingRow, SubgraphModel } from "../../network/subgraph/network.js";
import { createSubgraphModel, fetchSubgraph, inferSubgraph } from "../../network/subgraph/network.js";
import { Params } from "../../ops/params.js";
import { denseRows, rowWidth } from "../../ops/rows.js";
import type { Head } from "../../targets/head.js";
import { describeOutputs, rounded } from "../../targets/head.js";
import { backend } from "../../tensor/active.js";
import type { AskedGraph, PredictorSource, ServedDataset, Subject } from "../predictor.js";
import { datasetOf } from "../predictor.js";
import { readingTimes } from "./examples.js";
import type { ExampleHead } from "./task.js";
import { sourceOf } from "./task.js";

const EXAMPLES_AT_ONCE = 256;

/** The time that a question names in `field`, if any. */
export function askedTime(value: string | number | undefined, pointer: string): number | undefined {
  const time = typeof value === "string" ? parseTime(value) : value;
  if (value === undefined || time !== undefined) return time;
  const detail = `"${String(value).slice(0, 100)}" is no time. Send an ISO 8601 date, such as 2024-03-01, or a number like those of the dataset's times.`;
  throw unworkable("invalid-value", pointer, detail);
}

export class ServedSubgraphs {
  readonly dataset: ServedDataset;
  readonly description: SubgraphDescription;
  readonly graph: IndexedGraph;
  readonly built: SubgraphModel;
  readonly params: Params;
  readonly maker: BatchMaker;
  private readonly embeddingRows: Record<string, Int32Array | undefined>;
  private readColumns?: SubgraphColumn[];

  constructor(source: PredictorSource) {
    const { file, scratchFolder, trainedRows } = source;
    this.dataset = datasetOf(source);
    this.description = unpackSubgraphModel(file);
    this.graph = new IndexedGraph(sourceOf(this.dataset, scratchFolder), this.description);
    this.maker = new BatchMaker(this.graph, this.description.spec);
    backend().device?.place({ nodes: {}, relations: [] }, 0);
    this.params = new Params(file.tensors);
    this.built = createSubgraphModel(
      this.description,
      (type) => file.tensors[embeddingName(type)].shape[0],
      this.params,
    );
    this.embeddingRows = mapTypes(this.built.embeddings, (_, type) => trainedRows?.(type));
  }

  get bytes(): number {
    return this.graph.bytes + tensorBytes([...this.params.variables.values()]);
  }

  get columns(): SubgraphColumn[] {
    this.readColumns ??= columnsRead(this.graph, this.description.spec.task);
    return this.readColumns;
  }

  /** Runs `use` on the graph as the question sees it. */
  asked<T>(question: Question, subject: Subject, use: (graph: AskedGraph) => T): T {
    const asked = this.dataset.asked(question, subject);
    return this.graph.withGrowth(
      asked.growth,
      (type, node) => asked.ids(type).idOf(node),
      () => use(asked),
    );
  }

  /** As `readingTimes`. An item without a time of its own, which is NaN, is read just after the last row. */
  timesOf(time: number, asOf?: number): [time: number, knownBefore: number] {
    const { task } = this.description.spec;
    const lastTime = Number.isFinite(this.graph.lastTime) ? this.graph.lastTime : 0;
    return readingTimes(task, time, asOf ?? (Number.isNaN(time) ? justAfter(lastTime) : undefined));
  }

  /** Runs one batch without a gradient. `read` must copy what it keeps to the host. `shown` may hide embeddings. */
  infer<T>(query: Query, read: (forward: Forward, batch: SubgraphBatch) => T, shown?: EmbeddingRow): T {
    const batch = this.maker.make(query);
    const rowOf: EmbeddingRow = (type, node) => {
      if (shown && shown(type, node) < 0) return -1;
      const rows = this.embeddingRows[type];
      return rows ? (rows[node] ?? -1) : node;
    };
    return inferSubgraph(fetchSubgraph(this.built, batch, rowOf), batch, (forward) => read(forward, batch));
  }

  /** Of a model that predicts columns. */
  answer(head: ExampleHead, { ends, times, knownBefore, rows }: Query, embeddings: boolean): Prediction[] {
    const meaning = this.description.head as Head;
    const answers: Prediction[] = [];
    for (let from = 0; from < times.length; from += EXAMPLES_AT_ONCE) {
      const to = Math.min(times.length, from + EXAMPLES_AT_ONCE);
      const piece = {
        ends: ends.map((nodes) => nodes.subarray(from, to)),
        times: times.subarray(from, to),
        knownBefore: knownBefore.subarray(from, to),
        rows: rows?.subarray(from, to),
      };
      this.infer(piece, (forward, batch) => {
        const result = head(forward, batch);
        const hidden = embeddings ? denseRows(result.embeddings(), to - from) : undefined;
        for (const [i, outputs] of denseRows(result.outputs, to - from).entries())
          answers.push({
            ...describeOutputs(meaning, outputs),
            ...(hidden && { embedding: Array.from(hidden[i], rounded) }),
          });
      });
    }
    return answers;
  }

  /** The width of the embeddings that `head` gives. */
  embeddingWidth(head: ExampleHead): number {
    const ends = this.graph.layout.ends.map(() => NO_NODES);
    const none = { ends, times: new Float64Array(), knownBefore: new Float64Array(), rows: NO_NODES };
    return this.infer(none, (forward, batch) => rowWidth(head(forward, batch).embeddings()));
  }

  dispose(): void {
    this.params.dispose();
  }
}

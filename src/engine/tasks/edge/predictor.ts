// A model of edges loaded on a dataset. It scores edges that need not exist, and in an inference job the stored ones.

import { tripleOf } from "../../../spec/defaults/look-up.js";
import { featuresOf } from "../../../spec/defaults/typed.js";
import type { Explanation } from "../../../spec/explanation.js";
import type { AnswerOptions, GrowthRules, Prediction, Question } from "../../../spec/prediction.js";
import { unworkable } from "../../../spec/problem.js";
import { formatTime, parseDuration } from "../../../spec/times.js";
import { checkColumns, givenTime } from "../../features/given-cells.js";
import type { Relation } from "../../graph/data.js";
import type { GivenNode } from "../../graph/growth.js";
import { cellOf } from "../../network/given-input.js";
import type { Query } from "../../network/subgraph/inputs.js";
import type { Head } from "../../targets/head.js";
import type { IdTable } from "../dataset.js";
import type { Inquiry } from "../explanation.js";
import { explainEach } from "../explanation.js";
import type { AnswerLayout, AskedGraph, LoadedModel, PredictorSource } from "../predictor.js";
import { checkCount, headLayout, unknownId } from "../predictor.js";
import { timeLists } from "../subgraph/examples.js";
import { explainExample } from "../subgraph/explain-example.js";
import { askedTime, ServedSubgraphs } from "../subgraph/served.js";
import type { ExampleHead } from "../subgraph/task.js";
import { edgeHead } from "./head.js";
import { storedEdges } from "./table.js";

type AskedEdge = NonNullable<Question["edges"]>[number];

export class EdgePredictor implements LoadedModel {
  private readonly served: ServedSubgraphs;
  private readonly head: ExampleHead;
  /** The examples' relation: its key in the model, and its types. */
  private readonly name: string;
  private readonly types: string[];

  constructor(source: PredictorSource) {
    this.served = new ServedSubgraphs(source);
    const { built, description, params, graph } = this.served;
    this.head = edgeHead(built, description, params);
    this.name = graph.layout.examples ?? "";
    this.types = graph.layout.ends;
  }

  get bytes(): number {
    return this.served.bytes;
  }

  layout(options: AnswerOptions): AnswerLayout {
    const { dataset, description, built, graph } = this.served;
    const timed = this.name in graph.history.times;
    return {
      ids: dataset.ids(this.types[0]),
      count: graph.edgeRows(this.name).count,
      stored: {
        headers: ["src", "dst", ...(timed ? ["time"] : [])],
        answer: (from, to) => this.answerStored(from, to, options),
        explain: (from, to, inquiry) =>
          explainEach(this.answerStored(from, to, options), (prediction, item) => {
            const query = this.storedQuery(from + item, from + item + 1, options);
            return explainExample(this.served, this.head, inquiry, { item, prediction, asked: dataset, query });
          }),
      },
      ...headLayout(description.head as Head, options.embeddings ? built.outputs : 0),
    };
  }

  predict(question: Question): Prediction[] {
    const { edges = [], embeddings = false } = question;
    checkCount(edges.length, this.layout(question).most, "edges");
    return this.withQuery(question, edges, (query, _, errors) => {
      const answers = this.served.answer(this.head, query, embeddings);
      let next = 0;
      return edges.map(({ src, dst }, i) => ({ src, dst, ...(errors[i] ?? answers[next++]) }));
    });
  }

  explain(question: Question, inquiry: Inquiry): Promise<Explanation[]> {
    const { edges = [] } = question;
    return explainEach(this.predict(question), (prediction, item) =>
      this.withQuery(question, [edges[item]], (query, asked) =>
        explainExample(this.served, this.head, inquiry, { item, prediction, asked, query }),
      ),
    );
  }

  dispose(): void {
    this.served.dispose();
  }

  /** Runs `use` while the graph holds the question's additions and `edges`. The query is of those without an error. */
  private withQuery<T>(
    question: Question,
    edges: AskedEdge[],
    use: (query: Query, asked: AskedGraph, errors: (Prediction | undefined)[]) => T,
  ): T {
    const { served, types, name } = this;
    const asOf = askedTime(question.asOf, "/asOf");
    const { relation } = storedEdges(served.dataset.graph, served.description.spec.task.relation);
    const first = question.slice?.from ?? 0;
    const cells = edges.map((edge, i) => this.cellsOf(edge, `/edges/${first + i}`, relation, question.rules));

    return served.asked(question, { nodeType: types[0], relation: tripleOf(relation) }, (graph) => {
      const ids = types.map((type) => graph.ids(type));
      const nodes = edges.map(({ src, dst }) => [ids[0].rowOf(src), ids[1].rowOf(dst)]);
      const errors = nodes.map((pair, i) => this.unknownEnd(pair, edges[i], ids));
      const known = [...edges.keys()].filter((i) => !errors[i]);
      const ownTimes = known.map((i) => this.ownTime(cells[i]));
      const times = ownTimes.map((time) => served.timesOf(time, asOf));

      const { count, added } = served.graph.edgeRows(name);
      const rows = Int32Array.from(known, (_, place) => count + added.length + place);
      served.graph
        .table(name)
        .give(new Map(known.map((i, place) => [rows[place], this.atTime(cells[i], times[place][0])])));
      const ends = [0, 1].map((end) => Int32Array.from(known, (i) => nodes[i][end]));
      return use({ ends, rows, ...timeLists(times) }, graph, errors);
    });
  }

  private storedQuery(from: number, to: number, options: AnswerOptions): Query & { rows: Int32Array } {
    const { served, name } = this;
    const { sources, destinations } = served.graph.edgeRows(name).pairs;
    const rows = new Int32Array(to - from).map((_, i) => from + i);
    const asOf = askedTime(options.asOf, "/asOf");
    const timeOf = served.graph.timeOf(name);
    const ends = [sources.subarray(from, to), destinations.subarray(from, to)];
    return { ends, rows, ...timeLists(Array.from(rows, (row) => served.timesOf(timeOf(row), asOf))) };
  }

  private answerStored(from: number, to: number, options: AnswerOptions): Prediction[] {
    const { served, name } = this;
    const query = this.storedQuery(from, to, options);
    const { ends, rows } = query;
    const timeOf = served.graph.timeOf(name);
    const column: string | undefined = served.graph.history.times[name];
    const isDate = Boolean(served.graph.table(name).stored.times?.some((known) => known.name === column));
    const [sourceIds, destinationIds] = this.types.map((type) => served.dataset.ids(type));
    return served.answer(this.head, query, options.embeddings ?? false).map((answer, i) => ({
      src: sourceIds.idOf(ends[0][i]),
      dst: destinationIds.idOf(ends[1][i]),
      ...(Number.isFinite(timeOf(rows[i])) && { time: formatTime(timeOf(rows[i]), isDate) }),
      ...answer,
    }));
  }

  /** Its `time` becomes the cell of the relation's column of times. */
  private cellsOf(
    { time, values = {} }: AskedEdge,
    pointer: string,
    relation: Relation,
    rules?: GrowthRules,
  ): GivenNode {
    checkColumns(relation, values, pointer, rules?.ignored ?? []);
    const column = this.served.graph.history.times[this.name] ?? relation.time;
    const given = askedTime(time, `${pointer}/time`);
    if (given === undefined) return { pointer, values };
    if (column !== undefined) return { pointer, values: { ...values, [column]: given } };
    const detail = `The "${relation.name}" edges have no times, so the model reads the whole graph. Leave out "time".`;
    throw unworkable("inapplicable-option", `${pointer}/time`, detail);
  }

  private ownTime(cells: GivenNode): number {
    const column: string | undefined = this.served.graph.history.times[this.name];
    return (column === undefined ? undefined : givenTime(cellOf(cells, column))) ?? Number.NaN;
  }

  /** An edge without a time is made when it is read. */
  private atTime(cells: GivenNode, time: number): GivenNode {
    const column: string | undefined = this.served.graph.history.times[this.name];
    if (column === undefined || !Number.isNaN(this.ownTime(cells))) return cells;
    return {
      ...cells,
      values: { ...cells.values, [column]: time - parseDuration(this.served.description.spec.task.after) },
    };
  }

  /** Nothing is lost by an id that is new, where nodes have no columns: it is a node without a past. */
  private unknownEnd(nodes: number[], { src, dst }: AskedEdge, ids: IdTable[]): Prediction | undefined {
    const { spec } = this.served.description;
    const end = nodes.findIndex((node, i) => node < 0 && featuresOf(spec, this.types[i]).columns.length > 0);
    if (end < 0) return undefined;
    const { code, detail } = unknownId(ids[end], "node");
    return { id: [src, dst][end], error: { code, detail: `${detail} Give a new node's columns in "add".` } };
  }
}

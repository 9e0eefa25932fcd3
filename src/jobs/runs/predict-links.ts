// A link model loaded on a dataset, answering by the user's ids.
import fs from "node:fs";
import { type NodeIds, openDataset } from "../../datasets/store/open.js";
import { wholeGraph } from "../../engine/graph/whole.js";
import { type LinkEnd, linkEnds, scorePairs } from "../../engine/inference/link-predictions.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import { loadLinkVectors } from "../../engine/tasks/link/network.js";
import { rounded } from "../../engine/tasks/node/head.js";
import { isRelation } from "../../spec/defaults/links.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import type { PredictorFiles } from "../processes/messages.js";
import { embeddingHeaders, topHeaders } from "./output-columns.js";
import {
  type AnswerLayout,
  answerByIds,
  checkCount,
  type LoadedModel,
  loadInFolder,
  mostAnswers,
  unknownId,
} from "./predictor.js";

/** A listed partner, with its id, takes as much of a reply as this many numbers. */
const PARTNER_VALUES = 10;
/** A call that scores more pairs would hold up the others for many seconds. */
const MOST_RANKED = 2 ** 31;

const NOT_FINITE = {
  code: "not-finite",
  detail: "The model's outputs overflow here. Look for extreme values in the features of the node and its neighbours.",
};

/** Its questions have passed spec/defaults/question.ts. */
export class LinkPredictor implements LoadedModel {
  private readonly vectors: ReturnType<typeof loadLinkVectors>;
  private readonly ends: LinkEnd[];
  private readonly ids: Record<string, NodeIds>;
  private readonly folder: string;

  /** Runs the model over the whole graph, on the active backend. */
  constructor({ modelFile, datasetFolder, scratchFolder }: Required<PredictorFiles>) {
    const dataset = openDataset(datasetFolder);
    [this.vectors, this.folder] = loadInFolder(scratchFolder, (folder) =>
      loadLinkVectors(dataset.graph, readTensorFile(modelFile), folder),
    );
    const { relation } = this.vectors.task;
    const r = dataset.graph.relations.findIndex((own) => isRelation(own, relation));
    this.ends = linkEnds(this.vectors, wholeGraph(dataset.graph).relations[r]);
    this.ids = Object.fromEntries(this.ends.map(({ type }) => [type, dataset.ids(type)]));
  }

  get bytes(): number {
    return this.ends.reduce((sum, { bytes }) => sum + bytes, this.vectors.bytes);
  }

  layout({ nodeType, topK = 0, embeddings }: AnswerOptions): AnswerLayout {
    const { type, count, partnerCount, embeddingWidth } = this.endOf(nodeType);
    const [k, width] = [Math.min(topK, partnerCount), embeddings ? embeddingWidth : 0];
    return {
      ids: this.ids[type],
      count,
      most: Math.min(
        mostAnswers(PARTNER_VALUES * k + width),
        k > 0 ? Math.floor(MOST_RANKED / partnerCount) : Infinity,
      ),
      headers: () => [...topHeaders(k), ...embeddingHeaders(width)],
    };
  }

  predict({ pairs, nodes = [], ...options }: Question): Prediction[] {
    if (pairs) return this.answerPairs(pairs);
    const { ids, most } = this.layout(options);
    checkCount(nodes.length, most, "nodes");
    const end = this.endOf(options.nodeType);
    return answerByIds(nodes, ids, this.kindOf(end.type), (rows) => this.answerNodes(end, rows, options));
  }

  dispose(): void {
    this.vectors.dispose();
    fs.rmSync(this.folder, { recursive: true, force: true });
  }

  private endOf(nodeType?: string): LinkEnd {
    return this.ends.find(({ type }) => type === nodeType) ?? this.ends[0];
  }

  private kindOf(type: string): string {
    return this.ends.length > 1 ? `node of type "${type}"` : "node";
  }

  private answerNodes(end: LinkEnd, rows: Int32Array, { topK, embeddings }: AnswerOptions): Prediction[] {
    const partnerIds = this.ids[end.partnerType];
    const lists = topK === undefined ? undefined : end.top(rows, topK);
    return end.embeddings(rows).map((own, i) => {
      if (!own.every(Number.isFinite)) return { error: NOT_FINITE };
      const list = lists?.[i];
      const top =
        list && Array.from(list.rows, (row, at) => ({ id: partnerIds.idOf(row), score: rounded(list.scores[at]) }));
      return { ...(top && { top }), ...(embeddings && { embedding: Array.from(own, rounded) }) };
    });
  }

  private answerPairs(pairs: string[][]): Prediction[] {
    const types = [this.ends[0].type, this.ends[0].partnerType];
    const rows = types.map((type, side) => Int32Array.from(pairs, (pair) => this.ids[type].rowOf(pair[side])));
    const unknownSide = (i: number): number => rows.findIndex((own) => own[i] < 0);
    const [sources, destinations] = rows.map((own) => own.filter((_, i) => unknownSide(i) < 0));
    const scores = scorePairs(this.vectors, { sources, destinations });
    let next = 0;
    return pairs.map(([src, dst], i) => {
      const side = unknownSide(i);
      if (side >= 0)
        return { id: pairs[i][side], src, dst, error: unknownId(this.ids[types[side]], this.kindOf(types[side])) };
      const score = scores[next++];
      return Number.isFinite(score) ? { src, dst, score: rounded(score) } : { src, dst, error: NOT_FINITE };
    });
  }
}

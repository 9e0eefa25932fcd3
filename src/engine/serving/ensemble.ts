// An ensemble loaded on a dataset. Each member answers as it would alone, and the answers are averaged.

import type { Explanation } from "../../spec/explanation.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import { mean, sum } from "../../spec/sums.js";
import { isEnsemble, memberFiles, storedHead } from "../network/ensemble-file.js";
import { storedSpec } from "../network/model-file.js";
import { describeOutputs, describeValues, fromLearnedScale, type Head, toLearnedScale } from "../targets/head.js";
import { meanOutputs } from "../targets/mean-answer.js";
import type { Inquiry } from "../tasks/explanation.js";
import {
  type AnswerLayout,
  checkCount,
  embeddingHeaders,
  headLayout,
  type LoadedModel,
  type PredictorSource,
} from "../tasks/predictor.js";
import { taskOf } from "../tasks/table.js";
import { unexplainable } from "./explain.js";
import { meanEffects } from "./mean-effects.js";

/** Of one item. If a member has no answer for it, neither has the ensemble. */
function meanPrediction(head: Head, predictions: Prediction[]): Prediction {
  const failed = predictions.find(({ error }) => error);
  if (failed) return failed;
  const answers = predictions.map(({ probabilities, values }) =>
    head.names.map((name) => (probabilities ?? values)?.[name] ?? Number.NaN),
  );
  return {
    ...predictions[0],
    // A value may hold a molecule's offsets, whose digits no float32 output could.
    ...(head.kind === "values"
      ? describeValues(head, (t) =>
          fromLearnedScale(head, t, mean(answers.map((values) => toLearnedScale(head, t, values[t])))),
        )
      : describeOutputs(head, meanOutputs(head, answers))),
    // Members' embeddings share no space, so they are joined and not averaged.
    ...(predictions[0].embedding && { embedding: predictions.flatMap(({ embedding = [] }) => embedding) }),
  };
}

class EnsemblePredictor implements LoadedModel {
  private readonly head: Head;
  private readonly members: LoadedModel[] = [];

  constructor(source: PredictorSource) {
    this.head = storedHead(source.file);
    try {
      for (const file of memberFiles(source.file)) this.members.push(loadSingle({ ...source, file }));
    } catch (error) {
      this.dispose();
      throw error;
    }
  }

  get bytes(): number {
    return sum(this.members.map(({ bytes }) => bytes));
  }

  layout(options: AnswerOptions): AnswerLayout {
    const layouts = this.members.map((member) => member.layout(options));
    const answer = (from: number, to: number): Prediction[] =>
      this.average(layouts.map((layout) => layout.stored?.answer(from, to) ?? []));
    const { ids, count, stored, causes, hasSmiles, marksUnusual } = layouts[0];
    const plain = this.members[0].layout({ ...options, embeddings: false }).headers();
    const embeddingWidth = sum(layouts.map(({ headers }) => headers().length - plain.length));
    return {
      ids,
      count,
      causes,
      hasSmiles,
      marksUnusual,
      most: headLayout(this.head, embeddingWidth).most,
      headers: () => [...plain, ...embeddingHeaders(embeddingWidth)],
      stored: stored && {
        headers: stored.headers,
        answer,
        explain: (from, to, inquiry) =>
          meanEffects(
            this.head,
            answer(from, to),
            layouts.map((layout) => (guided) => layout.stored?.explain?.(from, to, guided) ?? unexplainable()),
            inquiry,
          ),
      },
    };
  }

  async predict(question: Question): Promise<Prediction[]> {
    const { nodes = [], edges } = question;
    const { most } = this.layout(question);
    checkCount((edges ?? nodes).length, most, edges ? "edges" : "nodes");
    const shared = new Map<string, unknown>();
    const each = await Promise.all(this.members.map((member) => member.predict(question, shared)));
    // Only a member knows how many molecules a file holds.
    checkCount(each[0].length, most, "items");
    return this.average(each);
  }

  /** The members were trained on the same examples. */
  readonly drift: LoadedModel["drift"] = (question) => this.members[0].drift?.(question);

  async explain(question: Question, inquiry: Inquiry): Promise<Explanation[]> {
    const members = this.members.map(
      (member) => (guided: Inquiry) => member.explain?.(question, guided) ?? unexplainable(),
    );
    return meanEffects(this.head, await this.predict(question), members, inquiry);
  }

  dispose(): void {
    for (const member of this.members) member.dispose();
  }

  /** `each` has a member's predictions for all the items. */
  private average(each: Prediction[][]): Prediction[] {
    return each[0].map((_, item) =>
      meanPrediction(
        this.head,
        each.map((predictions) => predictions[item]),
      ),
    );
  }
}

const loadSingle = (source: PredictorSource): LoadedModel => taskOf(storedSpec(source.file).task).serving.load(source);

/** A model or an ensemble, on the active backend. */
export const loadModel = (source: PredictorSource): LoadedModel =>
  isEnsemble(source.file) ? new EnsemblePredictor(source) : loadSingle(source);

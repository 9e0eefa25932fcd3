// Answers short questions. Those that arrive together and differ only in their items become one engine call.

import { listOf } from "../../engine/serving/items.js";
import type { LoadedModel } from "../../engine/tasks/predictor.js";
import type { Prediction, Question } from "../../spec/prediction.js";
import { announceActivity } from "./activity.js";

export interface ShortQuestion {
  key: string;
  model: LoadedModel;
  question: Question;
  mayShareCall: boolean;
  resolve(answers: Promise<Prediction[]>): void;
}

async function predict({ key, model }: ShortQuestion, question: Question): Promise<Prediction[]> {
  announceActivity({ key });
  return model.predict(question);
}

function batchesOf(questions: ShortQuestion[]): Iterable<ShortQuestion[]> {
  const batches = new Map<string | ShortQuestion, ShortQuestion[]>();
  for (const short of questions) {
    const { key, question, mayShareCall } = short;
    const field = mayShareCall && questions.length > 1 && listOf(question)?.field;
    const likeness = field ? key + JSON.stringify({ ...question, [field]: [] }) : short;
    if (!batches.get(likeness)?.push(short)) batches.set(likeness, [short]);
  }
  return batches.values();
}

function answerTogether(batch: ShortQuestion[]): void {
  const [first] = batch;
  const lists = batch.map(({ question }) => listOf(question)?.items ?? []);
  const together = predict(first, { ...first.question, [listOf(first.question)?.field ?? "nodes"]: lists.flat() });
  let end = 0;
  for (const [i, short] of batch.entries()) {
    const start = end;
    end += lists[i].length;
    short.resolve(
      together.then(
        (answers) => answers.slice(start, start + lists[i].length),
        // The fault may be another question's, or lie in their sum.
        () => predict(short, short.question),
      ),
    );
  }
}

export function answerShortQuestions(questions: ShortQuestion[]): void {
  for (const batch of batchesOf(questions)) {
    if (batch.length > 1) answerTogether(batch);
    else batch[0].resolve(predict(batch[0], batch[0].question));
  }
}

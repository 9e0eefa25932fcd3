// A long question in a predictor: computed a slice at a time, and handed over a piece at a time.

import { explainInTime } from "../../engine/serving/explain.js";
import { listOf, sliceOf } from "../../engine/serving/items.js";
import { checkCount, type LoadedModel, type PredictorSource } from "../../engine/tasks/predictor.js";
import type { Prediction, Question } from "../../spec/prediction.js";
import type { Piece, Slicing } from "../processes/messages.js";
import { Pace } from "./pace.js";

/** A piece fits a socket's buffer, so that short replies do not queue behind it. */
const PIECE_LENGTH = 128 * 1024;

export interface LongQuestion {
  question: Question;
  slicing: Slicing;
  /** The answers that another process has already given. */
  from: number;
}

type ReadMolecules = PredictorSource["readMolecules"];

async function countItems(model: LoadedModel, question: Question, readMolecules: ReadMolecules): Promise<number> {
  const { most } = model.layout(question);
  const { field = "molecules", items = [] } = listOf(question) ?? {};
  const { length } = question.file ? await readMolecules(question.file, most) : items;
  if (field !== "pairs") checkCount(length, most, field === "smiles" ? "molecules" : field);
  return length;
}

export class Cursor {
  readonly #slices: AsyncGenerator<Prediction[], void>;
  readonly #pace = new Pace();
  #uncomputed = Infinity;
  #ready: Prediction[] = [];
  #handedOver = 0;

  constructor(
    private readonly model: LoadedModel,
    asked: LongQuestion,
    readMolecules: ReadMolecules,
  ) {
    this.#slices = asked.question.explain ? this.#explanations(asked) : this.#predictions(asked, readMolecules);
  }

  /** Computes at most one slice. */
  async next(): Promise<Piece> {
    if (this.#handedOver === this.#ready.length) {
      const { value, done } = await this.#slices.next();
      if (done) this.#uncomputed = 0;
      this.#ready = value ?? [];
      this.#handedOver = 0;
    }
    const texts: string[] = [];
    for (let length = 0; length < PIECE_LENGTH && this.#handedOver < this.#ready.length; ) {
      const text = JSON.stringify(this.#ready[this.#handedOver++]);
      texts.push(text);
      length += text.length;
    }
    return {
      json: `[${texts.join()}]`,
      items: texts.length,
      isLast: this.#uncomputed === 0 && this.#handedOver === this.#ready.length,
      remainingMs: this.#pace.timeFor(this.#uncomputed),
    };
  }

  async *#explanations({ question, from }: LongQuestion): AsyncGenerator<Prediction[], void> {
    for await (const explanation of explainInTime(this.model, question, { from })) yield [explanation];
  }

  async *#predictions(asked: LongQuestion, readMolecules: ReadMolecules): AsyncGenerator<Prediction[], void> {
    const { question, slicing, from } = asked;
    const total = await countItems(this.model, question, readMolecules);
    const held: Prediction[] = [];
    // Slices of a fixed size begin where they did in the first try.
    let start = slicing === "timed" ? from : from - (from % slicing);
    do {
      const end = Math.min(total, start + (slicing === "timed" ? this.#pace.nextSize : slicing));
      const began = performance.now();
      const answers = await this.model.predict(sliceOf(question, start, end));
      this.#pace.record(end - start, performance.now() - began);
      for (const answer of answers.slice(Math.max(0, from - start))) held.push(answer);
      this.#uncomputed = total - end;
      start = end;
      // Any edge's values can refuse the whole question, which is too late once the reply has begun.
      yield question.edges && start < total ? [] : held.splice(0);
    } while (start < total);
  }
}

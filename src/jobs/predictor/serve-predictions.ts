import { setImmediate } from "node:timers/promises";
import v8 from "node:v8";
import vm from "node:vm";
import type { LoadedModel, PredictorSource } from "../../engine/tasks/predictor.js";
import type { Prediction } from "../../spec/prediction.js";
import type { Piece, PredictorAnswer, PredictorCall, PredictorCommand, PredictorFiles } from "../processes/messages.js";
import { listenToParent, resultOf, sendToParent } from "../processes/parent.js";
import { type Activity, announceActivity } from "./activity.js";
import { batchPerTick } from "./batches.js";
import { Cursor } from "./cursor.js";
import { answerShortQuestions } from "./short-questions.js";

export interface Engine extends Pick<PredictorSource, "readMolecules"> {
  load(files: PredictorFiles): Promise<LoadedModel>;
  inspect(file: string): Promise<void>;
}

function collectGarbage(): void {
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc")();
}

/** Makes this process hold models and answer for them. Its parent decides which to hold. */
export function servePredictions({ load, inspect, readMolecules }: Engine): void {
  const models = new Map<string, LoadedModel>();
  const cursors = new Map<number, Cursor>();
  /** By their models' keys. Reading molecules takes several turns of the event loop, and a model must outlive that. */
  const unanswered = new Map<Promise<unknown>, string>();
  const askShort = batchPerTick(answerShortQuestions, process.nextTick);
  let lastTurn: Promise<unknown> = Promise.resolve();

  /** Loads and slices run one after another, and the short questions that have arrived go before each. */
  function inTurn<Value>(activity: Activity, work: () => Promise<Value> | undefined): Promise<Value | undefined> {
    const turn = lastTurn.then(async () => {
      await setImmediate();
      announceActivity(activity);
      return work();
    });
    lastTurn = turn.catch(() => {});
    return turn;
  }

  function modelOf(key: string): LoadedModel {
    const model = models.get(key);
    if (!model) throw new Error(`${key} is not loaded.`);
    return model;
  }

  function using<Value>(key: string, reply: Promise<Value>): Promise<Value> {
    unanswered.set(reply, key);
    return reply.finally(() => unanswered.delete(reply));
  }

  async function unload(key: string): Promise<void> {
    const model = models.get(key);
    models.delete(key);
    await Promise.allSettled([...unanswered].flatMap(([reply, asked]) => (asked === key ? [reply] : [])));
    model?.dispose();
    // A dataset's files stay mapped, and keep their disk space, until their views are collected.
    void setImmediate().then(collectGarbage);
  }

  /** Nothing if the cursor has been closed meanwhile. */
  const nextPiece = (call: Required<Activity>): Promise<Piece | undefined> =>
    using(
      call.key,
      inTurn(call, () => cursors.get(call.cursor)?.next()),
    );

  /** `load` answers with the model's size in bytes, and the questions with a Piece. */
  async function answer(call: PredictorCall): Promise<unknown> {
    switch (call.kind) {
      case "inspect":
        return inspect(call.file);
      case "load":
        return inTurn(call, async () => {
          const model = await load(call.files);
          models.set(call.key, model);
          return model.bytes;
        });
      case "unload":
        return unload(call.key);
      case "answer": {
        const { key, question, slicing } = call;
        const short = { key, model: modelOf(key), question, mayShareCall: slicing === "timed" };
        const answers = await using(key, new Promise<Prediction[]>((resolve) => askShort({ ...short, resolve })));
        return { json: JSON.stringify(answers), items: answers.length, isLast: true } satisfies Piece;
      }
      case "open":
        cursors.set(call.cursor, new Cursor(modelOf(call.key), call, readMolecules));
        return nextPiece(call);
      case "next":
        return nextPiece(call);
      case "close":
        return void cursors.delete(call.cursor);
    }
  }

  // Replies leave before the event loop goes on to the next slice.
  const tell = batchPerTick<PredictorAnswer>(sendToParent, process.nextTick);
  listenToParent<PredictorCommand[]>((commands) => {
    for (const command of commands)
      void resultOf(() => answer(command)).then((result) => tell({ ...result, call: command.call }));
  });
}

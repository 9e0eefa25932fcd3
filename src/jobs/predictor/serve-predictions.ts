import v8 from "node:v8";
import vm from "node:vm";
import { explainInTime } from "../../engine/serving/explain.js";
import type { LoadedModel } from "../../engine/tasks/predictor.js";
import type { PredictorAnswer, PredictorCall, PredictorCommand, PredictorFiles } from "../processes/messages.js";
import { listenToParent, resultOf, sendToParent } from "../processes/parent.js";
import { batchPerTick } from "./batches.js";

function collectGarbage(): void {
  v8.setFlagsFromString("--expose-gc");
  vm.runInNewContext("gc")();
}

/** Makes this process hold models and answer for them. Its parent decides which to hold. */
export function servePredictions(
  load: (files: PredictorFiles) => Promise<LoadedModel>,
  inspect?: (file: string) => Promise<void>,
): void {
  const models = new Map<string, LoadedModel>();
  /** Reading molecules takes several turns of the event loop, and their model must outlive that. */
  const unanswered = new Map<Promise<unknown>, LoadedModel>();

  /** `load` answers with the model's size in bytes, `predict` with predictions or explanations. */
  async function answer(call: PredictorCall): Promise<unknown> {
    if (call.kind === "inspect") return inspect?.(call.file);
    if (call.kind === "load") {
      const loaded = await load(call.files);
      models.set(call.key, loaded);
      return loaded.bytes;
    }
    const model = models.get(call.key);
    if (call.kind === "unload") {
      models.delete(call.key);
      await Promise.allSettled([...unanswered].flatMap(([reply, asked]) => (asked === model ? [reply] : [])));
      model?.dispose();
      // A dataset's files stay mapped, and keep their disk space, until their views are collected.
      return void setImmediate(collectGarbage);
    }
    if (!model) throw new Error(`${call.key} is not loaded.`);
    const { request } = call;
    const reply = request.explain ? explainInTime(model, request) : Promise.resolve(model.predict(request));
    unanswered.set(reply, model);
    return reply.finally(() => unanswered.delete(reply));
  }

  const tell = batchPerTick<PredictorAnswer>(sendToParent);
  listenToParent<PredictorCommand[]>((commands) => {
    for (const command of commands)
      void resultOf(() => answer(command)).then((result) => tell({ ...result, call: command.call }));
  });
}

// How a loaded model is asked about a job's examples, as a client would ask.

import type { Prediction } from "../../../spec/prediction.js";
import type { IdTable } from "../dataset.js";
import type { LoadedModel } from "../predictor.js";

const ROWS_AT_ONCE = 1024;

interface Answered {
  rows: ArrayLike<number>;
  answers: Prediction[];
}

/** Answers for all of the rising `rows`, a few at a time and in any order. */
export type AskRows = (model: LoadedModel, rows: Int32Array) => AsyncIterable<Answered> | Iterable<Answered>;

/** Where rows are not nodes, `nodes` has each one's. Without `asOf`, each is read at its usual time. */
export const askNodes = (ids: IdTable, nodes?: Int32Array, asOf?: Float64Array): AskRows =>
  async function* (model, all) {
    const most = Math.min(ROWS_AT_ONCE, model.layout({}).most);
    const byTime = new Map<number | undefined, number[]>();
    for (const row of all) if (!byTime.get(asOf?.[row])?.push(row)) byTime.set(asOf?.[row], [row]);
    for (const [time, ofTime] of byTime)
      for (let from = 0; from < ofTime.length; from += most) {
        const rows = ofTime.slice(from, from + most);
        const asked = rows.map((row) => ids.idOf(nodes?.[row] ?? row));
        yield { rows, answers: await model.predict({ nodes: asked, asOf: time }) };
      }
  };

/** Stored edges are answered in runs of neighbouring rows. */
export const askStoredEdges: AskRows = function* (model, rows) {
  const { stored } = model.layout({});
  if (!stored) throw new Error("The model does not score stored edges.");
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    while (to - from < ROWS_AT_ONCE && rows[to] === rows[to - 1] + 1) to++;
    yield { rows: rows.subarray(from, to), answers: stored.answer(rows[from], rows[to - 1] + 1) };
  }
};

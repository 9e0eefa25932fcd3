import { expect, it } from "vitest";
import { HOW_TO_SEND } from "../../src/api/credentials.js";
import { check } from "../../src/api/validation.js";
import { TrainRequest } from "../../src/spec/job-request.js";
import { type Problem, unworkable } from "../../src/spec/problem.js";
import { type Failure, statementsOf } from "../../src/web/problem-wording.js";

const labels = {
  "/stop/epochs": "Most epochs",
  "/task/target": "What to predict",
  "/nodes": "Ids",
  "/options/invalidRows": "A bad row",
};
const said = (failure: Failure, hasMoreOptions = true): string[] =>
  statementsOf(failure, { labels, hasMoreOptions }).map(({ place, text }) => (place ? `${place}: ${text}` : text));

function refusalOf(fields: object): Failure {
  try {
    check(TrainRequest, { dataset: "d", ...fields });
  } catch (error) {
    return (error as Problem).toJSON();
  }
  throw new Error("The request was accepted.");
}

it("names a field by its label, or else as part of More options, if the form has that", () => {
  expect(said(refusalOf({ stop: { epochs: "x" } }))).toEqual(['The field "Most epochs" must be an integer, not "x".']);
  expect(said(refusalOf({ modle: {} }))[0]).toMatch(/^There is no field "modle" under "More options"\. Did you/);
  expect(said(refusalOf({ modle: {} }), false)[0]).not.toContain("More options");
  expect(said(unworkable("x", "/nodes/3", "It is blank.").toJSON())).toEqual(["Ids: It is blank."]);
});

it("rewords the fields in a piece of advice, and leaves the user's values and files alone", () => {
  const detail = '"stop.epochs" is not in features.csv. Set task.target, or lower model.hidden and sampler.batchSize.';
  expect(said({ detail })).toEqual([
    '"stop.epochs" is not in features.csv. Set "What to predict", or lower model.hidden and sampler.batchSize. ' +
      'You can set model.hidden and sampler.batchSize under "More options".',
  ]);
});

it("lists every bad row but the one that the error tells, though their faults are alike", () => {
  const errors = [2, 20].map((line) => ({ file: "e.csv", line, detail: "It is blank." }));
  expect(said({ detail: "e.csv line 20: It is blank.", errors }).slice(1)).toEqual(["e.csv, line 2: It is blank."]);
});

it.each([
  [`The key is not valid. ${HOW_TO_SEND}`, "The key is not valid."],
  ['There is no job "a". GET /v1/jobs lists those that exist.', 'There is no job "a".'],
  ['Or set invalidRows to "skip". 8 are refused; see errors.', 'Or set "A bad row" to "skip". 8 are refused.'],
  ["Job a is running. POST /v1/jobs/a/cancel first.", "Job a is running. Cancel it first."],
  ["Job a is queued. GET /v1/jobs/a?wait=600 waits for it to end.", "Job a is queued. Wait for it to end."],
  ["Job a kept no checkpoint. POST /v1/jobs starts another.", "Job a kept no checkpoint. Start another."],
])("speaks of no route, header or JSON field: %s", (detail, words) => {
  expect(said({ detail })).toEqual([words]);
});

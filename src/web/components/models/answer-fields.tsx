import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Model } from "../../../spec/model-reply.js";
import type { AnswerOptions } from "../../../spec/prediction.js";
import { ChoiceField, LinesField, TextField } from "../fields.js";
import { linesOf, type Question } from "./questions.js";

const BLANK = { coverage: "", asOf: "", topK: "5", known: "", exclude: "" };
const COVERAGES = [80, 90, 95, 99].map((percent): [string, string] => [`${percent / 100}`, `${percent}%`]);
const KNOWN: [string, string][] = [
  ["", "As in training"],
  ["include", "Include"],
  ["exclude", "Leave out"],
];

interface AnswerFields {
  fields: JSX.Element;
  options: AnswerOptions;
  labels: Record<string, string>;
}

/** The fields that say what each answer holds, in a prediction or in a file. */
export function useAnswerFields({ spec: { task } }: Model, question: Question): AnswerFields {
  const [typed, setTyped] = useState(BLANK);
  const isList = question === "partners";
  const isRanked = isList || question === "pairs";
  const labels = {
    "/coverage": "Coverage",
    "/asOf": task?.forecast ? "Forecast from" : "As of",
    "/topK": "List length",
    "/known": "Existing links",
    "/exclude": "Ids to leave out",
  };
  const bound = (name: keyof typeof BLANK) => ({
    label: labels[`/${name}`],
    value: typed[name],
    onChange: (value: string) => setTyped({ ...typed, [name]: value }),
  });
  // An id that the dataset lacks leaves nothing out, so both spellings can be sent.
  const exclude = [...new Set(linesOf(typed.exclude).flatMap((id) => [id, id.trim()]))];
  const options: AnswerOptions = {
    ...(!isRanked && typed.coverage && { coverage: Number(typed.coverage) }),
    ...(typed.asOf.trim() && { asOf: typed.asOf.trim() }),
    ...(isList && typed.topK && { topK: Number(typed.topK) }),
    ...(isList && typed.known && { known: typed.known as AnswerOptions["known"] }),
    ...(isList && exclude.length > 0 && { exclude }),
  };
  const covering = task?.kind?.endsWith("regression") ? "an interval" : "a set of classes";
  const fields = (
    <>
      <div class="fields answer-fields">
        {!isRanked && (
          <ChoiceField
            {...bound("coverage")}
            hint={`Adds ${covering} that holds the truth this often`}
            choices={[["", "None"], ...COVERAGES]}
          />
        )}
        {isList && <TextField {...bound("topK")} kind="count" />}
        {isList && <ChoiceField {...bound("known")} choices={KNOWN} />}
        {task?.asOf === "own" && <TextField {...bound("asOf")} hint="Optional: a time, such as 2024-03-01" />}
      </div>
      {isList && <LinesField {...bound("exclude")} hint="One on each line" />}
    </>
  );
  return { fields, options, labels };
}

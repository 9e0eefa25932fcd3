// A question's `threshold` and `coverage`. They need only a prediction's numbers, so one wrapper serves every task and ensemble.

import { CAUSE_KINDS, type Explanation } from "../../spec/explanation.js";
import type { AnswerOptions, Prediction } from "../../spec/prediction.js";
import { type Problem, unworkable } from "../../spec/problem.js";
import { storedHead } from "../network/ensemble-file.js";
import { HEAD_KEY } from "../network/model-file.js";
import { storedUncertainty } from "../network/uncertainty-file.js";
import type { TensorFile } from "../storage/safetensors.js";
import {
  type ClassHead,
  fromLearnedScale,
  type Head,
  roundedValue,
  toLearnedScale,
  type ValuesHead,
} from "../targets/head.js";
import type { Uncertainty } from "../targets/uncertainty/assess.js";
import { examplesNeeded, scoreLimit } from "../targets/uncertainty/conformal.js";
import { cutFor, outOfReach } from "../targets/uncertainty/cuts.js";
import { intervalOf } from "../targets/uncertainty/intervals.js";
import { setOf } from "../targets/uncertainty/sets.js";
import type { Inquiry } from "../tasks/explanation.js";
import { type AnswerLayout, checkCount, type LoadedModel, mostAnswers } from "../tasks/predictor.js";

/** The fields that an option adds to a prediction, or changes in it. */
type Amendment = (prediction: Prediction) => Prediction;

const storedEarlier = (option: string): Problem =>
  unworkable(
    "train-again",
    `/${option}`,
    `The model was stored without the validation scores that this "${option}" needs. Train it again.`,
  );

function tooFew(level: number, count: number): Problem {
  const finding = `A coverage of ${level} needs the scores of ${examplesNeeded(level)} validation examples, and the model has ${count}.`;
  const lower = count > 0 ? `Ask for at most ${Math.floor((1e4 * count) / (count + 1)) / 1e4}, or train` : "Train";
  return unworkable("too-few-examples", "/coverage", `${finding} ${lower} it again with a larger split.val.`);
}

/** A target with too few validation values gets no interval, and is an error only if all are so. */
function intervalsAt(head: ValuesHead, { intervals = [] }: Uncertainty, level: number): Amendment {
  const places = new Map(head.names.map((name, t) => [name, t]));
  const served = intervals.flatMap((rule) => {
    const limit = scoreLimit(rule, level);
    return limit === undefined ? [] : { rule, limit, t: places.get(rule.target) ?? 0 };
  });
  if (served.length === 0)
    throw tooFew(
      level,
      intervals.reduce((most, { count }) => Math.max(most, count), 0),
    );
  return ({ values = {} }) => ({
    intervals: Object.fromEntries(
      served.map(({ rule, limit, t }) => {
        const ends = intervalOf(rule, limit, toLearnedScale(head, t, values[rule.target]));
        return [rule.target, ends.map((end) => roundedValue(head, t, fromLearnedScale(head, t, end)))];
      }),
    ),
  });
}

function setsAt({ kind, names }: ClassHead, { sets }: Uncertainty, level: number): Amendment {
  const limit = sets && scoreLimit(sets, level);
  if (limit === undefined) throw tooFew(level, sets?.count ?? 0);
  return ({ probabilities = {}, label, labels = [label] }) => {
    const inOrder = Float64Array.from(names, (name) => probabilities[name]);
    const answered = new Set(labels);
    return { set: setOf(kind, inOrder, limit, (c) => answered.has(names[c])).map((c) => names[c]) };
  };
}

function coverageAt(head: Head, uncertainty: Uncertainty | undefined, level: number): Amendment {
  if (!uncertainty) throw storedEarlier("coverage");
  return head.kind === "values" ? intervalsAt(head, uncertainty, level) : setsAt(head, uncertainty, level);
}

type Threshold = NonNullable<AnswerOptions["threshold"]>;

/** Whether a class passes, given its probability and that of the rest. */
function passing(uncertainty: Uncertainty | undefined, threshold: Threshold): (yes: number, no: number) => boolean {
  if (typeof threshold === "number") return (yes) => yes >= threshold;
  if (!uncertainty) throw storedEarlier("threshold");
  const { cuts = [] } = uncertainty;
  const cut = cutFor(cuts, threshold);
  if (cut) return (yes, no) => Math.log(yes / no) >= cut.margin;
  const detail =
    cuts.length > 0
      ? `${outOfReach(cuts, threshold)} Ask for less.`
      : "The model had no validation examples of both classes to measure a precision or a recall on. Give a probability.";
  throw unworkable("unreachable-threshold", "/threshold", detail);
}

function decisionsAt(head: Head, uncertainty: Uncertainty | undefined, threshold: Threshold): Amendment {
  const { kind, names } = head;
  if (head.kind === "values" || (kind === "classes" && names.length !== 2)) {
    const answers = kind === "values" ? "predicts numbers" : `has ${names.length} classes`;
    const detail = `"threshold" applies to two classes or to labels, and the model ${answers}. Leave it out.`;
    throw unworkable("inapplicable-option", "/threshold", detail);
  }
  const passes = passing(uncertainty, threshold);
  if (kind === "labels")
    return ({ probabilities = {} }) => ({
      labels: names.filter((name) => passes(probabilities[name], 1 - probabilities[name])),
    });
  const positive = uncertainty?.positive ?? (head.threshold && names[head.threshold.positive]);
  if (positive === undefined) throw storedEarlier("threshold");
  const negative = names[1 - names.indexOf(positive)];
  return ({ probabilities = {} }) => ({
    label: passes(probabilities[positive], probabilities[negative]) ? positive : negative,
  });
}

/** Where a threshold changed the label, the explanation is of the other class, whose log-odds are the opposite. */
function ofFinalLabels(before: Explanation[], after: Explanation[], { target }: Inquiry): Explanation[] {
  return after.map((explanation, i) => {
    if (target !== undefined || explanation.label === before[i].label) return explanation;
    const lists = CAUSE_KINDS.flatMap((kind) => {
      const causes = explanation[kind]?.map((cause) => ({ ...cause, effect: -cause.effect }));
      return causes ? [[kind, causes]] : [];
    });
    return { ...explanation, ...Object.fromEntries(lists), explained: explanation.label };
  });
}

const coverageHeaders = ({ kind, names }: Head): string[] =>
  kind === "values" ? names.flatMap((name) => [`low_${name}`, `high_${name}`]) : ["set"];

/** The model of this file, which now heeds both options. A model that ranks stays as it is. */
export function heedingUncertainty(model: LoadedModel, file: TensorFile): LoadedModel {
  if (!(HEAD_KEY in file.metadata)) return model;
  const head = storedHead(file);
  const uncertainty = storedUncertainty(file);
  // Each output may gain two ends.
  const mostCovered = mostAnswers(3 * head.names.length);

  /** Refuses options that the file cannot serve, before anything is computed. */
  function amender({ threshold, coverage }: AnswerOptions): <Answer extends Prediction>(answers: Answer[]) => Answer[] {
    // A set holds the label, so the threshold comes first.
    const amendments = [
      ...(threshold === undefined ? [] : [decisionsAt(head, uncertainty, threshold)]),
      ...(coverage === undefined ? [] : [coverageAt(head, uncertainty, coverage)]),
    ];
    return (answers) => {
      if (coverage !== undefined) checkCount(answers.length, mostCovered, "items");
      let amended = answers;
      for (const amend of amendments) amended = amended.map((one) => (one.error ? one : { ...one, ...amend(one) }));
      return amended;
    };
  }

  function layout(options: AnswerOptions): AnswerLayout {
    const plain = model.layout(options);
    const amend = amender(options);
    const { stored } = plain;
    const explainStored = stored?.explain?.bind(stored);
    const amended: AnswerLayout["stored"] = stored && {
      ...stored,
      answer: (from, to) => amend(stored.answer(from, to)),
      explain:
        explainStored &&
        (async (from, to, inquiry) => {
          const explanations = await explainStored(from, to, inquiry);
          return ofFinalLabels(explanations, amend(explanations), inquiry);
        }),
    };
    return {
      ...plain,
      stored: amended,
      ...(options.coverage !== undefined && {
        most: Math.min(plain.most, mostCovered),
        headers: () => [...plain.headers(), ...coverageHeaders(head)],
      }),
    };
  }

  const explain = model.explain?.bind(model);
  return {
    get bytes() {
      return model.bytes;
    },
    layout,
    predict(question, shared) {
      const amend = amender(question);
      const predictions = model.predict(question, shared);
      return Array.isArray(predictions) ? amend(predictions) : predictions.then(amend);
    },
    explain:
      explain &&
      (async (question, inquiry) => {
        const amend = amender(question);
        const explanations = await explain(question, inquiry);
        return ofFinalLabels(explanations, amend(explanations), inquiry);
      }),
    drift: model.drift?.bind(model),
    dispose: () => model.dispose(),
  } satisfies LoadedModel & Record<keyof LoadedModel, unknown>;
}

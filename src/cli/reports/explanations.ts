import type { Explanation } from "../../client/index.js";
import { featureName } from "../../spec/causes.js";
import { figure, table } from "../terminal.js";
import { predictionLines } from "./predictions.js";

const signed = (effect: number): string => `${effect > 0 ? "+" : ""}${figure(effect)}`;

/** A long text is cut. */
const MOST_CHARACTERS = 40;
const shortened = (text: string): string =>
  text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS - 1)}…` : text;

function causeRows({ features = [], edges = [], atoms = [] }: Explanation): string[][] {
  return [
    ...features.map((feature) => [
      signed(feature.effect),
      "column",
      `${featureName(feature)}${feature.value === undefined ? "" : ` = ${shortened(`${feature.value}`)}`}`,
    ]),
    ...edges.map(({ src, dst, relation, time, effect }) => [
      signed(effect),
      "edge",
      `${src} → ${dst} (${time === undefined ? relation : `${relation}, ${time}`})`,
    ]),
    ...atoms.map(({ index, element, effect }) => [
      signed(effect),
      "atom",
      element ? `${index} (${element})` : `${index}`,
    ]),
  ];
}

/** For each item that was explained: its prediction, and under that its causes. */
export function explanationLines(explanations: Explanation[]): string[] {
  return explanations
    .filter(({ error }) => !error)
    .flatMap((explanation, i) => {
      const rows = causeRows(explanation);
      const subject = explanation.explained === undefined ? "the score" : `"${explanation.explained}"`;
      const causes =
        rows.length > 0
          ? [`Effects on ${subject}:`, ...table(rows).map((line) => `  ${line}`)]
          : ["No column, edge or atom moves this answer."];
      return [...(i > 0 ? [""] : []), ...predictionLines([explanation]), ...causes];
    });
}

// Holds a graph model's questions and dataset against the profile in its file, whatever its task.

import { endsOf } from "../../spec/defaults/typed.js";
import type { TrainSpec } from "../../spec/job-spec.js";
import type { AnswerOptions, Prediction, Question } from "../../spec/prediction.js";
import { compareProfile } from "../drift/compare-profile.js";
import { type TableProfile, unpackProfile } from "../drift/profile.js";
import { driftReport } from "../drift/report.js";
import { findTable } from "../drift/tables.js";
import { UnusualRows } from "../drift/unusual.js";
import { storedSpec } from "../network/model-file.js";
import type { GraphWithIds } from "../tasks/dataset.js";
import type { AnswerLayout, LoadedModel, PredictorSource } from "../tasks/predictor.js";

const marked = <Answer extends Prediction>(answers: Answer[], isUnusual: (place: number) => boolean): Answer[] =>
  answers.map((answer, i) => (!answer.error && isUnusual(i) ? { ...answer, unusual: true } : answer));

class Marker {
  private readonly ends: string[];
  private readonly ofNodes: Map<string, UnusualRows | undefined>;
  private readonly ofEdges?: UnusualRows;

  constructor(
    task: TrainSpec["task"],
    private readonly dataset: GraphWithIds,
    profiles: TableProfile[],
  ) {
    function rowsOf(name: string[]): UnusualRows | undefined {
      const profile = profiles.find(
        ({ table }) => table.length === name.length && table.every((part, i) => part === name[i]),
      );
      const table = findTable(dataset.graph, name);
      return profile && table && new UnusualRows(table, profile);
    }
    this.ends = endsOf(task);
    this.ofNodes = new Map([...new Set(this.ends)].map((type) => [type, rowsOf([type])]));
    this.ofEdges = task.relation && rowsOf(task.relation);
  }

  /** `answers` are in the order of the question's items. A pair is unusual if either of its nodes is. */
  mark<Answer extends Prediction>(question: Question, answers: Answer[]): Answer[] {
    const { nodes = [], pairs, edges, add } = question;
    if (edges) return marked(answers, (i) => this.ofEdges?.has(-1, edges[i].values) ?? false);
    const subject = this.typeAsked(question);
    const isUnusualIn = (type: string): ((id: string) => boolean) => {
      const rows = this.ofNodes.get(type);
      if (!rows) return () => false;
      const ids = this.dataset.ids(type);
      const added = add?.nodes?.filter((node) => (node.type ?? subject) === type);
      const given = new Map(added?.map(({ id, values }) => [id, values]));
      return (id) => rows.has(ids.rowOf(id), given.get(id));
    };
    const tests = (pairs ? this.ends : [subject]).map(isUnusualIn);
    return marked(answers, (i) => (pairs?.[i] ?? [nodes[i]]).some((id, end) => tests[end](id)));
  }

  layout(options: AnswerOptions, layout: AnswerLayout): AnswerLayout {
    const { stored } = layout;
    const { ofEdges } = this;
    if (!stored) return { ...layout, marksUnusual: this.ofNodes.get(this.typeAsked(options)) !== undefined };
    if (!ofEdges) return layout;
    const mark = <Answer extends Prediction>(from: number, answers: Answer[]): Answer[] =>
      marked(answers, (i) => ofEdges.has(from + i));
    const { answer, explain } = stored;
    return {
      ...layout,
      marksUnusual: true,
      stored: {
        ...stored,
        answer: (from, to) => mark(from, answer(from, to)),
        explain: explain && (async (from, to, inquiry) => mark(from, await explain(from, to, inquiry))),
      },
    };
  }

  private typeAsked({ nodeType }: AnswerOptions): string {
    return this.ends.find((type) => type === nodeType) ?? this.ends[0];
  }
}

/** The same model, which now marks its unusual answers and reports drift, if its file has a profile. */
export function monitor(model: LoadedModel, { file, dataset }: PredictorSource): LoadedModel {
  const profiles = unpackProfile(file);
  if (!profiles || !dataset) return model;
  const marker = new Marker(storedSpec(file).task, dataset, profiles);
  const explain = model.explain?.bind(model);
  return {
    get bytes() {
      return model.bytes;
    },
    layout: (options) => marker.layout(options, model.layout(options)),
    predict(question, shared) {
      const answers = model.predict(question, shared);
      return Array.isArray(answers)
        ? marker.mark(question, answers)
        : answers.then((ready) => marker.mark(question, ready));
    },
    explain: explain && (async (question, inquiry) => marker.mark(question, await explain(question, inquiry))),
    drift: () => driftReport(compareProfile(dataset.graph, profiles)),
    dispose: () => model.dispose(),
  } satisfies LoadedModel & Record<keyof LoadedModel, unknown>;
}

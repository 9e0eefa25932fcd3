// From chosen members to the model that is stored, with the scores of their mean on every part.

import { SPLITS, type SplitName } from "../../../spec/defaults/split.js";
import type { Scores, SplitScores } from "../../../spec/job-result.js";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { mean, sum } from "../../../spec/sums.js";
import { packEnsemble, storedHead } from "../../network/ensemble-file.js";
import { withUncertainty } from "../../network/uncertainty-file.js";
import { ALONE, type Ranks } from "../../ranks/ranks.js";
import type { Head } from "../../targets/head.js";
import { answersOf, meanOutputs } from "../../targets/mean-answer.js";
import type { PartOutputs } from "../../targets/scoreboard.js";
import type { Examples } from "../../tasks/definition.js";
import { drive } from "../drivers/drive.js";
import type { Fitted } from "../fit.js";
import type { Trained } from "../loop.js";
import { Pacer } from "../pacer.js";
import { storedTask } from "../stored-task.js";
import { now } from "../tallies.js";
import { addRows, leadOf, rebuild, withBoard } from "./mean-scoring.js";
import type { Member } from "./member.js";

async function finalOutputs(examples: Examples, member: Member, ranks: Ranks): Promise<PartOutputs> {
  const task = withBoard(storedTask(examples, member.spec, member.model, ranks));
  try {
    task.board.settle(() => undefined);
    const outputs = task.board.keepOutputs();
    await drive(task, async (driven) => driven.finalScores());
    return outputs;
  } finally {
    task.dispose();
  }
}

/** For each part, summed member by member, so that memory does not grow with their number. */
class MeanAnswers {
  private readonly means: Partial<Record<SplitName, Float64Array>> = {};
  /** A lone member's outputs are scored as they are. */
  private only?: PartOutputs;

  constructor(private readonly count: number) {}

  add(head: Head, outputs: PartOutputs): void {
    if (this.count === 1) this.only = outputs;
    for (const part of this.only ? [] : SPLITS) {
      if (!outputs[part]) continue;
      const answers = answersOf(head, outputs[part]);
      this.means[part] ??= new Float64Array(answers.length);
      const means = this.means[part];
      for (let i = 0; i < means.length; i++) means[i] += answers[i] / this.count;
    }
  }

  outputs(head: Head, part: SplitName): Float32Array | undefined {
    const means = this.means[part];
    return means ? meanOutputs(head, [means]) : this.only?.[part];
  }
}

/** What the members' runs add up to. */
function totals(members: Member[]): Trained {
  const results = members.map(({ result }) => result);
  if (members.length === 1) return results[0];
  const { best: _best, spreadResiduals: _spreading, ...shared } = results[0];
  return {
    ...shared,
    steps: sum(results.map(({ steps = 0 }) => steps)),
    epochs: sum(results.map(({ epochs = 0 }) => epochs)),
    members: members.map(({ spec, result: { steps = 0, epochs = 0, best, metrics } }) => ({
      spec,
      steps,
      epochs,
      best,
      val: metrics.val,
    })),
    timing: {
      stepSeconds: mean(results.map(({ timing }) => timing.stepSeconds ?? 0)),
      trainSeconds: sum(results.map(({ timing }) => timing.trainSeconds ?? 0)),
    },
  };
}

export interface Combining {
  signal: AbortSignal;
  ranks?: Ranks;
  /** What an ensemble's file says of itself; by default the first member's. */
  spec?: TrainSpec;
  /** Where members were trained on other examples, of the same split. */
  examplesOf?(member: Member): Examples;
}

/** One member gives a plain model. This is the first that reads the test part. */
export async function combine(examples: Examples, members: Member[], options: Combining): Promise<Fitted> {
  const { signal, ranks = ALONE, spec = members[0].spec, examplesOf = () => examples } = options;
  const began = now();
  const pacer = new Pacer();
  const final = new MeanAnswers(members.length);
  const validation = new MeanAnswers(members.length);
  for (const member of members) {
    await pacer.breathe();
    signal.throwIfAborted();
    final.add(storedHead(member.model), await finalOutputs(examplesOf(member), member, ranks));
    validation.add(storedHead(member.model), { val: member.validation });
  }
  const lead = leadOf(members);
  const task = rebuild(examplesOf(lead), lead, ranks);
  task.dispose();
  const { board } = task;
  const { head } = board.targets;

  function score(part: SplitName, answers: MeanAnswers): Scores | undefined {
    const outputs = answers.outputs(head, part);
    if (!outputs?.length) return undefined;
    // Only a sample of a large training part is scored.
    return addRows(board.scorer(part), board.split[part], outputs, part === "train").scores();
  }
  board.settle(() => score("val", validation));
  const metrics: SplitScores = {};
  for (const part of SPLITS) {
    const scores = score(part, final);
    if (scores) metrics[part] = scores;
  }

  const assessed = board.assess();
  const trained = totals(members);
  const files = members.map(({ model }) => model);
  return {
    result: {
      ...trained,
      ...board.details(),
      ...assessed.result,
      metrics,
      timing: { ...trained.timing, inferenceSeconds: now() - began },
    },
    warnings: [...(task.scoreWarnings?.(metrics) ?? []), ...assessed.warnings],
    model: withUncertainty(members.length === 1 ? files[0] : packEnsemble(spec, head, files), assessed.uncertainty),
    classes: head.names,
    runs: members.map(({ spec: trainedSpec, result, scale }) => ({ spec: trainedSpec, result, scale })),
    baselines: task.baselines,
  };
}

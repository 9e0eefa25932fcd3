import type { TrainSpec } from "../../../spec/job-spec.js";
import type { DatasetReport } from "../../../spec/report.js";
import { TARGET_OPTIONS, TRANSFORM_OPTIONS } from "../../../spec/requests/task.js";
import { meanPairs } from "../../models/molecule-defaults.js";
import { traceMolecules } from "../../models/trace.js";
import { columnKinds, columnTask } from "../../targets/defaults.js";
import type { TaskDefinition } from "../definition.js";
import { ROW_SIZES } from "../rows.js";
import { headTensors } from "../tensors.js";
import { moleculeDefaults, moleculesOf } from "./defaults.js";
import { MOLECULE_IDENTITY, prepareMolecules } from "./examples.js";
import { checkMoleculeFile } from "./model-file.js";
import { MoleculePredictor } from "./predictor.js";
import { MOLECULE_SEARCH } from "./search.js";
import { resolveMoleculeSplit } from "./split-defaults.js";
import { GRAPH_LEVEL, resolveGraphTask } from "./task-defaults.js";

function wholeBatch(
  spec: TrainSpec,
  report: DatasetReport,
  batchSize: number,
): { weights: number; step: number; kept: number } {
  const molecules = moleculesOf(report);
  const [{ count }] = report.nodeTypes;
  const pairs = meanPairs(molecules, count, spec.model.cutoff);
  const atoms = molecules.atoms / count;
  const traced = traceMolecules(spec.model, ROW_SIZES.outputs(spec, report), batchSize * atoms, batchSize * pairs);
  const kept = spec.runtime.precomputeBases ? 4 * count * pairs * traced.harmonics : 0;
  return { weights: 4 * traced.weights, step: traced.step, kept };
}

export const graph: TaskDefinition = {
  summary: "Predicts properties of whole molecules",
  kinds: columnKinds(GRAPH_LEVEL),
  options: { ...TARGET_OPTIONS, ...TRANSFORM_OPTIONS },
  data: "molecules",
  subject: "molecules",
  resolve: resolveGraphTask,
  defaults: moleculeDefaults,
  perceptron: () => ({ dropout: 0, fewestSteps: 500, sampler: { kind: "full", batchSize: 64, dropLast: false } }),
  hasEnsembles: true,
  search: MOLECULE_SEARCH,
  sizes: {
    ...ROW_SIZES,
    trainCount: (spec, report) => resolveMoleculeSplit(spec.split, columnTask(spec), report, spec.seed).trainCount,
    wholeBatch,
  },
  prepare: prepareMolecules,
  identity: MOLECULE_IDENTITY,
  serving: {
    inputs: ["nodes", "molecules", "smiles"],
    usual: ["molecules", "smiles"],
    advice: 'Send them in "molecules" or "smiles"',
    grows: false,
    tensors: headTensors,
    checkFile: checkMoleculeFile,
    load: (source) => new MoleculePredictor(source),
  },
};

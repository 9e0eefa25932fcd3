// A graph task's examples: whole molecules.

import { createHash } from "node:crypto";
import type { TrainSpec } from "../../../spec/job-spec.js";
import { unworkable } from "../../../spec/problem.js";
import type { ColumnTask } from "../../../spec/requests/task.js";
import { standardMolecules } from "../../chemistry/dataset.js";
import type { StandardMolecule } from "../../chemistry/standard-molecule.js";
import { standardizeAll } from "../../chemistry/standardize-all.js";
import { type DescriptorScales, fitDescriptorScales } from "../../features/standard-batch.js";
import { MOLECULE_TYPE } from "../../graph/data.js";
import { elementSymbol } from "../../graph/elements.js";
import { skeletonKey } from "../../graph/skeleton-key.js";
import { elementsAmong, storedMolecules } from "../../graph/stored-molecules.js";
import { nodeSet } from "../../graph/whole.js";
import { readsShape, takesAnyElement } from "../../models/create.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { columnTask } from "../../targets/defaults.js";
import type { GraphWithIds } from "../dataset.js";
import { matchRows } from "../dataset.js";
import type { ExampleIdentity, Examples, TaskSetting } from "../definition.js";
import { rememberLast } from "../remember.js";
import { ROW_IDENTITY, splitRows, unseenNodes } from "../rows.js";
import { unpackMoleculeModel } from "./model-file.js";
import type { MoleculeDescription } from "./network.js";
import { type ReadAt, readSmiles, readStandard, standardOf } from "./reading.js";
import { readShapes, type ShapeReading } from "./shape-inputs.js";
import { splitMolecules } from "./split.js";
import { readGraphTargets } from "./targets.js";
import { createGraphTask } from "./task.js";
import { describeTraining } from "./training-molecules.js";

/** A stored model has an input for each of its own elements, and for no other. */
function elementsFor(found: number[], origin?: MoleculeDescription): number[] {
  if (!origin) return found;
  const unknown = found.filter((element) => !origin.elements.includes(element)).map(elementSymbol);
  if (unknown.length === 0 || takesAnyElement(origin.spec.model)) return origin.elements;
  const reason = `Training molecules have ${unknown.join(" and ")}, for which the model that the job starts from has no input.`;
  throw unworkable("new-element", "/from", `${reason} Take them out, or leave out "from" to train a new model.`);
}

/** A job goes on with a stored model's way of reading molecules, and its baselines read them as it does. */
async function openMolecules(
  { model, runtime }: TrainSpec,
  { dataset, origin }: TaskSetting,
): Promise<{ moleculeAt: ReadAt; scalesOf?(rows: Int32Array): DescriptorScales; fitShapes?: ShapeReading["fit"] }> {
  const stored = origin && unpackMoleculeModel(origin);
  if (readsShape(stored?.spec.model ?? model)) {
    const { moleculeAt, fit } = readShapes(dataset, stored);
    return { moleculeAt, fitShapes: fit };
  }
  const asGiven = stored && !stored.standard ? storedMolecules(dataset.graph) : undefined;
  if (asGiven && !dataset.graph.structures?.smiles) return { moleculeAt: asGiven };
  const standardAt = await standardMolecules(dataset.graph, { threads: runtime.threads });
  if (stored && asGiven) {
    return { moleculeAt: (row) => (asGiven(row).smiles ? readSmiles(standardAt(row), stored.elements) : asGiven(row)) };
  }
  return {
    moleculeAt: (row) => readStandard(standardAt(row)),
    scalesOf: (rows) => fitDescriptorScales(rows, standardAt),
  };
}

export async function prepareMolecules(prepared: TrainSpec, setting: TaskSetting): Promise<Examples> {
  const { graph } = setting.dataset;
  const nodes = nodeSet(graph, MOLECULE_TYPE);
  const { moleculeAt, scalesOf, fitShapes } = await openMolecules(prepared, setting);
  const columnsOf = rememberLast((task: ColumnTask, origin?: TensorFile) =>
    readGraphTargets(nodes, task, moleculeAt, origin && unpackMoleculeModel(origin)),
  );
  const columns = columnsOf(columnTask(prepared), setting.origin);
  const dealt = await splitMolecules(prepared, setting, columns.strata);
  const { split: parts, ...examples } = splitRows(prepared, setting, columns, dealt.split);
  const { train = parts.train, shapes, warnings = [] } = fitShapes?.(parts.train) ?? {};
  const split = { ...parts, train };
  // A baseline needs the forms of a few thousand molecules, however many 3D structures there are.
  async function standardsOf(rows: Int32Array): Promise<StandardMolecule[]> {
    const molecules = Array.from(rows, moleculeAt);
    if (molecules.every(({ standard }) => standard)) return molecules.map(standardOf);
    const records = molecules.map((molecule) => ({ ...molecule, smiles: undefined }));
    // Only a SMILES can be at fault.
    return (await standardizeAll(records, { threads: prepared.runtime.threads })) as StandardMolecule[];
  }
  const found = elementsAmong(moleculeAt, split.train);
  const scales = scalesOf?.(split.train);
  const training = rememberLast(() => describeTraining(moleculeAt, split.train));
  return {
    ...examples,
    unseen(seen) {
      const elements = elementsFor(found, setting.origin && unpackMoleculeModel(setting.origin));
      return unseenNodes(prepared, setting, examples.parts, seen, columns.fit(split.train, elements));
    },
    build(spec, { ranks, origin }) {
      const { strata, fit } = columnsOf(columnTask(spec), origin);
      const stored = origin && unpackMoleculeModel(origin);
      const elements = elementsFor(found, stored);
      const standard = stored?.standard ?? scales;
      return createGraphTask(spec, ranks, {
        moleculeAt,
        elements,
        standard,
        shapes,
        split,
        strata,
        splitWarnings: [...dealt.warnings, ...warnings],
        standardsOf,
        training,
        targets: fit(split.train, elements),
      });
    },
  };
}

function digestMolecules({ graph }: GraphWithIds): string[] {
  const moleculeAt = storedMolecules(graph);
  return Array.from({ length: nodeSet(graph, MOLECULE_TYPE).count }, (_, row) => {
    const { elements, positions, bonds } = moleculeAt(row);
    return createHash("sha256").update(elements).update(positions).update(bonds).digest("base64");
  });
}

function skeletonsOf({ graph }: GraphWithIds): number[] {
  const moleculeAt = storedMolecules(graph);
  return Array.from({ length: nodeSet(graph, MOLECULE_TYPE).count }, (_, row) => skeletonKey(moleculeAt(row)));
}

/**
 * A molecule without a name has its place as its id, so the same record counts for more than the same id, and so does
 * the same molecule in another pose or spelling.
 */
function matchMolecules(from: GraphWithIds, to: GraphWithIds): Int32Array {
  const byId = matchRows(from, to, MOLECULE_TYPE);
  function matchBy(keysOf: (dataset: GraphWithIds) => (string | number)[]): (number | undefined)[] {
    const after = keysOf(to);
    const rowOf = new Map(after.map((key, row) => [key, row]));
    return keysOf(from).map((key, i) => (after[byId[i]] === key ? byId[i] : rowOf.get(key)));
  }
  const byRecord = matchBy(digestMolecules);
  const bySkeleton = byRecord.includes(undefined) ? matchBy(skeletonsOf) : [];
  return byId.map((row, i) => byRecord[i] ?? bySkeleton[i] ?? row);
}

export const MOLECULE_IDENTITY: ExampleIdentity = {
  ...ROW_IDENTITY,
  match: matchMolecules,
  digest: (dataset) => createHash("sha256").update(digestMolecules(dataset).join()).digest("hex"),
};

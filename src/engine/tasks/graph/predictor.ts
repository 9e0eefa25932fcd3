// A model of molecules, answering for those in a request, in a file, or in a dataset.

import type { Drawing, Explanation } from "../../../spec/explanation.js";
import { LIMITS } from "../../../spec/limits.js";
import type { AnswerOptions, MoleculeRequest, Prediction, Question } from "../../../spec/prediction.js";
import { unworkable } from "../../../spec/problem.js";
import { drawMolecule } from "../../chemistry/drawing.js";
import type { DriftReport } from "../../drift/report.js";
import { MOLECULE_TYPE } from "../../graph/data.js";
import { type MoleculeAt, storedMolecules } from "../../graph/stored-molecules.js";
import { nodeSet } from "../../graph/whole.js";
import { readsShape } from "../../models/create.js";
import type { IdTable } from "../dataset.js";
import { checkExplainCount, explainEach, explainedOutput, type Inquiry } from "../explanation.js";
import type { FileMolecule, PredictorSource } from "../predictor.js";
import { type AnswerLayout, checkCount, headLayout, type LoadedModel, unknownId } from "../predictor.js";
import { MoleculeDrift } from "./drift.js";
import { moleculeCauses } from "./explanation.js";
import { type GivenAtom, symmetricAtoms } from "./given-atoms.js";
import { givenMolecule } from "./given-molecule.js";
import { type MoleculeNetwork, readsDescriptors } from "./network.js";
import { type Asked, loadMoleculeNetwork, predictMolecules, type Read, readAsked } from "./predictions.js";
import { isUnusual, storedTraining, type TrainingMolecules } from "./training-molecules.js";

const invalid = (id: string, detail: string): Asked => ({ id, error: { code: "invalid-molecule", detail } });

function fromRequest(request: MoleculeRequest, place: number): Asked {
  const id = request.id ?? String(place);
  const molecule = givenMolecule(request);
  return typeof molecule === "string" ? invalid(id, molecule) : { id, molecule };
}

function fromFile(file: string, { id, line, molecule, smiles, fault }: FileMolecule): Asked {
  if (smiles !== undefined) return { id, smiles };
  return molecule && !fault ? { id, molecule } : invalid(id, `${file} line ${line}: ${fault}`);
}

function smilesOf(item: Asked): string | undefined {
  if ("smiles" in item) return item.smiles;
  return "molecule" in item ? item.molecule?.smiles : undefined;
}

interface Reading {
  asked: Asked[];
  read: Read[];
}

export class MoleculePredictor implements LoadedModel {
  private readonly ids: IdTable = { idOf: String, rowOf: () => -1 };
  private readonly nodeCount: number = 0;
  private readonly hasSmiles: boolean = false;
  private readonly moleculeAt?: MoleculeAt;
  private readonly readMolecules: PredictorSource["readMolecules"];
  private readonly network: MoleculeNetwork;
  private readonly training?: TrainingMolecules;
  private readonly answered?: MoleculeDrift;

  constructor(source: PredictorSource) {
    const { file, dataset } = source;
    this.readMolecules = source.readMolecules;
    if (dataset) {
      this.ids = dataset.ids(MOLECULE_TYPE);
      this.nodeCount = nodeSet(dataset.graph, MOLECULE_TYPE).count;
      this.hasSmiles = dataset.graph.structures?.smiles !== undefined;
      this.moleculeAt = storedMolecules(dataset.graph);
    }
    this.training = storedTraining(file);
    this.answered = this.training && new MoleculeDrift(this.training);
    this.network = loadMoleculeNetwork(file);
  }

  get bytes(): number {
    return [...this.network.params.variables.values()].reduce((sum, { size }) => sum + 4 * size, 0);
  }

  layout({ nodeType = MOLECULE_TYPE, embeddings }: AnswerOptions): AnswerLayout {
    if (nodeType !== MOLECULE_TYPE) {
      throw unworkable(
        "unknown-node-type",
        "/nodeType",
        `The model predicts molecules, not "${nodeType}". Leave out nodeType.`,
      );
    }
    const { description, embeddingWidth } = this.network;
    return {
      ids: this.ids,
      count: this.nodeCount,
      hasSmiles: this.hasSmiles,
      marksUnusual: this.training !== undefined,
      causes: readsDescriptors(description) ? ["features", "atoms"] : ["atoms"],
      ...headLayout(description.head, embeddings ? embeddingWidth : 0),
    };
  }

  async predict(question: Question, shared = new Map<string, unknown>()): Promise<Prediction[]> {
    const { spec, head: _head, offsets: _offsets, ...inputs } = this.network.description;
    // Members that read molecules alike parse each once.
    const key = JSON.stringify([inputs, readsShape(spec.model), spec.model.cutoff]);
    if (!shared.has(key)) shared.set(key, this.read(question));
    return this.answer(question, await (shared.get(key) as Promise<Reading>));
  }

  async explain(question: Question, inquiry: Inquiry): Promise<Explanation[]> {
    const { description } = this.network;
    const { asked, read } = await this.read(question);
    const molecules = read.map((item) => ("molecule" in item ? item.molecule : undefined));
    const sets: GivenAtom[][][] = [];
    const drawings: (Drawing | undefined)[] = [];
    for (const [item, one] of asked.entries()) {
      const molecule = molecules[item];
      if (!molecule || "error" in one) continue;
      const given = "smiles" in one ? one.smiles : one.molecule;
      sets[item] = await symmetricAtoms(given, molecule);
      if (inquiry.drawing) drawings[item] = await drawMolecule(given);
    }
    const ocl = readsDescriptors(description) ? await import("openchemlib") : undefined;
    return explainEach(this.answer(question, { asked, read }), (prediction, item) => {
      const molecule = molecules[item];
      const output = explainedOutput(description.head, prediction, inquiry, item);
      const wanted = inquiry.guides?.[item]?.causes?.atoms;
      const causes =
        molecule && moleculeCauses(this.network, { molecule, sets: sets[item], output, top: inquiry.top, wanted, ocl });
      const drawing = drawings[item];
      return { explained: description.head.names[output], ...causes, ...(drawing && { drawing }) };
    });
  }

  /** Of the dataset's molecules that it has been asked about. */
  drift(): DriftReport | undefined {
    return this.answered?.report();
  }

  dispose(): void {
    this.network.params.dispose();
  }

  private answer(question: Question, { asked, read }: Reading): Prediction[] {
    const predictions = predictMolecules(this.network, read, question.embeddings ?? false);
    for (const [i, item] of read.entries()) {
      if (!("molecule" in item) || !this.training) continue;
      if (question.nodes) this.answered?.add(this.ids.rowOf(item.id), item.molecule);
      if (!predictions[i].error && isUnusual(this.training, item.molecule)) predictions[i].unusual = true;
    }
    if (question.smiles) return predictions;
    return predictions.map((prediction, i) => {
      const text = smilesOf(asked[i]);
      return text ? { id: prediction.id, smiles: text, ...prediction } : prediction;
    });
  }

  /** A file is read no further than one molecule past `most`. */
  private async asked(question: Question, most: number): Promise<Asked[]> {
    const { nodes = [], molecules, smiles, file, slice } = question;
    const { from = 0, to } = slice ?? {};
    if (file) return (await this.readMolecules(file, most)).slice(from, to).map((item) => fromFile(file.name, item));
    return (
      smiles?.map((text): Asked => ({ id: text, smiles: text })) ??
      molecules?.map((request, i) => fromRequest(request, from + i)) ??
      nodes.map((id) => this.stored(id))
    );
  }

  private async read(question: Question): Promise<Reading> {
    const { most } = this.layout(question);
    const asked = await this.asked(question, question.explain ? Math.min(most, LIMITS.explainItems) : most);
    if (question.explain) checkExplainCount(asked.length, "molecules");
    checkCount(asked.length, most, "molecules");
    return { asked, read: await readAsked(this.network.description, asked) };
  }

  private stored(id: string): Asked {
    const row = this.ids.rowOf(id);
    return row >= 0 && this.moleculeAt
      ? { id, molecule: this.moleculeAt(row) }
      : { id, error: unknownId(this.ids, "molecule") };
  }
}

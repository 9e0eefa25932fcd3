// A model of molecules, answering for those in a request, in a file, or in a dataset.

import type { AnswerOptions, MoleculeRequest, Prediction, Question } from "../../../spec/prediction.js";
import { unworkable } from "../../../spec/problem.js";
import { MOLECULE_TYPE } from "../../graph/data.js";
import { nodeSet } from "../../graph/whole.js";
import { readsShape } from "../../models/create.js";
import type { IdTable } from "../dataset.js";
import type { FileMolecule, PredictorSource } from "../predictor.js";
import { type AnswerLayout, checkCount, headLayout, type LoadedModel, unknownId } from "../predictor.js";
import { givenMolecule } from "./given-molecule.js";
import type { MoleculeNetwork } from "./network.js";
import { type Asked, loadMoleculeNetwork, predictMolecules, type Read, readAsked } from "./predictions.js";
import { type MoleculeAt, storedMolecules } from "./stored.js";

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

export class MoleculePredictor implements LoadedModel {
  private readonly ids: IdTable = { idOf: String, rowOf: () => -1 };
  private readonly nodeCount: number = 0;
  private readonly hasSmiles: boolean = false;
  private readonly moleculeAt?: MoleculeAt;
  private readonly readMolecules: PredictorSource["readMolecules"];
  private readonly network: MoleculeNetwork;

  constructor(source: PredictorSource) {
    const { file, dataset } = source;
    this.readMolecules = source.readMolecules;
    if (dataset) {
      this.ids = dataset.ids(MOLECULE_TYPE);
      this.nodeCount = nodeSet(dataset.graph, MOLECULE_TYPE).count;
      this.hasSmiles = dataset.graph.structures?.smiles !== undefined;
      this.moleculeAt = storedMolecules(dataset.graph);
    }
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
      ...headLayout(description.head, embeddings ? embeddingWidth : 0),
    };
  }

  async predict(question: Question, shared = new Map<string, unknown>()): Promise<Prediction[]> {
    const { spec, head: _head, offsets: _offsets, ...inputs } = this.network.description;
    // Members that read molecules alike parse each once.
    const key = JSON.stringify([inputs, readsShape(spec.model), spec.model.cutoff]);
    if (!shared.has(key)) shared.set(key, this.read(question));
    const { asked, read } = await (shared.get(key) as ReturnType<MoleculePredictor["read"]>);
    const predictions = predictMolecules(this.network, read, question.embeddings ?? false);
    if (question.smiles) return predictions;
    return predictions.map((prediction, i) => {
      const text = smilesOf(asked[i]);
      return text ? { id: prediction.id, smiles: text, ...prediction } : prediction;
    });
  }

  dispose(): void {
    this.network.params.dispose();
  }

  private async read(question: Question): Promise<{ asked: Asked[]; read: Read[] }> {
    const { nodes = [], molecules, smiles, file, nodeType, embeddings } = question;
    const { most } = this.layout({ nodeType, embeddings });
    const asked = file
      ? (await this.readMolecules(file, most)).map((molecule) => fromFile(file.name, molecule))
      : (smiles?.map((text): Asked => ({ id: text, smiles: text })) ??
        molecules?.map(fromRequest) ??
        nodes.map((id) => this.stored(id)));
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

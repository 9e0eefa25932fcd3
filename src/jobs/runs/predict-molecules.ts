// A model of molecules, answering for those in a request, in a file, or in a dataset.
import { readMolecules } from "../../datasets/molecules/read.js";
import { type NodeIds, openDataset } from "../../datasets/store/open.js";
import { MOLECULE_TYPE } from "../../engine/graph/data.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import { givenMolecule } from "../../engine/tasks/graph/given-molecule.js";
import type { MoleculeNetwork } from "../../engine/tasks/graph/network.js";
import { type Asked, loadMoleculeNetwork, predictMolecules } from "../../engine/tasks/graph/predictions.js";
import { type MoleculeAt, storedMolecules } from "../../engine/tasks/graph/stored.js";
import type { AnswerOptions, MoleculeRequest, Prediction, Question } from "../../spec/prediction.js";
import { unworkable } from "../../spec/problem.js";
import type { PredictorFiles } from "../processes/messages.js";
import { type AnswerLayout, checkCount, headLayout, type LoadedModel, unknownId } from "./predictor.js";

const invalid = (id: string, detail: string): Asked => ({ id, error: { code: "invalid-molecule", detail } });

function fromRequest(request: MoleculeRequest, place: number): Asked {
  const [id, molecule] = [request.id ?? String(place), givenMolecule(request)];
  return typeof molecule === "string" ? invalid(id, molecule) : { id, molecule };
}

/** It stops reading once there are more than `most`. */
async function fromFile(file: NonNullable<Question["file"]>, most: number): Promise<Asked[]> {
  const asked: Asked[] = [];
  for await (const { id, line, molecule, fault } of readMolecules(file)) {
    asked.push(molecule && !fault ? { id, molecule } : invalid(id, `${file.name} line ${line}: ${fault}`));
    if (asked.length > most) break;
  }
  return asked;
}

export class MoleculePredictor implements LoadedModel {
  private readonly ids: NodeIds = { idOf: String, rowOf: () => -1 };
  private readonly nodeCount: number = 0;
  private readonly moleculeAt?: MoleculeAt;
  private readonly network: MoleculeNetwork;

  constructor({ modelFile, datasetFolder }: PredictorFiles) {
    if (datasetFolder) {
      const dataset = openDataset(datasetFolder);
      this.ids = dataset.ids(MOLECULE_TYPE);
      this.nodeCount = nodeSet(dataset.graph, MOLECULE_TYPE).count;
      this.moleculeAt = storedMolecules(dataset.graph);
    }
    this.network = loadMoleculeNetwork(readTensorFile(modelFile));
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
    return { ids: this.ids, count: this.nodeCount, ...headLayout(description.head, embeddings ? embeddingWidth : 0) };
  }

  async predict({ nodes = [], molecules, file, nodeType, embeddings = false }: Question): Promise<Prediction[]> {
    const { most } = this.layout({ nodeType, embeddings });
    const asked = file
      ? await fromFile(file, most)
      : (molecules?.map(fromRequest) ?? nodes.map((id) => this.stored(id)));
    checkCount(asked.length, most, "molecules");
    return predictMolecules(this.network, asked, embeddings);
  }

  dispose(): void {
    this.network.params.dispose();
  }

  private stored(id: string): Asked {
    const row = this.ids.rowOf(id);
    return row >= 0 && this.moleculeAt
      ? { id, molecule: this.moleculeAt(row) }
      : { id, error: unknownId(this.ids, "molecule") };
  }
}

// A model of molecules, answering for those in a request, in a file, or in a dataset.
import { readMolecules } from "../../datasets/molecules/read.js";
import { type NodeIds, openDataset } from "../../datasets/store/open.js";
import { MOLECULE_TYPE } from "../../engine/graph/data.js";
import { nodeSet } from "../../engine/graph/whole.js";
import { givenMolecule } from "../../engine/inference/given-molecule.js";
import { type Asked, loadMoleculeNetwork, predictMolecules } from "../../engine/inference/molecule-predictions.js";
import { readTensorFile } from "../../engine/storage/safetensors.js";
import type { MoleculeNetwork } from "../../engine/tasks/graph/network.js";
import { type MoleculeAt, storedMolecules } from "../../engine/tasks/graph/stored.js";
import type { Head } from "../../engine/tasks/node/head.js";
import { LIMITS } from "../../spec/limits.js";
import type { MoleculeRequest, Prediction, Question } from "../../spec/prediction.js";
import { Problem, unworkable } from "../../spec/problem.js";
import type { PredictorFiles } from "../processes/messages.js";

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

export class MoleculePredictor {
  readonly ids: NodeIds;
  readonly nodeCount: number;
  private readonly moleculeAt: MoleculeAt;
  private readonly network: MoleculeNetwork;

  constructor({ modelFile, datasetFolder }: PredictorFiles) {
    const dataset = openDataset(datasetFolder);
    this.ids = dataset.ids(MOLECULE_TYPE);
    this.nodeCount = nodeSet(dataset.graph, MOLECULE_TYPE).count;
    this.moleculeAt = storedMolecules(dataset.graph);
    this.network = loadMoleculeNetwork(readTensorFile(modelFile));
  }

  get bytes(): number {
    return [...this.network.params.variables.values()].reduce((sum, { size }) => sum + 4 * size, 0);
  }

  get head(): Head {
    return this.network.description.head;
  }

  get embeddingWidth(): number {
    return this.network.embeddingWidth;
  }

  /** That one call may ask about. */
  mostNodes(embeddings: boolean): number {
    const each = this.head.names.length + (embeddings ? this.embeddingWidth : 0);
    return Math.min(LIMITS.predictItems, Math.floor(LIMITS.predictValues / each));
  }

  async predict({
    nodes = [],
    molecules,
    file,
    nodeType = MOLECULE_TYPE,
    embeddings = false,
  }: Question): Promise<Prediction[]> {
    if (nodeType !== MOLECULE_TYPE) {
      throw unworkable(
        "unknown-node-type",
        "/nodeType",
        `The model predicts molecules, not "${nodeType}". Leave out nodeType.`,
      );
    }
    const most = this.mostNodes(embeddings);
    const asked = file
      ? await fromFile(file, most)
      : (molecules?.map(fromRequest) ?? nodes.map((id) => this.stored(id)));
    if (asked.length > most) {
      throw new Problem(
        413,
        "too-many-items",
        `A reply holds ${most} of this model's answers. Ask about fewer molecules, or use an inference job.`,
      );
    }
    return predictMolecules(this.network, asked, embeddings);
  }

  dispose(): void {
    this.network.params.dispose();
  }

  private stored(id: string): Asked {
    const row = this.ids.rowOf(id);
    if (row >= 0) return { id, molecule: this.moleculeAt(row) };
    const detail = `The dataset has no molecule with this id. Ids are compared exactly, as typed; one of them is "${this.ids.idOf(0)}".`;
    return { id, error: { code: "unknown-node", detail } };
  }
}

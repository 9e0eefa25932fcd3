// A stored model's answers for molecules, each of which depends on that molecule alone.

import type { Prediction } from "../../../spec/prediction.js";
import { standardizeAll } from "../../chemistry/standardize-all.js";
import { elementSymbol } from "../../graph/elements.js";
import type { Molecule } from "../../graph/molecule.js";
import { readsShape, takesAnyElement } from "../../models/create.js";
import { assignAll } from "../../ops/params.js";
import type { TensorFile } from "../../storage/safetensors.js";
import { describeOutputs, rounded } from "../../targets/head.js";
import { readAskedShapes } from "./asked-shapes.js";
import { unpackMoleculeModel } from "./model-file.js";
import { createMoleculeNetwork, type MoleculeDescription, type MoleculeNetwork } from "./network.js";
import { offsetOf } from "./offsets.js";
import { type ReadMolecule, readSmiles, readStandard } from "./reading.js";

/** A batch ends once it has this many atoms. */
const BATCH_ATOMS = 1024;

type Failure = NonNullable<Prediction["error"]>;

export type Asked = { id: string } & ({ molecule: Molecule } | { smiles: string } | { error: Failure });
export type Read = { id: string } & ({ molecule: ReadMolecule } | { error: Failure });

export function loadMoleculeNetwork(file: TensorFile): MoleculeNetwork {
  const network = createMoleculeNetwork(unpackMoleculeModel(file));
  try {
    assignAll(network.params.variables, file.tensors);
  } catch (error) {
    network.params.dispose();
    throw error;
  }
  return network;
}

async function readForms({ spec, standard, elements }: MoleculeDescription, asked: Asked[]): Promise<Read[]> {
  const given = asked.map((item) => {
    if ("smiles" in item) return item.smiles;
    if (!("molecule" in item) || readsShape(spec.model)) return undefined;
    return standard ? item.molecule : item.molecule.smiles;
  });
  const forms = await standardizeAll(given.filter((one) => one !== undefined));
  let next = 0;
  return asked.map((item, place): Read => {
    if (given[place] === undefined) return item as Read;
    const form = forms[next++];
    if (typeof form === "string") return { id: item.id, error: { code: "invalid-molecule", detail: form } };
    return { id: item.id, molecule: standard ? readStandard(form) : readSmiles(form, elements) };
  });
}

/** The molecules as this model reads them. */
export async function readAsked(description: MoleculeDescription, asked: Asked[]): Promise<Read[]> {
  const read = await readForms(description, asked);
  if (!readsShape(description.spec.model)) return read;
  const molecules = read.flatMap((item) => ("molecule" in item ? item.molecule : []));
  const shapes = await readAskedShapes(description, molecules);
  let next = 0;
  return read.map((item) => ("molecule" in item ? { id: item.id, ...shapes[next++] } : item));
}

function refusalOf({ spec: { model }, elements }: MoleculeDescription, molecule: Molecule): Failure | undefined {
  const unseen = molecule.elements.find((element) => !elements.includes(element));
  if (unseen !== undefined && !takesAnyElement(model)) {
    const symbol = elementSymbol(unseen);
    const known = elements.map(elementSymbol).join(", ");
    return {
      code: "unknown-element",
      detail: `It has ${symbol}, and the model was trained on ${known}. Train on molecules with ${symbol}.`,
    };
  }
  return undefined;
}

export function predictMolecules(network: MoleculeNetwork, asked: Read[], embeddings: boolean): Prediction[] {
  const { description } = network;
  const predictions: Prediction[] = asked.map(({ id }) => ({ id }));
  let waiting: { place: number; molecule: ReadMolecule }[] = [];
  let atoms: number = 0;
  const answer = (): void => {
    const rows = network.infer(network.join(waiting.map(({ molecule }) => molecule)), embeddings);
    for (const [i, { place, molecule }] of waiting.entries()) {
      const { outputs, embedding } = rows[i];
      const offsets = description.offsets.map((own) => offsetOf(own, molecule.elements));
      const described = outputs.every(Number.isFinite)
        ? describeOutputs(description.head, outputs, offsets)
        : {
            error: {
              code: "not-finite",
              detail: "The model's outputs for this molecule overflow. Check that its coordinates are in ångström.",
            },
          };
      Object.assign(predictions[place], described, embedding && { embedding: Array.from(embedding, rounded) });
    }
    [waiting, atoms] = [[], 0];
  };
  for (const [place, item] of asked.entries()) {
    const error = "error" in item ? item.error : refusalOf(description, item.molecule);
    if (error) predictions[place].error = error;
    if (error || "error" in item) continue;
    waiting.push({ place, molecule: item.molecule });
    atoms += item.molecule.elements.length;
    if (atoms >= BATCH_ATOMS) answer();
  }
  if (waiting.length > 0) answer();
  return predictions;
}

// Whether a model file's tensors are those that its description calls for, told without any graph.

import { Problem } from "../../spec/problem.js";
import { withoutPaths } from "../../spec/without-paths.js";
import { checkProfile } from "../drift/profile.js";
import { checkHead } from "../network/description-check.js";
import { isEnsemble, memberFiles, storedHead } from "../network/ensemble-file.js";
import { storedSpec } from "../network/model-file.js";
import { checkUncertainty } from "../network/uncertainty-file.js";
import { Params } from "../ops/params.js";
import type { TensorFile } from "../storage/safetensors.js";
import { taskOf } from "../tasks/table.js";

/** Builds the model, and gives the names of its weights. */
function weightsOf(file: TensorFile): string[] {
  const { task } = storedSpec(file);
  const params = new Params(file.tensors);
  try {
    const embeddings = taskOf(task).serving.checkFile(file, params);
    return [...params.variables.keys(), ...embeddings];
  } finally {
    params.dispose();
  }
}

function checkSingle(file: TensorFile): void {
  const spoilt = weightsOf(file).find((name) => file.tensors[name].values.some((value) => !Number.isFinite(value)));
  if (spoilt) throw new Error(`The tensor "${spoilt}" holds NaN or an infinity.`);
}

function checkEnsemble(file: TensorFile): void {
  checkHead(storedHead(file));
  for (const [i, member] of memberFiles(file).entries()) {
    try {
      checkSingle(member);
    } catch (error) {
      (error as Error).message = `Member ${i}: ${(error as Error).message}`;
      throw error;
    }
  }
}

/** Builds the model on the active backend, and refuses the file if that fails. */
export function checkModelFile(read: () => TensorFile): void {
  try {
    const file = read();
    if (isEnsemble(file)) checkEnsemble(file);
    else checkSingle(file);
    checkUncertainty(file);
    checkProfile(file);
  } catch (error) {
    if (error instanceof Problem) throw error;
    const detail = `The model cannot be built: ${withoutPaths((error as Error).message).replace(/\.$/, "")}.`;
    throw new Problem(422, "damaged-model", `${detail} Export it again from GET /v1/models/{ref}/weights.`);
  }
}

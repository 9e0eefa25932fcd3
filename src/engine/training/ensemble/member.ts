// A trained model that may join an ensemble. Until it is chosen, it has been scored on the validation part alone.

import type { TrainSpec } from "../../../spec/job-spec.js";
import { nestedFile, nestedFiles, nestFile, nestFiles, type TensorFile } from "../../storage/safetensors.js";
import type { Examples } from "../../tasks/definition.js";
import { type FitHost, fit, type Run } from "../fit.js";

export interface Member extends Run {
  /** Its file, as a model on its own. */
  model: TensorFile;
  /** Its calibrated outputs, [validation examples, outputs]. */
  validation: Float32Array;
}

/** As `fit`, but `result.metrics` has only `val`. */
export async function fitMember(examples: Examples, spec: TrainSpec, host: FitHost): Promise<Member> {
  const { runs, model, validation = new Float32Array() } = await fit(examples, spec, { ...host, validatesOnly: true });
  return { ...runs[0], model, validation };
}

/** JSON has no NaN, which a score may be. */
export const keepingNaN = (_key: string, value: unknown): unknown => (Number.isNaN(value) ? { isNaN: true } : value);
export const revivingNaN = (_key: string, value: unknown): unknown =>
  (value as { isNaN?: unknown } | null)?.isNaN === true ? Number.NaN : value;

export function packMember({ model, validation, ...run }: Member): TensorFile {
  const { metadata, tensors } = nestFile("model.", model);
  return {
    metadata: { ...metadata, run: JSON.stringify(run, keepingNaN) },
    tensors: { ...tensors, validation: { shape: [validation.length], values: validation } },
  };
}

export const unpackMember = (file: TensorFile): Member => ({
  ...JSON.parse(file.metadata.run, revivingNaN),
  model: nestedFile("model.", file),
  validation: file.tensors.validation.values,
});

const FINISHED = "nodewise.state.members.";

/** To be merged into a checkpoint. */
export const packMembers = (members: Member[]): TensorFile => nestFiles(FINISHED, members.map(packMember));

export const unpackMembers = (checkpoint: TensorFile): Member[] => nestedFiles(FINISHED, checkpoint).map(unpackMember);

// An ensemble as one safetensors file: its members' whole files under "members.0." and so on, and what their mean means.

import type { TrainSpec } from "../../spec/job-spec.js";
import { mergeFiles, nestedFiles, nestFiles, type TensorFile } from "../storage/safetensors.js";
import type { Head } from "../targets/head.js";
import { ENSEMBLE_FORMAT, HEAD_KEY, specMetadata } from "./model-file.js";

const MEMBERS = "members.";

export const isEnsemble = ({ metadata }: Pick<TensorFile, "metadata">): boolean =>
  Number(metadata["nodewise.format"]) === ENSEMBLE_FORMAT;

export const storedHead = ({ metadata }: Pick<TensorFile, "metadata">): Head => JSON.parse(metadata[HEAD_KEY]);

/** `head` describes the mean of the members' answers. */
export function packEnsemble(spec: TrainSpec, head: Head, members: TensorFile[]): TensorFile {
  const metadata = {
    ...specMetadata({ ...spec, ensemble: members.length }),
    "nodewise.format": String(ENSEMBLE_FORMAT),
    [HEAD_KEY]: JSON.stringify(head),
  };
  return mergeFiles({ metadata, tensors: {} }, nestFiles(MEMBERS, members));
}

/** A plain model is its own only member. */
export const memberFiles = (file: TensorFile): TensorFile[] => (isEnsemble(file) ? nestedFiles(MEMBERS, file) : [file]);

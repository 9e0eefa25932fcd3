// The refusals that the contract describes one by one, because a client can act on them. The rest are "4XX".
import { roleFor } from "./roles.js";

const NO_KEY = "`unauthorized`: the server has keys, and the request has none, or one that is wrong or revoked";
const NOT_READY = "`dataset-not-ready`: the dataset is still importing, or failed to";
const NOT_ENDED = "`job-not-ended`: the job is queued or running";

/** By operationId. The tests' client fails on a 409 from any other route. */
const CONFLICTS: Record<string, string | undefined> = {
  createDataset: "`batch-exists`: the base has this batch. `dataset-not-ready`: the base is importing, or failed to",
  previewDataset: NOT_READY,
  getChoices: NOT_READY,
  getDatasetReport: NOT_READY,
  getDatasetHolders: NOT_READY,
  deleteDataset: "`in-use`: models or unfinished jobs need it, and `errors` lists them",
  createJob: NOT_READY,
  resumeJob: `${NOT_ENDED}. \`no-checkpoint\`: it kept none. \`already-resumed\`: another request came first`,
  deleteJob: NOT_ENDED,
  getJobOutput: NOT_ENDED,
  getJobSplit: NOT_ENDED,
  importModel: NOT_READY,
  setModelAlias: "`alias-moved`: the alias does not point at the `expected` version",
  deleteModel: "`in-use`: aliases point at it or unfinished jobs need it, and `errors` lists them",
  predict: NOT_READY,
  explain: NOT_READY,
  oipModelInfer: NOT_READY,
  oipModelVersionInfer: NOT_READY,
};

/** Their descriptions, by status. */
export function refusalsOf(method: string, route: string, operationId: string): Partial<Record<401 | 409, string>> {
  const conflict = CONFLICTS[operationId];
  return { ...(roleFor(method.toUpperCase(), route) && { 401: NO_KEY }), ...(conflict && { 409: conflict }) };
}

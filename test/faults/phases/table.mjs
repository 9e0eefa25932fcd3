// The phases. Each starts work, strikes when the files show that it is in the phase, and sees the work to its end.
// It adds what was acknowledged to the rig's ledger, and gives `{ landed, recoverySeconds }` for each fault it tried.
import { atCheckpoint, atModelWrite, crashLoop, jobPhase, midway } from "./jobs.mjs";
import { aliasMove, modelLoad, prediction } from "./serving.mjs";
import { importing, modelImport, upload } from "./uploads.mjs";
import { LONGEST_CHAIN, merge, segment } from "./versions.mjs";

const ANYWHERE = ["kill worker", "kill server", "kill database", "drop client", "SIGTERM"];
const WITH_CHILD = [...ANYWHERE, "kill job", "freeze", "fill disk"];
const TRAINING = [...WITH_CHILD, "fill db disk"];
const SERVING = [...ANYWHERE, "kill predictor"];

/** `faults` are those that have something to hit in the phase, and `series` is how many of them one run can take. */
export const PHASES = {
  upload: { run: upload, faults: [...ANYWHERE, "fill disk"] },
  import: { run: importing, faults: WITH_CHILD },
  segment: { run: segment, faults: WITH_CHILD, series: LONGEST_CHAIN },
  merge: { run: merge, faults: WITH_CHILD, series: LONGEST_CHAIN },
  sampled: { run: jobPhase("sampled", midway), faults: TRAINING, series: 5 },
  gas: { run: jobPhase("gas", midway), faults: TRAINING, series: 5 },
  links: { run: jobPhase("links", midway), faults: TRAINING, series: 5 },
  molecules: { run: jobPhase("molecules", midway), faults: TRAINING, series: 5 },
  ranks: { run: jobPhase("ranks", midway), faults: TRAINING, series: 5 },
  search: { run: jobPhase("search", midway), faults: [...TRAINING, "kill trial"], series: 4 },
  checkpoint: { run: jobPhase("wide", atCheckpoint), faults: WITH_CHILD, series: 4 },
  "model write": { run: jobPhase("wide", atModelWrite), faults: TRAINING },
  "model import": { run: modelImport, faults: [...ANYWHERE, "fill disk", "fill db disk"] },
  "crash loop": { run: crashLoop, faults: ["kill job"] },
  "model load": { run: modelLoad, faults: [...SERVING, "fill disk"], series: 7 },
  prediction: { run: prediction, faults: SERVING, series: 6 },
  "alias move": { run: aliasMove, faults: SERVING, series: 6 },
};

import { ENTRIES, type Entries } from "../../../src/jobs/processes/child.js";

const fake = (name: string): URL => new URL(`./${name}.mjs`, import.meta.url);

export const FAKE_ENTRIES: Entries = {
  ...ENTRIES,
  job: fake("job"),
  import: fake("import"),
  predictor: fake("predictor"),
};

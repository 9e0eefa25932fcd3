// As vitest's global set-up, it gives the run one folder for datasets, and removes it at the end.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export function setup(): () => void {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-datasets-"));
  process.env.TEST_SCRATCH = folder;
  return () => fs.rmSync(folder, { recursive: true, force: true });
}

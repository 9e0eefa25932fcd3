// As vitest's global set-up, it gives the run one folder for datasets, and removes it at the end.
// It also unsets the proxy and the MLflow of whoever runs the tests, which speak only to their own servers.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export function setup(): () => void {
  for (const name of Object.keys(process.env)) {
    if (/^((https?|no)_proxy|MLFLOW_TRACKING_\w+)$/i.test(name)) delete process.env[name];
  }
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "nodewise-datasets-"));
  process.env.TEST_SCRATCH = folder;
  return () => fs.rmSync(folder, { recursive: true, force: true });
}

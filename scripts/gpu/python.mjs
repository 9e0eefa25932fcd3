import { spawnSync } from "node:child_process";
import path from "node:path";

/** A Python that has this package, and the folder that it is installed in. Importing it would take seconds. */
export function findPackage(name) {
  const code = `import importlib.util as u; print(u.find_spec("${name}").origin)`;
  for (const python of process.env.PYTHON ? [process.env.PYTHON] : ["python3", "python"]) {
    const { status, stdout } = spawnSync(python, ["-c", code], { encoding: "utf8" });
    if (status === 0) return { python, site: path.join(stdout.trim(), "..", "..") };
  }
}

// `build-addons.mjs cpu mpi cuda` compiles those that are named, usable on this machine or not, and fails if it cannot.
import { buildAddon } from "../dist/engine/native/build.js";
import { buildCudaAddon } from "../dist/engine/native/cuda-build.js";
import { buildMpiAddon } from "../dist/engine/native/mpi-build.js";

const BUILDERS = { cpu: buildAddon, mpi: buildMpiAddon, cuda: buildCudaAddon };

const names = process.argv.slice(2);
if (names.length === 0 || !names.every((name) => Object.hasOwn(BUILDERS, name))) {
  console.error(`Name one or more of ${Object.keys(BUILDERS).join(", ")}.`);
  process.exit(2);
}
for (const name of names) {
  const { reason } = await BUILDERS[name]();
  if (!reason) continue;
  console.error(reason);
  process.exit(1);
}

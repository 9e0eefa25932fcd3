// Connects one rank through NCCL, as a job's ranks do, and sums a tensor between two kernels. It needs no MPI.
import { loadNccl, ncclAddon } from "../../dist/engine/native/nccl-addon.js";
import { connectGpus } from "../../dist/engine/ranks/nccl.js";
import { ALONE } from "../../dist/engine/ranks/ranks.js";
import { tensor, variable } from "../../dist/engine/tensor/tensor.js";
import { useBackend } from "../../dist/engine/tensor/use-backend.js";

const LENGTH = 2 ** 18;
const SUMS = 5;

const { device, kernels } = await useBackend("cuda", { threads: 1 });
try {
  loadNccl();
} catch (error) {
  console.log(`skipped: ${error.message}`);
  process.exit(0);
}
const { ranks, version, obstacle } = connectGpus({ ...ALONE, timeout: 20 }, 0);
if (obstacle) throw new Error(obstacle);

const start = Float32Array.from({ length: LENGTH }, (_, i) => i - 1000);
const values = variable(tensor(start));
const ones = tensor(new Float32Array(LENGTH).fill(1));
for (let sum = 0; sum < SUMS; sum++) {
  kernels.addScaled(values, 1, ones, 1);
  ranks.sumOnDevice(device.handOver(values));
}
ncclAddon().ncclAbort({});
// The GPU must still work after an abort.
kernels.addScaled(values, 1, ones, 1);
const wrong = values.dataSync().findIndex((value, i) => value !== start[i] + SUMS + 1);
if (wrong >= 0) throw new Error(`A sum over one rank changed value ${wrong}.`);
console.log(`NCCL ${version} connected one rank, summed ${SUMS} times and aborted`);

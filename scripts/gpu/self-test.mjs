// Runs the self-test that a worker runs before it uses a GPU. Each case is named first, so a crash shows where it was.
import { selfTest } from "../../dist/engine/profiling/self-test.js";

let count = 0;
const failure = await selfTest(0, async (kernel) => {
  count++;
  console.log(`- ${kernel}`);
});
console.log(failure ? `${failure.kernel} failed: ${failure.fault}` : `${count} cases agree with the CPU`);
process.exitCode = failure ? 1 : 0;

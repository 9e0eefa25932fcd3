import fs from "node:fs";

const SAMPLE_MILLISECONDS = 100;

/** Resident memory less mapped files. Only Linux tells the two apart. */
export function residentBytes(): number {
  if (process.platform !== "linux") return process.memoryUsage.rss();
  const fields = [...fs.readFileSync("/proc/self/status", "latin1").matchAll(/^Rss(?:Anon|Shmem):\s*(\d+) kB/gm)];
  return fields.length > 0
    ? fields.reduce((sum, [, kilobytes]) => sum + 1024 * Number(kilobytes), 0)
    : process.memoryUsage.rss();
}

/** The system keeps no peak of this figure, so it is sampled. Tensor memory is never given back, so no peak of it is missed. */
export function watchMemory(): { stop(): number } {
  let peak = 0;
  const sample = (): number => {
    peak = Math.max(peak, residentBytes());
    return peak;
  };
  const timer = setInterval(sample, SAMPLE_MILLISECONDS).unref();
  return {
    stop() {
      clearInterval(timer);
      return sample();
    },
  };
}

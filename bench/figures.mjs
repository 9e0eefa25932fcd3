import os from "node:os";

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export const milliseconds = (seconds) => Number((seconds * 1000).toPrecision(3));
export const megabytes = (bytes) => Math.round(bytes / 1e6);
export const ratio = (slower, faster) => `${(slower / faster).toFixed(2)}x`;

export function describeMachine() {
  const load = os.loadavg()[0];
  const warning = load > 0.5 ? " The machine is not quiet, so the figures may be off." : "";
  console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, load ${load.toFixed(2)}.${warning}`);
}

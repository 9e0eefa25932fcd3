export const PREDICTOR_DEFAULTS = {
  /** A request's deadline. */
  seconds: 300,
  /** The room for short requests. */
  queue: 1024,
  /** How long a load at first goes on while nobody waits for it. */
  lingerMs: 10_000,
  /** How long an engine call in the background may outlast its request, before its process is ended. */
  graceMs: 2000,
};
export type PredictorOptions = typeof PREDICTOR_DEFAULTS;

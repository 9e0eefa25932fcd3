export const PREDICTOR_DEFAULTS = {
  /** A request's deadline, which leaves out the time that its reader takes. */
  seconds: 300,
  /** The room for short requests. */
  queue: 1024,
  /** How long a load at first goes on while nobody waits for it. */
  lingerMs: 10_000,
  /** How long an engine call in the background may outlast its request, before its process is ended. */
  graceMs: 2000,
  /** How long a slow reader may keep its model in the way of another's load. */
  turnMs: 10_000,
};
export type PredictorOptions = typeof PREDICTOR_DEFAULTS;

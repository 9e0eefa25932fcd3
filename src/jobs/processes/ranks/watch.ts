// Tells from the ranks' pulses whether a job can still go on, and which rank is at fault if it cannot.
import type { ProblemBody } from "../../../spec/problem.js";
import type { Abort, Failure, Pulse } from "./notes.js";

/** In seconds. */
export interface Patience {
  /** For a rank to start, or to reach a call in which others wait. */
  timeout: number;
  /** For a rank's next pulse. */
  silence: number;
}

const SETTINGS = { NODEWISE_RANK_TIMEOUT: 1800, NODEWISE_RANK_SILENCE: 30 };
type Setting = keyof typeof SETTINGS;
const secondsIn = (name: Setting): number => Number(process.env[name] || SETTINGS[name]);

export const readPatience = (): Patience => ({
  timeout: secondsIn("NODEWISE_RANK_TIMEOUT"),
  silence: secondsIn("NODEWISE_RANK_SILENCE"),
});

export function patienceFault(): string | undefined {
  const name = (Object.keys(SETTINGS) as Setting[]).find((one) => !(secondsIn(one) >= 1));
  return name && `${name} is "${process.env[name]}". Set it to a number of seconds, 1 or more, then restart.`;
}

interface Watched {
  rank: number;
  pulse?: Pulse;
  /** Seconds since its last pulse, and since it last entered or left a call. */
  silent: number;
  still: number;
}

const MAX_NAMED = 4;
/** Joining is a rank's first collective call. */
const JOINED = 2;
const isWaiting = ({ pulse }: Watched): boolean => pulse !== undefined && pulse.crossings % 2 !== 0;

export class RankWatch {
  readonly #ranks: Watched[];
  #failure?: Failure & { rank: number };

  constructor(
    size: number,
    private readonly patience: Patience,
  ) {
    this.#ranks = Array.from({ length: size }, (_, rank) => ({ rank, silent: 0, still: 0 }));
  }

  hear(rank: number, note: Pulse | Failure): void {
    const watched = this.#ranks[rank];
    if (note.kind === "failure") this.#failure ??= { ...note, rank };
    else {
      if (note.crossings !== watched.pulse?.crossings) watched.still = 0;
      Object.assign(watched, { pulse: note, silent: 0 });
    }
  }

  /** Time is counted in ticks, so that a worker that was itself held up blames no rank for it. */
  tick(seconds: number): void {
    for (const watched of this.#ranks) {
      watched.silent += seconds;
      watched.still += seconds;
    }
  }

  nameOf(rank: number): string {
    const { pulse } = this.#ranks[rank];
    return pulse ? `rank ${rank} (process ${pulse.pid} on ${pulse.host})` : `rank ${rank}`;
  }

  /** The first Problem of a rank other than 0. */
  get problem(): ProblemBody | undefined {
    if (!this.#failure) return undefined;
    const { rank, error } = this.#failure;
    return { ...error, detail: `On ${this.nameOf(rank)}: ${error.detail}` };
  }

  /** Whether rank 0 waits in a call that a failed rank never made. Until then it may meet the same Problem itself. */
  get waitsInVain(): boolean {
    const [first] = this.#ranks;
    return this.#failure !== undefined && isWaiting(first) && (first.pulse?.crossings ?? 0) > this.#failure.crossings;
  }

  /** A sentence, if ranks have stalled. */
  get stall(): string | undefined {
    const { timeout, silence } = this.patience;
    const silentFor = (seconds: number): Watched[] => this.#ranks.filter((one) => one.pulse && one.silent > seconds);
    if (silentFor(silence).length > 0) {
      const named = this.#list(silentFor(silence / 2));
      return `Its ${named} stalled, with no sign of life for ${silence} s (NODEWISE_RANK_SILENCE).`;
    }
    // Loading and joining take a while, however short the timeout.
    const isOverdue = (one: Watched): boolean =>
      (one.pulse?.crossings ?? 0) < JOINED ? one.still > timeout + silence : isWaiting(one) && one.still > timeout;
    if (!this.#ranks.some(isOverdue)) return undefined;
    const limit = `${timeout} s (NODEWISE_RANK_TIMEOUT)`;
    const unborn = this.#ranks.filter(({ pulse }) => !pulse);
    if (unborn.length > 0) return `Its ${this.#list(unborn)} did not start within ${limit}.`;
    const absent = this.#ranks.filter((one) => !isWaiting(one));
    if (absent.length > 0) return `Its ${this.#list(absent)} stalled, and kept the others waiting for ${limit}.`;
    return `All its ranks waited for each other for ${limit}. Check the network between their hosts.`;
  }

  /** A sentence on why `rank` aborted NCCL's communicator. NCCL cannot tell which rank was missing, but the pulses do. */
  explain(rank: number, { crossings, timedOut, message }: Abort): string {
    const aborted = `Its ${this.nameOf(rank)} aborted NCCL's communicator.`;
    const network = "Check the links between the GPUs, or set NODEWISE_NCCL=off.";
    if (!timedOut) return `${aborted} ${message} ${network}`;
    const limit = `${this.patience.timeout} s (NODEWISE_RANK_TIMEOUT)`;
    const absent = this.#ranks.filter((one) => one.rank !== rank && (one.pulse?.crossings ?? 0) < crossings);
    if (absent.length === 0) return `All its ranks waited for each other for ${limit}. ${aborted} ${network}`;
    return `Its ${this.#list(absent)} stalled, and kept the others waiting for ${limit}. ${aborted}`;
  }

  #list(ranks: Watched[]): string {
    const names = ranks.slice(0, MAX_NAMED).map(({ rank }) => this.nameOf(rank));
    if (ranks.length > MAX_NAMED) names.push(`${ranks.length - MAX_NAMED} more`);
    return new Intl.ListFormat("en").format(names);
  }
}

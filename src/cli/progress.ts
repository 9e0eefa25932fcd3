// Follows a job on stderr: a line, or a search's table, that is redrawn on a terminal, and plain lines anywhere else.
import type { Client, Job, JobEvent } from "../client/index.js";
import type { Trial } from "../spec/job-result.js";
import { counted } from "./findings.js";
import { trialLine, trialTable } from "./reports/trials.js";
import { duration, figure, note, printable } from "./terminal.js";

const BAR_CELLS = 20;
const REDRAW_MS = 100;
const PLAIN_LINE_MS = 5000;
/** Events carry no fraction, so the job is read again this often. */
const REFRESH_MS = 500;

export interface ProgressState {
  fraction: number;
  epoch?: number;
  /** Of a search: how many have ended. */
  trials?: number;
  /** The latest of each. */
  metrics: Record<string, number | null>;
  /** The validation score to show. */
  metric?: string;
  /** If the job does not stop early. */
  secondsLeft?: number;
}

export function progressLine(
  { fraction, epoch, trials, metrics, metric, secondsLeft }: ProgressState,
  withBar: boolean,
): string {
  const cells = Math.floor(Math.min(1, fraction) * BAR_CELLS);
  const scores = ["train_loss", `val_${metric}`].filter((name) => name in metrics);
  const words = [
    `${withBar ? `${"█".repeat(cells).padEnd(BAR_CELLS, "░")} ` : ""}${Math.floor(fraction * 100)}%`,
    epoch !== undefined && `epoch ${epoch}`,
    trials !== undefined && counted(trials, "trial"),
    ...scores.map((name) => `${name.replace("train_", "")} ${figure(metrics[name])}`),
    secondsLeft && `up to ${duration(secondsLeft)} left`,
  ];
  return words.filter(Boolean).join("  ");
}

export const metricOf = ({ spec }: Pick<Job, "spec">): string | undefined =>
  "task" in spec ? spec.task?.metric : undefined;

const isSearch = ({ spec }: Job): boolean => "search" in spec;

class Display {
  readonly #state: ProgressState;
  readonly #warned = new Set<string>();
  /** Of a search, by number: one that ended just before a crash may be told twice. */
  readonly #trials?: Map<number, Trial>;
  /** Those above the cursor's, which are redrawn with it. */
  #linesAbove = 0;
  #drawnAt = Number.NEGATIVE_INFINITY;
  #first?: { at: number; fraction: number };

  constructor(job: Job) {
    this.#state = { fraction: 0, metrics: {}, metric: metricOf(job) };
    if (isSearch(job)) this.#trials = new Map();
  }

  takeJob({ progress, warnings }: Job): void {
    for (const warning of warnings) this.#warn(warning);
    if (!progress) return;
    const { fraction } = progress;
    const at = performance.now();
    this.#first ??= { at, fraction };
    const perSecond = (1000 * (fraction - this.#first.fraction)) / (at - this.#first.at);
    Object.assign(this.#state, { fraction, secondsLeft: perSecond > 0 ? (1 - fraction) / perSecond : undefined });
    if (this.#trials && process.stderr.isTTY) this.#draw();
  }

  takeEvent({ level, message, metrics, epoch, status, trial }: JobEvent): void {
    if (message && level === "warning") this.#warn(message);
    else if (message && (status === "queued" || status === "running")) this.#say(message);
    if (trial) this.#takeTrial(trial);
    if (!metrics || this.#trials) return;
    Object.assign(this.#state.metrics, metrics);
    this.#state.epoch = epoch;
    if (performance.now() - this.#drawnAt >= (process.stderr.isTTY ? REDRAW_MS : PLAIN_LINE_MS)) this.#draw();
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write(this.#linesAbove > 0 ? `${this.#rewind()}\x1b[J` : "\r\x1b[K");
  }

  #takeTrial(trial: Trial): void {
    this.#trials?.set(trial.number, trial);
    this.#state.trials = this.#trials?.size;
    if (process.stderr.isTTY) this.#draw();
    else note(trialLine(trial, this.#state.metric ?? "loss"));
  }

  #draw(): void {
    this.#drawnAt = performance.now();
    const { isTTY, columns, rows } = process.stderr;
    const line = printable(progressLine(this.#state, isTTY));
    if (!isTTY) {
      note(line);
      return;
    }
    // A line that wraps, or that scrolls out of sight, could not be redrawn.
    const above = trialTable([...(this.#trials?.values() ?? [])], this.#state.metric ?? "loss").slice(
      0,
      (rows || 24) - 1,
    );
    const lines = [...above, line].map((text) => `${text.slice(0, (columns || 80) - 1)}\x1b[K`);
    process.stderr.write(this.#rewind() + lines.join("\n"));
    this.#linesAbove = above.length;
  }

  /** What takes the cursor to the start of all that was drawn. */
  #rewind(): string {
    const up = this.#linesAbove > 0 ? `\x1b[${this.#linesAbove}A` : "";
    this.#linesAbove = 0;
    return `\r${up}`;
  }

  #say(line: string): void {
    this.clear();
    note(line);
  }

  #warn(warning: string): void {
    if (!this.#warned.has(warning)) this.#say(`Warning: ${warning}`);
    this.#warned.add(warning);
  }
}

/** Resolves to the job once it has ended. */
export async function followJob(client: Client, job: Job, signal: AbortSignal): Promise<Job> {
  const display = new Display(job);
  let readAt = performance.now();
  let isFollowing = true;
  async function refresh(): Promise<void> {
    if (performance.now() - readAt <= REFRESH_MS) return;
    readAt = Number.POSITIVE_INFINITY;
    // The stream is what notices a lost server, and outlasts it.
    const now = await client.getJob(job.id, { signal }).catch(() => undefined);
    if (now && isFollowing) display.takeJob(now);
    readAt = performance.now();
  }
  display.takeJob(job);
  // A search may go long without an event.
  const timer = isSearch(job) ? setInterval(refresh, REFRESH_MS) : undefined;
  try {
    for await (const event of job.endedAt ? [] : client.jobEvents(job.id, { signal })) {
      await refresh();
      display.takeEvent(event);
    }
    const ended = await client.waitForJob(job.id, { signal });
    display.takeJob(ended);
    return ended;
  } finally {
    isFollowing = false;
    clearInterval(timer);
    display.clear();
  }
}

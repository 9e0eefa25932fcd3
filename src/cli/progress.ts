// Follows a job on stderr: one line that is redrawn on a terminal, and plain lines anywhere else.
import type { Client, Job, JobEvent } from "../client/index.js";
import { duration, figure, note, printable } from "./terminal.js";

const BAR_CELLS = 20;
const REDRAW_MS = 100;
const PLAIN_LINE_MS = 5000;
/** Events carry no fraction, so the job is read again this often. */
const REFRESH_MS = 500;

export interface ProgressState {
  fraction: number;
  epoch?: number;
  /** The latest of each. */
  metrics: Record<string, number | null>;
  /** The validation score to show. */
  metric?: string;
  /** If the job does not stop early. */
  secondsLeft?: number;
}

export function progressLine(
  { fraction, epoch, metrics, metric, secondsLeft }: ProgressState,
  withBar: boolean,
): string {
  const cells = Math.floor(Math.min(1, fraction) * BAR_CELLS);
  const scores = ["train_loss", `val_${metric}`].filter((name) => name in metrics);
  const words = [
    `${withBar ? `${"█".repeat(cells).padEnd(BAR_CELLS, "░")} ` : ""}${Math.floor(fraction * 100)}%`,
    epoch !== undefined && `epoch ${epoch}`,
    ...scores.map((name) => `${name.replace("train_", "")} ${figure(metrics[name])}`),
    secondsLeft && `up to ${duration(secondsLeft)} left`,
  ];
  return words.filter(Boolean).join("  ");
}

export const metricOf = ({ spec }: Pick<Job, "spec">): string | undefined =>
  "task" in spec ? spec.task?.metric : undefined;

class Display {
  readonly #state: ProgressState;
  readonly #warned = new Set<string>();
  #drawnAt = Number.NEGATIVE_INFINITY;
  #first?: { at: number; fraction: number };

  constructor(job: Job) {
    this.#state = { fraction: 0, metrics: {}, metric: metricOf(job) };
  }

  takeJob({ progress, warnings }: Job): void {
    for (const warning of warnings) this.#warn(warning);
    if (!progress) return;
    const { fraction } = progress;
    const at = performance.now();
    this.#first ??= { at, fraction };
    const perSecond = (1000 * (fraction - this.#first.fraction)) / (at - this.#first.at);
    Object.assign(this.#state, { fraction, secondsLeft: perSecond > 0 ? (1 - fraction) / perSecond : undefined });
  }

  takeEvent({ level, message, metrics, epoch, status }: JobEvent): void {
    if (message && level === "warning") this.#warn(message);
    else if (message && (status === "queued" || status === "running")) this.#say(message);
    if (!metrics) return;
    Object.assign(this.#state.metrics, metrics);
    this.#state.epoch = epoch;
    const { isTTY, columns } = process.stderr;
    if (performance.now() - this.#drawnAt < (isTTY ? REDRAW_MS : PLAIN_LINE_MS)) return;
    this.#drawnAt = performance.now();
    const line = printable(progressLine(this.#state, isTTY));
    // A line that wraps could not be redrawn.
    if (isTTY) process.stderr.write(`\r${line.slice(0, (columns || 80) - 1)}\x1b[K`);
    else note(line);
  }

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write("\r\x1b[K");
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
  display.takeJob(job);
  try {
    for await (const event of job.endedAt ? [] : client.jobEvents(job.id, { signal })) {
      if (performance.now() - readAt > REFRESH_MS) {
        // The stream is what notices a lost server, and outlasts it.
        await client.getJob(job.id, { signal }).then(
          (now) => display.takeJob(now),
          () => {},
        );
        readAt = performance.now();
      }
      display.takeEvent(event);
    }
    const ended = await client.waitForJob(job.id, { signal });
    display.takeJob(ended);
    return ended;
  } finally {
    display.clear();
  }
}

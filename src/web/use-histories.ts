// Jobs' events, as they arrive, gathered into one curve for each metric.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { Job, JobEvent } from "../spec/job-reply.js";
import type { Trial } from "../spec/job-result.js";
import type { Page } from "../spec/list.js";
import { openSocket, send } from "./server.js";

const REDRAW_MS = 250;
const RECONNECT_MS = 2000;
const CLOSED_AT_END = 1000;
const EVENTS_PAGE = 10_000;

export interface Curve {
  steps: number[];
  values: (number | null)[];
}

export interface History {
  /** By the type of event, then by metric. */
  step: Map<string, Curve>;
  epoch: Map<string, Curve>;
  log: JobEvent[];
  /** Of a search, by number. */
  trials: Map<number, Trial>;
  /** A job that this one took further could not be read, as when it has been deleted. */
  lacksStart?: boolean;
}

/** With `isContinued`, steps that the curves already cover are passed over. */
function record(history: History, event: JobEvent, isContinued: boolean): void {
  if (event.message) history.log.push(event);
  if (event.trial) history.trials.set(event.trial.number, event.trial);
  if (event.type !== "step" && event.type !== "epoch") return;
  for (const [metric, value] of Object.entries(event.metrics ?? {})) {
    const curve = history[event.type].get(metric) ?? { steps: [], values: [] };
    history[event.type].set(metric, curve);
    if (isContinued && (event.step ?? 0) <= (curve.steps.at(-1) ?? -1)) continue;
    curve.steps.push(event.step ?? 0);
    curve.values.push(value);
  }
}

/** Records the curves of a job that has succeeded, after those of the jobs that it took further. */
async function recordEarlier(history: History, id: string, signal: AbortSignal): Promise<void> {
  try {
    const { resumedFrom } = await send<Job>({ method: "GET", path: `/v1/jobs/${id}` });
    if (resumedFrom) await recordEarlier(history, resumedFrom, signal);
    for (let after: string | null = "0"; after && !signal.aborted; ) {
      const path = `/v1/jobs/${id}/events?limit=${EVENTS_PAGE}&after=${after}`;
      const page: Page<JobEvent> = await send({ method: "GET", path });
      for (const event of page.items) if (event.metrics) record(history, event, true);
      after = page.next;
    }
  } catch {
    history.lacksStart = true;
  }
}

/** Returns the way to stop. */
function follow(id: string, onEvent: (event: JobEvent) => void): () => void {
  let after = 0;
  let socket: WebSocket;
  let timer: number | undefined;
  function connect(): void {
    socket = openSocket(`/v1/jobs/${id}/stream?after=${after}`);
    socket.onmessage = ({ data }) => {
      const event: JobEvent = JSON.parse(data);
      after = event.seq;
      onEvent(event);
    };
    socket.onclose = ({ code }) => {
      if (code !== CLOSED_AT_END) timer = setTimeout(connect, RECONNECT_MS);
    };
  }
  connect();
  return () => {
    clearTimeout(timer);
    socket.onclose = null;
    // Browsers report a socket that is closed while it connects as an error.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  };
}

/** The histories grow in place, and the caller is drawn again a few times a second while they do. */
export function useHistories(jobs: Pick<Job, "id" | "resumedFrom">[]): History[] {
  const histories = useMemo(
    () => jobs.map((): History => ({ step: new Map(), epoch: new Map(), log: [], trials: new Map() })),
    [jobs.map(({ id }) => id).join()],
  );
  const [, setRedraws] = useState(0);
  useEffect(() => {
    let timer: number | undefined;
    const redraw = (): void => {
      timer = undefined;
      setRedraws((count) => count + 1);
    };
    const left = new AbortController();
    jobs.forEach(async ({ id, resumedFrom }, place) => {
      if (resumedFrom) await recordEarlier(histories[place], resumedFrom, left.signal);
      if (left.signal.aborted) return;
      const stop = follow(id, (event) => {
        record(histories[place], event, resumedFrom !== null);
        timer ??= setTimeout(redraw, REDRAW_MS);
      });
      left.signal.addEventListener("abort", stop);
    });
    return () => {
      clearTimeout(timer);
      left.abort();
    };
  }, [histories]);
  return histories;
}

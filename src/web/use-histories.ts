// Jobs' events, as they arrive, gathered into one curve for each metric.
import { useEffect, useMemo, useState } from "preact/hooks";
import type { JobEvent } from "../spec/job-reply.js";
import type { Trial } from "../spec/job-result.js";
import { openSocket } from "./server.js";

const REDRAW_MS = 250;
const RECONNECT_MS = 2000;
const CLOSED_AT_END = 1000;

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
}

function record(history: History, event: JobEvent): void {
  if (event.message) history.log.push(event);
  if (event.trial) history.trials.set(event.trial.number, event.trial);
  if (event.type !== "step" && event.type !== "epoch") return;
  for (const [metric, value] of Object.entries(event.metrics ?? {})) {
    const curve = history[event.type].get(metric) ?? { steps: [], values: [] };
    history[event.type].set(metric, curve);
    curve.steps.push(event.step ?? 0);
    curve.values.push(value);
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
export function useHistories(ids: string[]): History[] {
  const histories = useMemo(
    () => ids.map((): History => ({ step: new Map(), epoch: new Map(), log: [], trials: new Map() })),
    [ids.join()],
  );
  const [, setRedraws] = useState(0);
  useEffect(() => {
    let timer: number | undefined;
    const redraw = (): void => {
      timer = undefined;
      setRedraws((count) => count + 1);
    };
    const stops = ids.map((id, place) =>
      follow(id, (event) => {
        record(histories[place], event);
        timer ??= setTimeout(redraw, REDRAW_MS);
      }),
    );
    return () => {
      clearTimeout(timer);
      for (const stop of stops) stop();
    };
  }, [histories]);
  return histories;
}

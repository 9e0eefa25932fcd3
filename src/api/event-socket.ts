// A job's events over a WebSocket.
import type { Socket } from "node:net";
import type { WebSocket } from "@fastify/websocket";
import type { JobEvent } from "../spec/job-reply.js";
import type { Services } from "./services.js";

/** Keeps proxies from closing the stream of a job that is queued or quiet. */
const PING_MS = 30_000;
/** Each ping is owed a pong, which would pile up for a client that sends and never reads. */
const MOST_UNSENT_PONGS = 100;

const encoded = new WeakMap<JobEvent[], Buffer[]>();

/** Resolves when the last event has left the process, which is what holds a slow reader's backlog in the database. */
function sendAll(socket: WebSocket, connection: Socket, events: JobEvent[]): Promise<unknown> {
  const messages = encoded.get(events) ?? events.map((event) => Buffer.from(JSON.stringify(event)));
  encoded.set(events, messages);
  return new Promise((resolve) => {
    connection.cork();
    for (const message of messages)
      socket.send(message, { binary: false }, message === messages.at(-1) ? resolve : undefined);
    connection.uncork();
  });
}

/** `connection` is the one that `socket` speaks over. */
export async function sendToSocket(
  { database, closing }: Services,
  socket: WebSocket,
  connection: Socket,
  id: string,
  after: number,
): Promise<void> {
  const over = new AbortController();
  const goAway = (): void => {
    over.abort();
    socket.close(1001, "The server is shutting down. Reconnect with ?after=SEQ.");
  };
  const ping = setInterval(() => socket.bufferedAmount === 0 && socket.ping(), PING_MS);
  let unsentPongs = 0;
  socket.on("ping", () => {
    unsentPongs = socket.bufferedAmount === 0 ? 0 : unsentPongs + 1;
    if (unsentPongs > MOST_UNSENT_PONGS) socket.terminate();
  });
  socket.once("close", () => over.abort());
  closing.addEventListener("abort", goAway);
  if (closing.aborted) goAway();
  try {
    for await (const events of database.events.follow(id, after, over.signal))
      await sendAll(socket, connection, events);
    socket.close(1000);
  } finally {
    clearInterval(ping);
    closing.removeEventListener("abort", goAway);
  }
}

import type { IncomingMessage, ServerResponse } from "node:http";
import type { WebSocket } from "@fastify/websocket";
import type { App, Services } from "./services.js";

/** How soon a revocation is seen when its announcement is lost. */
const POLL_MS = 1000;

/** Streams, downloads and waits under way, each of which ends when its key is revoked, on whichever server. */
export class OpenReplies {
  readonly #secrets = new Map<ServerResponse, string>();
  readonly #sockets = new WeakMap<IncomingMessage, WebSocket>();
  #watching?: Promise<void>;

  constructor(
    private readonly app: App,
    private readonly services: Services,
  ) {
    app.websocketServer.on("connection", (socket, request) => this.#sockets.set(request, socket));
  }

  add(reply: ServerResponse, secret: string): void {
    if (reply.req.socket.destroyed) return;
    this.#secrets.set(reply, secret);
    reply.once("close", () => this.#secrets.delete(reply));
    this.#watching ??= this.#watch();
  }

  async #watch(): Promise<void> {
    const { database, closing } = this.services;
    for await (const _ of database.changes.watch("rows:keys", closing, POLL_MS)) {
      await this.#endRevoked().catch((error) => this.app.log.warn(`Open streams' keys could not be checked: ${error}`));
    }
  }

  async #endRevoked(): Promise<void> {
    for (const [reply, secret] of [...this.#secrets]) {
      if (await this.services.database.keys.find(secret)) continue;
      // It may have ended meanwhile, and its connection be serving another request.
      if (!this.#secrets.delete(reply)) continue;
      const socket = this.#sockets.get(reply.req);
      if (socket) socket.close(1008, "The key was revoked.");
      else reply.destroy();
    }
  }
}

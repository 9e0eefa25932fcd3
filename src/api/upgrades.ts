import { IncomingMessage } from "node:http";

/**
 * A request that counts as an upgrade only if it asks for a WebSocket. Node hands every upgrade to the WebSocket
 * server, and Java's HttpClient and `curl --http2` offer one to HTTP/2 on ordinary requests.
 */
export class WebSocketOnlyMessage extends IncomingMessage {
  /** Declared, not defined, since the base class's constructor already sets it. */
  declare private offersUpgrade: boolean | null;

  get upgrade(): boolean {
    return Boolean(this.offersUpgrade) && this.headers.upgrade?.toLowerCase() === "websocket";
  }

  set upgrade(offered: boolean | null) {
    this.offersUpgrade = offered;
  }
}

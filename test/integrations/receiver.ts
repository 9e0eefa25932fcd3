import { once } from "node:events";
import http from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, vi } from "vitest";
import type { Delivery, IntegrationName } from "../../src/spec/delivery.js";
import type { Page } from "../../src/spec/list.js";
import type { Client } from "../api/client.js";

export interface Received {
  url: string;
  headers: Record<string, string>;
  body: string;
}

/** A server on loopback that notes each request, and answers as `answer` does. */
export class Receiver {
  readonly received: Received[] = [];
  readonly #server = http.createServer(async (request, reply) => {
    const seen = { url: request.url, headers: request.headers, body: await text(request).catch(() => "") } as Received;
    this.received.push(seen);
    this.answer(seen, reply);
  });
  /** Where it was asked, as a proxy, to open a tunnel. It refuses each. */
  readonly tunnels: string[] = [];
  connections = 0;
  host = "";

  constructor(public answer: (request: Received, reply: http.ServerResponse) => void = (_, reply) => reply.end()) {}

  async start(): Promise<this> {
    this.#server.on("connection", () => this.connections++);
    this.#server.on("connect", ({ url = "" }, socket) => {
      this.tunnels.push(url);
      socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    });
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.host = `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    return this;
  }

  close(): void {
    this.#server.close().closeAllConnections();
  }
}

export const eventually = <T>(check: () => T | Promise<T>): Promise<T> =>
  vi.waitFor(check, { timeout: 100_000, interval: 40 });

/** A job's newest delivery to an outlet, once it has these fields. */
export function deliveryOf(
  client: Client,
  job: string,
  outlet: IntegrationName,
  wanted: Partial<Delivery> = { status: "delivered" },
): Promise<Delivery> {
  return eventually(async () => {
    const { items } = await client.ok<Page<Delivery>>("GET", `/v1/jobs/${job}/deliveries`);
    const found = items.filter((each) => each.outlet === outlet).at(-1);
    expect(found).toMatchObject(wanted);
    return found as Delivery;
  });
}

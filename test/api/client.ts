import { once } from "node:events";
import { expect } from "vitest";
import { WebSocket } from "ws";
import type { Job, JobEvent } from "../../src/spec/job-reply.js";
import type { ProblemBody } from "../../src/spec/problem.js";
import { checkContract } from "./contract.js";

export interface Reply<Body = Record<string, unknown>> {
  status: number;
  headers: Headers;
  bytes: Buffer;
  text: string;
  body: Body;
}

export interface RequestOptions {
  json?: unknown;
  body?: string | FormData | Buffer;
  headers?: Record<string, string>;
}

/** Parts in the order given. A list of lines becomes a CSV file, and any other object JSON. */
export function form(parts: Record<string, string | string[] | object>): FormData {
  const body = new FormData();
  for (const [key, part] of Object.entries(parts)) {
    if (Array.isArray(part)) body.append(key, new Blob([`${part.join("\n")}\n`]), `${key}.csv`);
    else body.append(key, typeof part === "string" ? part : JSON.stringify(part));
  }
  return body;
}

/** Three communities whose features hint at the label, and whose edges stay within them. */
export function communities(size: number): { nodes: string[]; edges: string[] } {
  const ids = Array.from({ length: size }, (_, v) => v);
  const features = (v: number): number[] => [0, 1, 2].map((f) => (v % 3 === f ? 0.5 : 0) + Math.sin(v * 7 + f) / 2);
  const split = (v: number): string => ["train", "train", "train", "val", "test"][v % 5];
  return {
    nodes: ["id,label,split,a,b,c", ...ids.map((v) => `n${v},${"xyz"[v % 3]},${split(v)},${features(v)}`)],
    edges: ["src,dst", ...ids.flatMap((v) => [3, 12, 33].map((hop) => `n${(v + hop) % size},n${v}`))],
  };
}

export function expectProblem(reply: Reply, status: number, code: string, ...mentions: string[]): ProblemBody {
  expect(reply.body).toMatchObject({ status, code });
  expect(reply.status).toBe(status);
  const type = "error" in reply.body ? /^application\/json$/ : /^application\/problem\+json/;
  expect(reply.headers.get("content-type")).toMatch(type);
  for (const words of mentions) expect(reply.body.detail).toContain(words);
  return reply.body as ProblemBody;
}

/** Fails on any reply or event that openapi.yaml does not describe. */
export class Client {
  constructor(
    readonly url: string,
    private readonly headers: Record<string, string> = {},
  ) {}

  async request<Body = Record<string, unknown>>(
    method: string,
    route: string,
    { json, body, headers }: RequestOptions = {},
  ): Promise<Reply<Body>> {
    const reply = await fetch(this.url + route, {
      method,
      headers: { ...(json !== undefined && { "content-type": "application/json" }), ...this.headers, ...headers },
      body: json === undefined ? body : JSON.stringify(json),
    });
    const bytes = Buffer.from(await reply.arrayBuffer());
    const text = bytes.toString();
    const type = reply.headers.get("content-type") ?? "";
    const parsed = method !== "HEAD" && /^application\/(problem\+)?json/.test(type) ? JSON.parse(text) : undefined;
    checkContract({ method, route, status: reply.status, type, body: parsed });
    return { status: reply.status, headers: reply.headers, bytes, text, body: parsed };
  }

  async ok<Body = Record<string, unknown>>(method: string, route: string, options?: RequestOptions): Promise<Body> {
    const reply = await this.request<Body>(method, route, options);
    expect(reply.status, reply.text).toBeLessThan(300);
    return reply.body;
  }

  run(json: object): Promise<Job> {
    return this.ok("POST", "/v1/jobs?wait=100", { json });
  }

  /** A job's events over the WebSocket, and the code with which the server closed it. */
  async stream(id: string, after = 0, onEvent?: (e: JobEvent) => void): Promise<{ events: JobEvent[]; code: number }> {
    const route = `/v1/jobs/${id}/stream?after=${after}`;
    const socket = new WebSocket(this.url.replace("http", "ws") + route, { headers: this.headers });
    const events: JobEvent[] = [];
    socket.on("message", (message) => {
      events.push(JSON.parse(message.toString()));
      onEvent?.(events[events.length - 1]);
    });
    const [code] = await once(socket, "close");
    for (const body of events) checkContract({ method: "GET", route, status: 101, type: "application/json", body });
    return { events, code };
  }

  /** Resolves at the first event, stored or live, that meets `wanted`. */
  until(id: string, wanted: (event: JobEvent) => boolean): Promise<JobEvent> {
    return new Promise((resolve, reject) => {
      this.stream(id, 0, (event) => wanted(event) && resolve(event)).then(() => reject(new Error("It ended.")), reject);
    });
  }
}

// A client that does what the docs ask of one: it repeats a request, under its key, until the server can answer.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import http from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 120_000;
const BOUNDARY = "nodewise-faults";

/** Buffers become files. */
export function multipart(parts) {
  const pieces = Object.entries(parts).flatMap(([name, value]) => {
    const file = Buffer.isBuffer(value) ? `; filename="${name}"` : "";
    return [`--${BOUNDARY}\r\nContent-Disposition: form-data; name="${name}"${file}\r\n\r\n`, value, "\r\n"];
  });
  const body = Buffer.concat([...pieces, `--${BOUNDARY}--\r\n`].map((piece) => Buffer.from(piece)));
  return { body, type: `multipart/form-data; boundary=${BOUNDARY}`, key: randomUUID() };
}

export const json = (value) => ({
  body: Buffer.from(JSON.stringify(value)),
  type: "application/json",
  key: randomUUID(),
});

export class Client {
  url = "";
  /** The codes of the refusals and failures that it has met. */
  met = [];
  /** Replies that no fault excuses. */
  wrong = [];

  /** One try. `reply` gives undefined if the connection is lost. The body's second half waits for `pause`. */
  send(method, route, { body, type, key, accept } = {}, pause = undefined) {
    const sent = { "content-type": type, "content-length": body?.length, "idempotency-key": key, accept };
    const headers = Object.fromEntries(Object.entries(sent).filter(([, value]) => value));
    const request = http.request(this.url + route, { method, headers, agent: false, timeout: PATIENCE_MS });
    const reply = new Promise((resolve) => {
      request.on("timeout", () => request.destroy()).on("error", () => resolve());
      request.on("response", async (response) => {
        const chunks = await response.toArray().catch(() => undefined);
        resolve(chunks && this.#read(`${method} ${route}`, response, Buffer.concat(chunks)));
      });
    });
    if (pause) {
      request.write(body.subarray(0, body.length >> 1));
      void pause.then(() => request.end(body.subarray(body.length >> 1)));
    } else request.end(body);
    return { reply, drop: () => request.destroy() };
  }

  #read(asked, { statusCode: status, headers }, bytes) {
    let value = bytes;
    try {
      if (/json/.test(headers["content-type"])) value = JSON.parse(bytes);
    } catch {
      this.wrong.push(`${asked}: ${status}, with a whole reply that is not JSON`);
    }
    const excused = (status === 503 && headers["retry-after"]) || (status === 507 && value.code === "disk-full");
    if (status >= 400 && !excused) this.wrong.push(`${asked}: ${status} ${bytes}`);
    const code = status >= 400 ? value.code : value.error?.code;
    if (code) this.met.push(code);
    return { status, value };
  }

  /** `first` is a try that is already under way. */
  async ask(method, route, content, first = this.send(method, route, content)) {
    const deadline = Date.now() + PATIENCE_MS;
    for (let reply = await first.reply; ; reply = await this.send(method, route, content).reply) {
      assert.deepEqual(this.wrong, [], `The server answered ${this.wrong[0]}`);
      if (reply?.status < 400) return reply.value;
      assert(Date.now() < deadline, `${method} ${route} was never answered: ${JSON.stringify(reply)}`);
      await sleep(300);
    }
  }

  get(route) {
    return this.ask("GET", route);
  }

  async list(route) {
    const items = [];
    for (let next = ""; next !== null; ) {
      const page = await this.get(`${route}?limit=200${next && `&cursor=${next}`}`);
      items.push(...page.items);
      next = page.next;
    }
    return items;
  }

  /** A dataset or job, once it has ended. */
  async ended(route) {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      const found = await this.get(`${route}?wait=1`);
      if (!["importing", "queued", "running"].includes(found.status)) return found;
      assert(Date.now() < deadline, `${route} stays ${found.status}`);
    }
  }
}

import { gzipSync } from "node:zlib";
import Fastify from "fastify";
import { expect, it } from "vitest";
import { acceptJson } from "../../src/api/json-body.js";
import { sendProblem } from "../../src/api/problems.js";

const app = Fastify().setErrorHandler(sendProblem);
acceptJson(app);
app.post("/v1/echo", async ({ body }) => body);

const TEXT = '{"id":"Zoë"}';
const post = (body: Buffer, headers = {}) =>
  app.inject({ method: "POST", url: "/v1/echo", body, headers: { "content-type": "application/json", ...headers } });

it.each(["application/json", "multipart/form-data; boundary=b"])(
  "refuses a compressed body of %s by name",
  async (type) => {
    const reply = await post(gzipSync(TEXT), { "content-type": type, "content-encoding": "gzip" });
    expect(reply.json()).toMatchObject({ status: 415, detail: expect.stringContaining('Content-Encoding "gzip"') });
    expect(reply.headers["accept-encoding"]).toBe("identity");
  },
);

it("reads UTF-8, with or without a byte order mark, and refuses other bytes without quoting them", async () => {
  expect((await post(Buffer.from(TEXT), { "content-encoding": "Identity" })).json()).toEqual({ id: "Zoë" });
  expect((await post(Buffer.from(`\uFEFF${TEXT}`))).json()).toEqual({ id: "Zoë" });
  for (const bytes of [Buffer.from(TEXT, "latin1"), gzipSync(TEXT)]) {
    const detail = expect.stringMatching(/^The body is not UTF-8[ -~]+$/);
    expect((await post(bytes)).json()).toMatchObject({ status: 400, code: "invalid-json", detail });
  }
});

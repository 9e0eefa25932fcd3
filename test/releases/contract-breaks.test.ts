import fs from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { contractBreaks, type Node } from "./contract-breaks.js";

const json = (schema: Node): Node => ({ content: { "application/json": { schema } } });

/** A small contract, after `edit`. */
function contract(edit: (parts: Node) => unknown = () => {}): Node {
  const size = { type: "number", minimum: 1, maximum: 9 };
  const kind = { anyOf: [{ type: "string", enum: ["a", "b"] }, { type: "null" }] };
  const request = { type: "object", properties: { size, kind, name: { type: "string" } } };
  const children = { type: "array", items: { $ref: "#/components/schemas/Reply" } };
  const status = { type: "string", enum: ["on", "off"] };
  const reply = { type: "object", required: ["id"], properties: { id: { type: "string" }, status, children } };
  const parameters = [{ in: "query", name: "wait", schema: { type: "integer" } }];
  const post = { parameters, requestBody: json(request), responses: { 200: json(children.items), 404: {} } };
  const paths = { "/things": { post } };
  edit({ paths, post, request, reply, size, kind, status });
  return { paths, components: { schemas: { Reply: reply } } };
}
const set = Object.assign;

it.each<[string, (parts: Node) => unknown]>([
  ["POST /things is gone", ({ paths }) => delete paths["/things"]],
  ["query wait is gone", ({ post }) => post.parameters.pop()],
  ["query wait is now required", ({ post }) => set(post.parameters[0], { required: true })],
  ["body is now required", ({ post }) => set(post.requestBody, { required: true })],
  ["404 is gone", ({ post }) => delete post.responses[404]],
  [".size is gone", ({ request }) => delete request.properties.size],
  [".size is now required", ({ request }) => set(request, { required: ["size"] })],
  [".size has a narrower maximum", ({ size }) => size.maximum--],
  [".size has a narrower minimum", ({ size }) => size.minimum++],
  [".size has lost the type number", ({ size }) => set(size, { type: "integer" })],
  ['.kind has lost the value "b"', ({ kind }) => kind.anyOf[0].enum.pop()],
  [".kind has lost the type null", ({ kind }) => kind.anyOf.pop()],
  [".name has a narrower pattern", ({ request }) => set(request.properties.name, { pattern: "^a" })],
  [".name has a narrower enum", ({ request }) => set(request.properties.name, { enum: ["a"] })],
  [".status is gone", ({ reply }) => delete reply.properties.status],
  ['.status has lost the value "off"', ({ status }) => status.enum.pop()],
  [".id may now be absent", ({ reply }) => reply.required.pop()],
  [".id may now be null", ({ reply }) => set(reply.properties.id, { type: ["string", "null"] })],
])("finds that %s", (words, edit) => {
  expect(contractBreaks(contract(), contract(edit))).toEqual([expect.stringContaining(words)]);
});

it("allows additions and wider requests", () => {
  const grown = contract(({ paths, post, request, reply, size, kind, status }) => {
    paths["/others"] = { get: {} };
    post.parameters.push({ in: "query", name: "limit" });
    request.properties.colour = reply.properties.colour = { type: "string" };
    size.maximum++;
    kind.anyOf[0].enum.push("c");
    status.enum.push("idle");
  });
  expect(contractBreaks(contract(), grown)).toEqual([]);
});

it("finds nothing between openapi.yaml and itself, and finds a field that it loses", () => {
  const current = parse(fs.readFileSync(new URL("../../openapi.yaml", import.meta.url), "utf8"));
  const poorer = structuredClone(current);
  expect(contractBreaks(current, poorer)).toEqual([]);
  delete poorer.components.schemas.Job.properties.status;
  expect(contractBreaks(current, poorer)).toContain("GET /v1/jobs/{id} 200 application/json.status is gone");
});

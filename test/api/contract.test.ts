import { expect, it } from "vitest";
import { checkContract, OPERATIONS, schemaCheck } from "./contract.js";

const health = { method: "GET", route: "/healthz?x=1", status: 200, type: "application/json", body: { status: "ok" } };
const refusal = { title: "Not Found", status: 404, code: "job-not-found", detail: "No such job." };
const problem = { ...health, route: "/v1/jobs/job_1", status: 404, type: "application/problem+json", body: refusal };

it("passes replies that are as described", () => {
  for (const exchange of [
    health,
    problem,
    { ...problem, status: 401 },
    { ...problem, method: "DELETE", status: 409 },
    { ...problem, route: "/nowhere" },
  ])
    expect(() => checkContract(exchange)).not.toThrow();
});

it.each([
  [{ ...health, route: "/v1/nowhere" }, "no such route"],
  [{ ...health, status: 201 }, "no such status"],
  [{ ...problem, status: 409 }, "no such status"],
  [{ ...problem, route: "/readyz", status: 401 }, "no such status"],
  [{ ...health, type: "text/html" }, "text/html"],
  [{ ...health, body: {} }, "required property 'status'"],
  [{ ...health, body: { status: "ok", extra: 1 } }, "extra"],
  [{ ...problem, body: { ...refusal, status: "404" } }, "/status must be integer"],
  [{ ...problem, body: { ...refusal, errors: [{ detail: "", extra: 1 }] } }, "/errors/0"],
  [{ ...health, route: "/v1/jobs/job_1/stream", status: 101, body: { seq: 1 } }, "required property"],
])("fails a reply that departs from the contract: %#", (exchange, words) => {
  expect(() => checkContract(exchange)).toThrow(words);
});

it("names its examples of requests, and each meets its route's schema", () => {
  const examples = OPERATIONS.flatMap(({ requestBody }) => {
    const { schema, examples = {} } = requestBody?.content["application/json"] ?? {};
    return Object.entries(examples).map(([name, example]) => ({ name, schema, ...example }));
  });
  expect(examples.map(({ name }) => name)).toEqual(expect.arrayContaining(["catalog", "forecast", "newNode"]));
  for (const { name, summary, schema, value } of examples) {
    expect([name, typeof summary, schemaCheck(schema)(value)]).toEqual([name, "string", true]);
  }
});

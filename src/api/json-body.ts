import { Problem } from "../spec/problem.js";
import { checkJsonSize } from "./json-size.js";
import type { App } from "./services.js";

/** `what` names the text in the refusal. */
export function parseJson(text: string, what: string): unknown {
  checkJsonSize(text, what);
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw new Problem(400, "invalid-json", `${what} is not valid JSON: ${(error as Error).message}.`);
  }
}

/** Takes JSON only. Unlike Fastify's parser, it says where the syntax is wrong, and lets a POST have no body. */
export function acceptJson(app: App): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", { parseAs: "string" }, async (_request: unknown, text: string) =>
    text === "" ? undefined : parseJson(text, "The body"),
  );
}

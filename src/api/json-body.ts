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

const utf8 = new TextDecoder("utf-8", { fatal: true });

function parseBody(bytes: Buffer): unknown {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    throw new Problem(400, "invalid-json", "The body is not UTF-8 text. Send JSON in UTF-8, uncompressed.");
  }
  return text === "" ? undefined : parseJson(text, "The body");
}

/** Only the inference protocol inflates a body. Elsewhere its packed bytes would be taken for JSON, a form or a model. */
function refuseCompressedBodies(app: App): void {
  app.addHook("preParsing", async ({ headers, routeOptions }, reply) => {
    const encoding = headers["content-encoding"]?.toLowerCase() || "identity";
    if (encoding === "identity" || !routeOptions.url?.startsWith("/v1/")) return;
    reply.header("accept-encoding", "identity");
    const wayOut = "Send the body uncompressed; a file within an upload may be gzipped.";
    throw new Problem(415, "unsupported-media-type", `The Content-Encoding "${encoding}" is not supported. ${wayOut}`);
  });
}

/** Takes JSON only. Unlike Fastify's parser, it says where the syntax is wrong, and lets a POST have no body. */
export function acceptJson(app: App): void {
  refuseCompressedBodies(app);
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("application/json", { parseAs: "buffer" }, async (_request: unknown, bytes: Buffer) =>
    parseBody(bytes),
  );
}

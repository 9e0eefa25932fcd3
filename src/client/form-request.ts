import type { PredictRequest } from "../spec/prediction.js";
import { type FormParts, StreamedForm } from "./streamed-form.js";

const isNode = Boolean((globalThis as { process?: { versions?: { node?: string } } }).process?.versions?.node);

export function formOf(parts: FormParts): FormData | StreamedForm {
  const form = new FormData();
  for (const [name, content] of parts) {
    if (typeof content === "string") form.set(name, content);
    else if (content instanceof Blob) form.append(name, content, (content as File).name || name);
    else return new StreamedForm(parts);
  }
  return form;
}

/** The body of a request that sends `form`. It adds to `headers` what that body needs. */
export function formRequest(form: FormData | StreamedForm, headers: Headers): RequestInit {
  // To be able to follow a redirect, Node would keep a copy of a whole upload in memory.
  const redirects = { redirect: "error", window: null } as const;
  if (form instanceof StreamedForm) {
    headers.set("content-type", form.type);
    // Node's fetch takes an iterable, which a browser's types do not know.
    return { ...redirects, body: form.bytes(), duplex: "half" } as unknown as RequestInit;
  }
  // A browser streams a body only over HTTP/2, and it knows its files' sizes.
  if (!isNode) return { ...redirects, body: form };
  // The size of a Blob from Node's openAsBlob is the file's modulo 4 GiB, but its stream is whole. So no length is sent.
  const encoded = new Response(form);
  headers.set("content-type", `${encoded.headers.get("content-type")}`);
  // At least this much will come, so the server can still refuse it unread.
  const bytes = [...form.values()].reduce((sum, part) => sum + (typeof part === "string" ? 0 : part.size), 0);
  headers.set("x-expected-entity-length", `${bytes}`);
  const stream = { body: encoded.body, duplex: "half" } as const;
  return { ...redirects, ...stream };
}

/** What may go with a file of molecules. */
export type FileOptions = Pick<PredictRequest, "embeddings" | "coverage" | "threshold">;

export function moleculesForm(file: Blob, options: FileOptions): FormData {
  const form = new FormData();
  for (const [name, value] of Object.entries(options))
    if (value !== undefined) form.set(name, typeof value === "object" ? JSON.stringify(value) : String(value));
  form.set("molecules", file, (file as File).name || "molecules");
  return form;
}

// The server that this page came from, and the key for it, which lasts as long as the tab.
import { ApiError, Client } from "../client/index.js";
import { assertUnchanged } from "./changed-files.js";
import type { Call } from "./curl.js";
import type { Failure } from "./problem-wording.js";

export const SERVER = new URL(".", location.href).href.replace(/\/$/, "");
const KEY_ITEM = "nodewise.key";
/** Fired on the window. */
export const KEY_NEEDED = "keyneeded";

export const storedKey = (): string | undefined => sessionStorage.getItem(KEY_ITEM) ?? undefined;
export const storeKey = (key: string): void => sessionStorage.setItem(KEY_ITEM, key);

export function forgetKey(): void {
  sessionStorage.removeItem(KEY_ITEM);
  dispatchEvent(new Event(KEY_NEEDED));
}

export const failureOf = (error: unknown): Failure =>
  error instanceof ApiError ? error.problem : { detail: error instanceof Error ? error.message : String(error) };

export async function send<Reply>(
  { method, path, json, parts }: Call,
  { key = storedKey(), signal }: { key?: string; signal?: AbortSignal } = {},
): Promise<Reply> {
  const form = parts && new FormData();
  for (const [name, value] of parts ?? []) form?.append(name, value);
  await assertUnchanged(parts);
  try {
    return await new Client({ url: SERVER, key }).request<Reply>(method, path, { json, form, signal });
  } catch (error) {
    if (error instanceof ApiError && error.problem.status === 401) forgetKey();
    throw error;
  }
}

export function openSocket(path: string): WebSocket {
  // A subprotocol holds few kinds of character.
  const escaped = storedKey()?.replace(/[^\w.-]/g, (character) => `%${character.charCodeAt(0).toString(16)}`);
  return new WebSocket(SERVER.replace(/^http/, "ws") + path, escaped ? ["nodewise", `nodewise.key.${escaped}`] : []);
}

/** The first whole lines of a file that may be far too large to fetch. */
export async function firstLines(path: string): Promise<string[]> {
  const { body } = await new Client({ url: SERVER, key: storedKey() }).send("GET", path);
  if (!body) return [];
  const reader = body.getReader();
  const { value } = await reader.read();
  await reader.cancel();
  return new TextDecoder().decode(value).split(/\r?\n/).slice(0, -1);
}

/** A plain link cannot carry the key, so with one the file passes through the page's memory. */
export async function download(path: string, fileName: string): Promise<void> {
  const reply = await new Client({ url: SERVER, key: storedKey() }).send("GET", path);
  const link = document.createElement("a");
  link.download = fileName;
  if (storedKey()) {
    link.href = URL.createObjectURL(await reply.blob());
    setTimeout(URL.revokeObjectURL, 60_000, link.href);
  } else {
    await reply.body?.cancel();
    link.href = SERVER + path;
  }
  link.click();
}

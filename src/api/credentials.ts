// Where a request carries its key, and how to keep keys out of what is written down.
import type { FastifyRequest } from "fastify";
import { SECRET_PREFIX } from "../db/key-store.js";

/** A browser cannot set a WebSocket's headers, but it can offer subprotocols: this one, and one that holds its key. */
const PROTOCOL = "nodewise";
const KEY_PROTOCOL = "nodewise.key.";

export const HOW_TO_SEND = `Send "Authorization: Bearer KEY". A WebSocket may instead offer the two subprotocols "${PROTOCOL}" and "${KEY_PROTOCOL}KEY".`;

/** Never the one that holds the key, since the choice is sent back. */
export const chooseProtocol = (offered: Set<string>): string | false => offered.has(PROTOCOL) && PROTOCOL;

function keyInProtocols(header: string): string | undefined {
  const offered = header.split(",").map((protocol) => protocol.trim());
  const encoded = offered.find((protocol) => protocol.startsWith(KEY_PROTOCOL))?.slice(KEY_PROTOCOL.length);
  // The operator's key may hold characters that a subprotocol cannot, such as "/" and "=".
  const decode = (_: string, hex: string): string => String.fromCharCode(Number.parseInt(hex, 16));
  return offered.includes(PROTOCOL) ? encoded?.replace(/%([0-9a-f]{2})/gi, decode) : undefined;
}

export function keySentWith({ headers, ws }: FastifyRequest): string | undefined {
  const bearer = /^Bearer +(\S+)$/i.exec(headers.authorization ?? "")?.[1];
  return bearer ?? (ws ? keyInProtocols(headers["sec-websocket-protocol"] ?? "") : undefined);
}

export type Redact = (text: string) => string;

const ISSUED = `${SECRET_PREFIX}[0-9a-f]{16,}`;

/** Blanks issued keys, and the operator's however much of it is percent-encoded. */
export function redactor(adminKey: string | undefined): Redact {
  const spellings = [...(adminKey ?? "")].map((character) => {
    const hex = character.charCodeAt(0).toString(16);
    return `(?:\\x${hex}|%${hex})`;
  });
  const keys = new RegExp([ISSUED, ...(adminKey ? [spellings.join("")] : [])].join("|"), "gi");
  return (text) => text.replace(keys, "[key]");
}

// Bytes followed by their SHA-256, so that a cache's file shows when it is damaged or cut short.
import { createHash } from "node:crypto";

const DIGEST_BYTES = 32;

const digestOf = (bytes: Uint8Array): Buffer => createHash("sha256").update(bytes).digest();

export const seal = (body: Uint8Array): Buffer => Buffer.concat([body, digestOf(body)]);

/** Nothing if the digest does not match. */
export function unseal(bytes: Buffer): Buffer | undefined {
  const body = bytes.subarray(0, -DIGEST_BYTES);
  return digestOf(body).equals(bytes.subarray(-DIGEST_BYTES)) ? body : undefined;
}

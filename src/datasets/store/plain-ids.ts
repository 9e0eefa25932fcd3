// Tells from its bytes that an id has no plainer spelling, as " a", "007", "1,000" or a UUID in capitals has.
const [SPACE, PLUS, COMMA, ZERO, CAPITAL_A, CAPITAL_F, BRACE, BAR] = Buffer.from(" +,0AF{|");
const LAST_ASCII = 0x7f;
const UUID_LENGTH = 36;

/** It errs towards false. A bar divides the cells of a key of several columns. */
export function isPlainId(bytes: Uint8Array, start: number, end: number): boolean {
  const mayBeUuid = end - start >= UUID_LENGTH;
  for (let at = start, isFirst = true; at < end; isFirst = bytes[at++] === BAR) {
    const byte = bytes[at];
    if (byte <= SPACE || byte > LAST_ASCII || byte === COMMA) return false;
    if (isFirst && (byte === PLUS || byte === BRACE || (byte === ZERO && at + 1 < end))) return false;
    if (mayBeUuid && byte >= CAPITAL_A && byte <= CAPITAL_F) return false;
  }
  return true;
}

export function arePlainIds(bytes: Uint8Array, offsets: Float64Array): boolean {
  for (let i = 0; i + 1 < offsets.length; i++) if (!isPlainId(bytes, offsets[i], offsets[i + 1])) return false;
  return true;
}

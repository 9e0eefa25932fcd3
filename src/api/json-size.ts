// JSON.parse blocks the server for as long as it builds values, so they are counted first.
import { LIMITS } from "../spec/limits.js";
import { Problem } from "../spec/problem.js";

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,:[]{}');

export function tooDeep(what: string): Problem {
  return new Problem(413, "json-too-deep", `${what} may nest objects and lists ${LIMITS.jsonDepth} deep. Flatten it.`);
}

const tooMany = (what: string, most: number, things: string): Problem =>
  new Problem(413, "body-too-large", `${what} may hold ${most} ${things}. Send less at once.`);

/** Refuses JSON that is past a limit, without building it. Its syntax is the parser's to judge. */
export function checkJsonSize(text: string, what: string): void {
  /** Of each open object, by depth. */
  const keys = [0];
  let depth = 0;
  let containers = 0;
  let values = 1;
  for (let at = 0; at < text.length && depth >= 0; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      for (at++; at < text.length && text.charCodeAt(at) !== QUOTE; at++) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === COMMA) {
      if (++values > LIMITS.jsonValues) throw tooMany(what, LIMITS.jsonValues, "values");
    } else if (code === COLON) {
      if (++keys[depth] > LIMITS.columns) throw tooMany(what, LIMITS.columns, "keys in one object");
    } else if (code === OPEN_LIST || code === OPEN_OBJECT) {
      if (++depth > LIMITS.jsonDepth) throw tooDeep(what);
      if (++containers > LIMITS.jsonContainers) throw tooMany(what, LIMITS.jsonContainers, "objects and lists");
      keys[depth] = 0;
    } else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
  }
}

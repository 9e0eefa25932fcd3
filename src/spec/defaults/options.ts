// Options that only some kinds of sampler read.
import { unworkable } from "../problem.js";

/** Each such option, with the kinds that read it. */
export type Readers<Request, Kind> = [keyof Request & string, Kind[]][];

export const quoted = (names: string[], joint: string): string => names.map((name) => `"${name}"`).join(joint);

export function refuseUnread<Request, Kind extends string>(
  section: "model" | "sampler",
  readers: Readers<Request, Kind>,
  request: Request,
  kind: Kind,
): void {
  for (const [option, kinds] of readers) {
    if (request[option] === undefined || kinds.includes(kind)) continue;
    const detail = `${section}.${option} does not apply to the "${kind}" ${section}. Remove it, or set ${section}.kind to ${quoted(kinds, " or ")}.`;
    throw unworkable("inapplicable-option", `/${section}/${option}`, detail);
  }
}

export function withoutUnread<Request, Kind>(readers: Readers<Request, Kind>, request: Request, kind: Kind): Request {
  const kept = { ...request };
  for (const [option, kinds] of readers) if (!kinds.includes(kind)) delete kept[option];
  return kept;
}

// Joins a form's fields and its "More options", so that neither silently overrules the other.

/** By the JSON pointer of what each field sets. */
type Labels = Record<string, string>;

const isObject = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Throws where the two give one field different values. */
function merged(fields: unknown, more: unknown, path: string[], labels: Labels): unknown {
  if (isObject(fields) && isObject(more)) {
    const entries = new Map<string, unknown>(Object.entries(fields));
    for (const [key, value] of Object.entries(more))
      entries.set(key, merged(entries.get(key), value, [...path, key], labels));
    return Object.fromEntries(entries);
  }
  if (fields === undefined || JSON.stringify(fields) === JSON.stringify(more)) return more;
  const label = Object.entries(labels).find(([pointer]) => `/${path.join("/")}/`.startsWith(`${pointer}/`))?.[1];
  const first = `${label ? `"${label}"` : `This page's ${path.join(".")}`} is ${JSON.stringify(fields)}`;
  throw new Error(`${first}, but More options sets it to ${JSON.stringify(more)}. Keep only one of the two.`);
}

export function withMoreOptions(fields: object, more: object, labels: Labels): object | Error {
  try {
    return merged(fields, more, [], labels) as object;
  } catch (conflict) {
    return conflict as Error;
  }
}

// What a client written against one openapi.yaml would find broken in another.
// biome-ignore lint/suspicious/noExplicitAny: a parsed OpenAPI document
export type Node = Record<string, any>;
type Side = "request" | "reply";

const METHODS = ["get", "put", "post", "delete", "patch", "head", "options"];
const FLOORS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const CEILINGS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
/** Whether a new one of these accepts all that the old one did cannot be told, so any new one counts. */
const RULES = ["pattern", "format", "uniqueItems", "multipleOf", "allOf", "not", "propertyNames"];

const entries = (node?: Node): [string, Node][] => Object.entries(node ?? {});
const same = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
const valuesOf = (schema: Node): unknown[] | undefined =>
  schema.enum ?? ("const" in schema ? [schema.const] : undefined);
const covers = (wide?: string, narrow?: string): boolean =>
  !wide || wide === narrow || (wide === "number" && narrow === "integer");

function resolve(document: Node, node: Node): Node {
  if (!node.$ref) return node;
  return resolve(
    document,
    node.$ref
      .split("/")
      .slice(1)
      .reduce((at: Node, key: string) => at[key], document),
  );
}

/** A schema's alternatives, each of one type and with at most one listed value. */
function choicesOf(document: Node, node: Node): Node[] {
  const { anyOf, oneOf, ...schema } = resolve(document, node);
  if (anyOf ?? oneOf) return (anyOf ?? oneOf).flatMap((choice: Node) => choicesOf(document, { ...schema, ...choice }));
  const typed = [schema.type].flat().map((type) => ({ ...schema, type }));
  return typed.flatMap((choice) => valuesOf(schema)?.map((value) => ({ ...choice, enum: [value] })) ?? [choice]);
}

function narrowings(old: Node, now: Node): string[] {
  return [
    ...FLOORS.filter((key) => now[key] > (old[key] ?? -Infinity)),
    ...CEILINGS.filter((key) => now[key] < (old[key] ?? Infinity)),
    ...RULES.filter((key) => now[key] && !same(now[key], old[key])),
    ...(now.enum && !old.enum ? ["enum"] : []),
    ...(now.additionalProperties === false && old.additionalProperties !== false ? ["additionalProperties"] : []),
  ];
}

export function contractBreaks(before: Node, after: Node): string[] {
  /** The references being compared, since a schema may contain itself. */
  const open = new Set<string>();

  function compareChoice(at: string, side: Side, old: Node, now: Node): string[] {
    const [needed, given] = (side === "request" ? [now, old] : [old, now]).map(
      (schema): string[] => schema.required ?? [],
    );
    const change = side === "request" ? "is now required" : "may now be absent";
    const inner = (key: string): string[] =>
      typeof now[key] === "object" && old[key] !== false
        ? compareSchema(`${at}[]`, side, typeof old[key] === "object" ? old[key] : {}, now[key])
        : [];
    return [
      ...(side === "request" ? narrowings(old, now).map((key) => `${at} has a narrower ${key}`) : []),
      ...needed.filter((name) => !given.includes(name)).map((name) => `${at}.${name} ${change}`),
      ...entries(old.properties).flatMap(([name, field]) =>
        now.properties?.[name]
          ? compareSchema(`${at}.${name}`, side, field, now.properties[name])
          : `${at}.${name} is gone`,
      ),
      ...["items", "additionalProperties"].flatMap(inner),
    ];
  }

  function compareSchema(at: string, side: Side, old: Node = {}, now: Node = {}): string[] {
    const pair = `${old.$ref} ${now.$ref}`;
    if (open.has(pair)) return [];
    if (old.$ref) open.add(pair);
    const [olds, nows] = [choicesOf(before, old), choicesOf(after, now)];
    const breaks = olds.flatMap((choice) => {
      // A reply may come to promise a type where it promised none.
      if (side === "reply" && !choice.type && !choice.enum && !choice.properties) return [];
      const heirs = nows.filter(
        (next) => covers(next.type, choice.type) && (!next.enum || !choice.enum || same(next.enum, choice.enum)),
      );
      if (heirs.length === 0)
        return `${at} has lost ${choice.enum ? `the value ${JSON.stringify(choice.enum[0])}` : `the type ${choice.type}`}`;
      return heirs.map((next) => compareChoice(at, side, choice, next)).sort((a, b) => a.length - b.length)[0];
    });
    const added = side === "reply" ? nows.filter((next) => !olds.some(({ type }) => covers(type, next.type))) : [];
    open.delete(pair);
    return [...breaks, ...added.map(({ type }) => `${at} may now be ${type ?? "anything"}`)];
  }

  /** Each member of `old` must still be in `now`, and pass `compare`. */
  function kept(
    at: string,
    old: Node | undefined,
    now: Node | undefined,
    compare: (at: string, old: Node, now: Node) => string[],
  ): string[] {
    return entries(old).flatMap(([key, member]) => {
      const where = `${at} ${key}`.trim();
      return now?.[key] ? compare(where, resolve(before, member), resolve(after, now[key])) : `${where} is gone`;
    });
  }

  const schemas = (side: Side) => (at: string, old: Node, now: Node) => compareSchema(at, side, old.schema, now.schema);
  const parametersOf = (document: Node, { parameters = [] }: Node): Node =>
    Object.fromEntries(parameters.map((p: Node) => resolve(document, p)).map((p: Node) => [`${p.in} ${p.name}`, p]));
  const operationsOf = ({ paths }: Node): Node =>
    Object.fromEntries(
      entries(paths).flatMap(([route, item]) =>
        METHODS.filter((m) => item[m]).map((m) => [`${m.toUpperCase()} ${route}`, item[m]]),
      ),
    );

  const breaks = kept("", operationsOf(before), operationsOf(after), (at, old, now) => {
    const [had, has] = [parametersOf(before, old), parametersOf(after, now)];
    const demanded = entries({ ...has, body: now.requestBody ?? {} }).filter(
      ([key, { required }]) => required && !{ ...had, body: old.requestBody }[key]?.required,
    );
    return [
      ...(old.operationId && old.operationId !== now.operationId
        ? [`${at} has lost the operationId ${old.operationId}`]
        : []),
      ...demanded.map(([key]) => `${at} ${key} is now required`),
      ...kept(at, had, has, schemas("request")),
      ...kept(`${at} body`, old.requestBody?.content, now.requestBody?.content, schemas("request")),
      ...kept(at, old.responses, now.responses, (at, old, now) => [
        ...kept(at, old.content, now.content, schemas("reply")),
        ...kept(`${at} header`, old.headers, now.headers, schemas("reply")),
      ]),
    ];
  });
  return [...new Set(breaks)];
}

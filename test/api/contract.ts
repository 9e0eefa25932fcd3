// Holds replies to openapi.yaml. It is stricter than the document: a field that is not described is a fault.
import fs from "node:fs";
import path from "node:path";
import { Ajv, type ValidateFunction } from "ajv";

const FILE = new URL("../../openapi.yaml", import.meta.url);
/** The routes that serve the contract and the pages, which it does not describe. */
const UNDESCRIBED = /^\/(openapi\.(json|yaml)$|docs(\/|$)|$)/;
/** "4XX" does not stand for these. */
const LISTED_ALONE = [401, 409];

/** Parsing the YAML takes long enough that a run's test files share the result. */
async function readContract() {
  const parsed = path.join(process.env.TEST_SCRATCH, `openapi-${fs.statSync(FILE).mtimeMs}.json`);
  if (!fs.existsSync(parsed)) {
    const { parse } = await import("yaml");
    fs.writeFileSync(`${parsed}.${process.pid}`, JSON.stringify(parse(fs.readFileSync(FILE, "utf8"))));
    fs.renameSync(`${parsed}.${process.pid}`, parsed);
  }
  const close = (key, value) =>
    key !== "properties" && value?.type === "object" && value.properties
      ? { additionalProperties: false, ...value }
      : value;
  return JSON.parse(fs.readFileSync(parsed, "utf8").replaceAll('"#/components/schemas/', '"'), close);
}

const contract = await readContract();
const ajv = new Ajv({
  strict: false,
  validateSchema: false,
  meta: false,
  inlineRefs: false,
  code: { optimize: false },
  schemas: contract.components.schemas,
  formats: {
    "date-time": /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/,
    binary: true,
    uri: (text) => URL.canParse(text),
  },
});
const routes = Object.entries(contract.paths).map(([template, operations]) => ({
  pattern: new RegExp(`^${template.replace(/\{\w+\}/g, "[^/]*")}$`),
  operations,
}));

export const OPERATIONS = routes.flatMap((route) => Object.values(route.operations));
export const schemaCheck = (schema): ValidateFunction =>
  schema.$ref ? ajv.getSchema(schema.$ref) : ajv.compile(schema);

export interface Exchange {
  method: string;
  route: string;
  status: number;
  type: string;
  /** Parsed, if it is JSON. */
  body?: unknown;
}

/** Throws unless the contract has the route, the status and the media type, and its schema takes the body. */
export function checkContract({ method, route, status, type, body }: Exchange): void {
  const [pathname] = route.split("?");
  const fail = (fault: string): never => {
    throw new Error(`${method} ${pathname} answered ${status}, but in openapi.yaml ${fault}. See "npm run openapi".`);
  };
  const verb = method === "HEAD" ? "get" : method.toLowerCase();
  const operation = routes.find(({ pattern, operations }) => operations[verb] && pattern.test(pathname))?.operations[
    verb
  ];
  const mediaType = type.split(";")[0];

  let schema = { $ref: pathname.startsWith("/oip/") ? "InferenceProblem" : "Problem" };
  if (operation) {
    const range = LISTED_ALONE.includes(status) ? undefined : operation.responses[`${String(status)[0]}XX`];
    const response = operation.responses[status] ?? range;
    if (!response) fail("it has no such status");
    if (!response.content && !mediaType) return;
    const content = Object.entries(response.content ?? {}).find(([own]) => own.split(";")[0] === mediaType);
    if (!content) fail(`that status has no content of type "${mediaType}"`);
    schema = content[1].schema;
  } else if (status < 400) {
    if (!UNDESCRIBED.test(pathname)) fail("there is no such route");
    return;
  }
  if (body === undefined) return;
  const validate = schemaCheck(schema);
  if (validate(body)) return;
  const faults = validate.errors.map(
    ({ instancePath, message, params }) => `${instancePath || "the body"} ${message} ${JSON.stringify(params)}`,
  );
  fail(faults.join("; "));
}

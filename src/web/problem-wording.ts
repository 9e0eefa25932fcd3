// The API's errors are written for programmers. This says them in terms of the page.
import type { ProblemBody, ProblemItem } from "../spec/problem-reply.js";

export type Failure = Pick<ProblemBody, "detail" | "errors"> & Partial<Pick<ProblemBody, "status" | "code">>;

/** What the page has for the request's fields. */
export interface FormFields {
  /** By the JSON pointer of what each field sets. */
  labels?: Record<string, string>;
  /** Whether it has a text in which the other fields are set. */
  hasMoreOptions?: boolean;
}

export interface Statement {
  /** The field, or the file's cell, that it is about. */
  place: string;
  text: string;
}

const MORE_OPTIONS = 'under "More options"';

/** In order: the last one drops any other sentence that starts with a route. */
const REWORDINGS: [RegExp, string][] = [
  [/ Send "Authorization: Bearer.*/, ""],
  [
    /^This route needs the role ("\w+"), and this key has ("\w+").*/,
    "Your key has the role $2, which may not do this. Ask your project's admin for a key with the role $1.",
  ],
  [/ and others, listed in errors/, " and others"],
  [/; see errors\./, "."],
  [/ To move it without loading, send "load": false\./, ""],
  [/set unknownNodes to "drop" or "create"/, `drop the edge or create the node ${MORE_OPTIONS}`],
  [/set invalidRows to "skip" to leave such rows out/, `skip such rows ${MORE_OPTIONS}`],
  [/send it as "archive"/, "upload it"],
  [/GET \/v1\/models\/\{ref\}\/weights/g, "a model's page"],
  [/GET \S+\?wait=\d+ waits/, "Wait"],
  [/POST \S+\/cancel first/, "Cancel it first"],
  [/POST \S+\/resume/, "resume the job"],
  [/POST \/v1\/jobs starts/, "Start"],
  [/(?<=\.) (GET|POST|PUT|PATCH|DELETE) \/v1\/.*?\.(?= |$)/g, ""],
];

const GROUPS = "task|model|sampler|split|features|stop|optimizer|runtime|search|checkpoint|options";
const EXTENSIONS = "[ct]sv|txt|jsonl?|parquet|xlsx|np[yz]|mtx|zip|tar|t?gz|sdf|xyz|smi|safetensors";
/** Quoted text, which may be the user's, or else a path such as task.forecast.window that is no file's name. */
const QUOTE_OR_PATH = new RegExp(`"[^"]*"|(?<![\\w./-])(?:${GROUPS})(?!\\.(?:${EXTENSIONS})\\b)(?:\\.\\w+)+`, "g");

const pathOf = (pointer: string): string => pointer.slice(1).replaceAll("/", ".");

/** A list's field stands for its items too. */
const labelOf = (pointer: string, { labels = {} }: FormFields): string | undefined =>
  labels[pointer] ?? labels[pointer.replace(/\/\d+(\/.*)?$/, "")];

function reword(detail: string, pointer: string | undefined, form: FormFields): string {
  let text = REWORDINGS.reduce((said, [pattern, words]) => said.replace(pattern, words), detail);
  if (pointer) {
    const label = labelOf(pointer, form);
    const quoted = `"${pathOf(pointer)}"`;
    const named = label ? `"${label}"` : form.hasMoreOptions ? `${quoted} ${MORE_OPTIONS}` : quoted;
    for (const lead of label ? ["field", "parameter", "one in"] : ["field"]) {
      text = text.replace(`${lead} ${quoted}`, () => `${lead} ${named}`);
    }
  }
  // An import's advice names its options bare, as in "set unknownNodes to".
  text = text.replace(/(?<=\b[Ss]et )\w+(?= to )/g, (option) => {
    const label = labelOf(`/options/${option}`, form);
    return label ? `"${label}"` : option;
  });
  const unlabelled = new Set<string>();
  text = text.replace(QUOTE_OR_PATH, (found) => {
    if (found.startsWith('"')) return found;
    const label = labelOf(`/${found.replaceAll(".", "/")}`, form);
    if (!label) unlabelled.add(found);
    return label ? `"${label}"` : found;
  });
  if (!form.hasMoreOptions || unlabelled.size === 0) return text;
  return `${text} You can set ${new Intl.ListFormat("en-GB").format(unlabelled)} ${MORE_OPTIONS}.`;
}

function placeOf({ pointer, file, line, column }: ProblemItem, form: FormFields): string {
  const field =
    pointer && (labelOf(pointer, form) ?? (form.hasMoreOptions ? `${pathOf(pointer)} ${MORE_OPTIONS}` : undefined));
  return [field, file, line && `line ${line}`, column].filter(Boolean).join(", ");
}

/** The error itself, and then those of its items that it does not already tell. */
export function statementsOf({ detail, errors = [] }: Failure, form: FormFields = {}): Statement[] {
  const isTold = (item: ProblemItem): boolean =>
    detail.includes(item.detail) && (!item.line || new RegExp(`line ${item.line}\\b`).test(detail));
  const pointer = errors.find(isTold)?.pointer;
  const text = reword(detail, pointer, form);
  const label = pointer && labelOf(pointer, form);
  return [
    { place: label && !text.includes(label) ? label : "", text },
    ...errors
      .filter((item) => !isTold(item))
      .map((item) => ({ place: placeOf(item, form), text: reword(item.detail, item.pointer, form) })),
  ];
}

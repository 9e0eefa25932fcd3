// A call is plain data, so the request that is sent and the command that is shown cannot differ.

export interface Call {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** With its query. */
  path: string;
  json?: unknown;
  parts?: [name: string, value: string | File][];
  accept?: string;
}

const quoted = (word: string): string => (/^[\w@=:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Within -F, curl gives `;` and `,` a meaning unless the name is in double quotes. */
const fileName = ({ name }: File): string =>
  /^\w[\w.-]*$/.test(name) ? name : `"./${name.replace(/["\\]/g, "\\$&")}"`;

export function curlCommand({ method, path, json, parts = [], accept }: Call, server: string, hasKey: boolean): string {
  const hasBody = json !== undefined || parts.length > 0;
  const isImplied = method === (hasBody ? "POST" : "GET");
  return [
    `curl ${isImplied ? "" : `-X ${method} `}${quoted(server + path)}`,
    ...(hasKey ? ['-H "Authorization: Bearer $NODEWISE_KEY"'] : []),
    ...(accept ? [`-N -H ${quoted(`Accept: ${accept}`)}`] : []),
    ...parts.map(([name, value]) =>
      typeof value === "string"
        ? `--form-string ${quoted(`${name}=${value}`)}`
        : `-F ${quoted(`${name}=@${fileName(value)}`)}`,
    ),
    ...(json === undefined ? [] : [`--json ${quoted(JSON.stringify(json))}`]),
  ].join(" \\\n  ");
}

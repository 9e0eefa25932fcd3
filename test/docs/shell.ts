// Runs a page's examples in one bash, in an empty folder, and finds the faults in their output and in curl's replies.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { BIN, CLEAN_ENV } from "../e2e/process.js";
import { missingLines } from "./output.js";
import { type Example, ROOT } from "./pages.js";

/** The real curl, which also leaves each call's arguments, status and body in $REPLIES. */
const PRELUDE = `set -euo pipefail
curl() {
  local reply; reply=$(mktemp "$REPLIES/XXXXXX")
  echo "$*" > "$reply"
  command curl --silent --write-out '%{stderr}%{http_code}' "$@" 2> "$reply.status" | tee "$reply.body"
  echo
}
`;

function parse(text: string) {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

/**
 * A body is one JSON value, or lines of JSON or of server-sent events, or something else.
 * An error is meant, and so no fault, when the page shows its code.
 */
function faultsIn(request: string, status: string, body: string, shown: string): string[] {
  const isMeant = (code?: string): boolean => code !== undefined && shown.includes(code);
  const values = body.split("\n").flatMap((line) => parse(line.replace(/^data: /, "")));
  if (!/^2\d\d$/.test(status)) {
    return isMeant(/"code":"([^"]+)"/.exec(body)?.[1]) ? [] : [`curl ${request} answered ${status}: ${body}`];
  }
  const items = values.flatMap((value) => [value, ...(value?.predictions ?? [])]);
  const isUnfinished = (item) => request.includes("wait=") && /^(queued|running|importing)$/.test(item?.status);
  return items
    .filter((item) => item?.error || /^(failed|cancelled)$/.test(item?.status) || isUnfinished(item))
    .filter((item) => !isMeant(item.error?.code ?? item.status))
    .map((item) => `curl ${request} gave ${JSON.stringify(item.error ?? item.status)}`);
}

function faultsOfReplies(replies: string, shown: string): string[] {
  const text = (name: string): string => fs.readFileSync(path.join(replies, name), "utf8").trim();
  const calls = fs.readdirSync(replies).filter((name) => !name.includes("."));
  return calls.flatMap((call) => faultsIn(text(call), text(`${call}.status`), text(`${call}.body`), shown));
}

/** Makes `nodewise` a command in `folder`/bin, and a package for the programs under `folder`. */
function install(folder: string): void {
  for (const name of ["bin", "node_modules"]) fs.mkdirSync(path.join(folder, name));
  const command = `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`;
  fs.writeFileSync(path.join(folder, "bin/nodewise"), command, { mode: 0o755 });
  fs.symlinkSync(ROOT, path.join(folder, "node_modules/nodewise"));
}

/** The lines of bash that run an example, and leave its output and replies in `folder`. */
function prepare({ language, code }: Example, port: string, folder: string): string {
  fs.mkdirSync(path.join(folder, "replies"), { recursive: true });
  fs.writeFileSync(path.join(folder, "output"), "");
  const file = path.join(folder, language === "js" ? "example.mjs" : "example.sh");
  fs.writeFileSync(file, code.replaceAll(":8080", `:${port}`));
  const runner = language === "js" ? `"${process.execPath}"` : "source";
  return `REPLIES="${folder}/replies"\n${runner} "${file}" >> "${folder}/output" 2>&1\n`;
}

/** `port` takes the place of 8080, in the text and as the default of `nodewise`. */
export async function runExamples(examples: Example[], port: string, scratch: string) {
  const page = fs.mkdtempSync(path.join(scratch, "page-"));
  const cwd = path.join(page, "work");
  fs.mkdirSync(cwd);
  install(page);
  const folders = examples.map((_, index) => path.join(page, `example-${index}`));
  const script = PRELUDE + examples.map((example, index) => prepare(example, port, folders[index])).join("");
  const env = { ...CLEAN_ENV, PATH: `${page}/bin:${process.env.PATH}`, PORT: port };
  const shell = spawn("bash", ["-c", script], { cwd, env, detached: true, stdio: "ignore" });
  const [exitCode] = await once(shell, "exit");
  try {
    process.kill(-(shell.pid as number), "SIGKILL");
  } catch {
    // It left nothing running.
  }
  const outputs = folders.map((folder) => fs.readFileSync(path.join(folder, "output"), "utf8"));
  const faults = examples.flatMap(({ shown }, index) => faultsOfReplies(path.join(folders[index], "replies"), shown));
  if (exitCode === 0) {
    const missing = examples.flatMap(({ shown }, index) => missingLines(shown, outputs[index]));
    faults.push(...missing.map((line) => `The page shows a line that was not printed: ${line}`));
  } else faults.push(`The shell exited with ${exitCode}.`);
  return {
    faults,
    output: examples.map(({ code }, index) => `$ ${code.split("\n")[0]}\n${outputs[index]}`).join("\n"),
  };
}

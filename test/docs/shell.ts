// Runs a page's commands in one bash, in an empty folder, and finds the faults in the replies that curl got.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { BIN, CLEAN_ENV } from "../e2e/process.js";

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

/** A body is one JSON value, or lines of JSON or of server-sent events, or something else. */
function faultsIn(request: string, status: string, body: string): string[] {
  const values = body.split("\n").flatMap((line) => parse(line.replace(/^data: /, "")));
  const items = values.flatMap((value) => [value, ...(value?.predictions ?? [])]);
  const isUnfinished = (item) => request.includes("wait=") && /^(queued|running|importing)$/.test(item?.status);
  const faulty = items.filter((item) => item?.error || /^(failed|cancelled)$/.test(item?.status) || isUnfinished(item));
  if (!/^2\d\d$/.test(status)) return [`curl ${request} answered ${status}: ${body}`];
  return faulty.map((item) => `curl ${request} gave ${JSON.stringify(item.error ?? item.status)}`);
}

function faultsOfReplies(replies: string): string[] {
  const text = (name: string): string => fs.readFileSync(path.join(replies, name), "utf8").trim();
  const calls = fs.readdirSync(replies).filter((name) => !name.includes("."));
  return calls.flatMap((call) => faultsIn(text(call), text(`${call}.status`), text(`${call}.body`)));
}

/** `port` takes the place of 8080, in the text and as the default of `nodewise`. */
export async function runCommands(code: string, port: string, scratch: string) {
  const folder = fs.mkdtempSync(path.join(scratch, "page-"));
  const [cwd, replies, bin, log] = ["work", "replies", "bin", "log"].map((name) => path.join(folder, name));
  for (const own of [cwd, replies, bin]) fs.mkdirSync(own);
  fs.writeFileSync(path.join(bin, "nodewise"), `#!/bin/sh\nexec "${process.execPath}" "${BIN}" "$@"\n`, {
    mode: 0o755,
  });
  const env = { ...CLEAN_ENV, PATH: `${bin}:${process.env.PATH}`, PORT: port, REPLIES: replies };
  const output = fs.openSync(log, "a");
  const script = PRELUDE + code.replaceAll(":8080", `:${port}`);
  const shell = spawn("bash", ["-c", script], { cwd, env, detached: true, stdio: ["ignore", output, output] });
  const [exitCode] = await once(shell, "exit");
  fs.closeSync(output);
  try {
    process.kill(-(shell.pid as number), "SIGKILL");
  } catch {
    // It left nothing running.
  }
  const faults = [...faultsOfReplies(replies), ...(exitCode === 0 ? [] : [`The shell exited with ${exitCode}.`])];
  return { faults, output: fs.readFileSync(log, "utf8") };
}

// The processes that the suite has started, and their descendants, by way of /proc.
import fs from "node:fs";

function readStat(pid) {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : { pid, parent: Number(fields[1]), born: fields[19] };
  } catch {
    return undefined;
  }
}

function commandOf(pid) {
  try {
    return fs.readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ");
  } catch {
    return "";
  }
}

/** Node and MPI's launchers start processes from their main threads. */
function childrenOf(pid) {
  try {
    return (fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? []).map(Number);
  } catch {
    return [];
  }
}

/** A process and all below it, parents first. */
export function familyOf(root) {
  const pids = [root];
  for (const pid of pids) pids.push(...childrenOf(pid));
  return pids.flatMap((pid) => readStat(pid) ?? []).map((member) => ({ ...member, command: commandOf(member.pid) }));
}

/** The time of birth tells it from a later process with the same id. */
export const isAlive = ({ pid, born }) => readStat(pid)?.born === born;

export function signal(members, name) {
  for (const member of members.filter(isAlive)) {
    try {
      process.kill(member.pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

/** The child that trains or imports. A rank's parent has the same path among its arguments, but not first. */
export const isWorking = ({ command }) => /^\S+ \S+\/entries\/(job|import)\.js/.test(command);
export const isTrial = ({ command }) => command.includes("entries/trial.js");
export const isEmbeddedDatabase = ({ command }) => command.includes("embedded/process.js");
export const isPredictor = ({ command }) => command.includes("entries/predictor.js");

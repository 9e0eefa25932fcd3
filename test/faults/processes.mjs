// The processes that the suite has started, and their descendants, by way of /proc.
import fs from "node:fs";

function readStat(pid) {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const ticks = Number(fields[11]) + Number(fields[12]);
    return fields[0] === "Z" ? undefined : { pid, parent: Number(fields[1]), born: fields[19], ticks };
  } catch {
    return undefined;
  }
}

/** Empty once the process has gone. */
function readProc(pid, name) {
  try {
    return fs.readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

const commandOf = (pid) => readProc(pid, "cmdline").replaceAll("\0", " ");

/** Node and MPI's launchers start processes from their main threads. */
const childrenOf = (pid) => (readProc(pid, `task/${pid}/children`).match(/\d+/g) ?? []).map(Number);

export const hasMapped = ({ pid }, folder) => readProc(pid, "maps").includes(folder);

/** A process and all below it, parents first. */
export function familyOf(root) {
  const pids = [root];
  for (const pid of pids) pids.push(...childrenOf(pid));
  return pids.flatMap((pid) => readStat(pid) ?? []).map((member) => ({ ...member, command: commandOf(member.pid) }));
}

/** The time of birth tells it from a later process with the same id. */
export const isAlive = ({ pid, born }) => readStat(pid)?.born === born;

/** Its parent has heard of its end. */
export const isReaped = ({ pid }) => !fs.existsSync(`/proc/${pid}`);

export function signal(members, name) {
  for (const member of members.filter(isAlive)) {
    try {
      process.kill(member.pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

/** The child that trains, imports or merges. A rank's parent has the same path among its arguments, but not first. */
export const isWorking = ({ command }) => /^\S+ \S+\/entries\/(job|import|merge)\.js/.test(command);
export const isTrial = ({ command }) => command.includes("entries/trial.js");
export const isEmbeddedDatabase = ({ command }) => command.includes("embedded/process.js");
export const isPredictor = ({ command }) => command.includes("entries/predictor.js");

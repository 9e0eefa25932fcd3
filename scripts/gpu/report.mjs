const table = (head, rows) => [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

/** A check in which every stage was skipped has shown nothing. */
export const hasPassed = ({ stages }) =>
  stages.some(({ outcome }) => outcome === "passed") &&
  stages.every(({ outcome }) => outcome === "passed" || outcome === "skipped");

export function markdownOf(check) {
  const { simulated, machine, missing, stages } = check;
  const unfinished = !missing && stages.some(({ outcome }) => outcome === "not run" || outcome === "cut short");
  const verdict = hasPassed(check) ? "passed" : unfinished ? "unfinished" : "failed";
  const facts = Object.entries(machine).map(([name, value]) => [name, value ?? "not found"]);
  const outcomes = stages.map(({ name, outcome, summary = "", seconds }) => [
    name,
    outcome,
    summary,
    simulated || seconds === undefined ? "-" : Math.round(seconds),
  ]);
  const parts = [
    `# GPU check${simulated ? " on the simulated GPU" : ""}: ${verdict}`,
    simulated && "The CUDA sources ran on the host. This shows nothing about a real GPU, and gives no speed.",
    missing,
    table(["Date", new Date().toISOString()], facts),
    table(["Stage", "Outcome", "Summary", "Seconds"], outcomes),
    ...stages.map(({ name, details }) => details && `## ${name}\n\n${details.trim()}`),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

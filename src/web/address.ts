export const SECTIONS = { datasets: "Datasets", jobs: "Jobs", models: "Models" };
export type Section = keyof typeof SECTIONS;

export interface Address {
  section: Section;
  /** Escaped, so that it is one segment of a path. Jobs to compare are joined by commas. */
  id?: string;
}

const isSection = (name: string): name is Section => Object.hasOwn(SECTIONS, name);

/** What a hash such as #/jobs/job_1 names, if it names a page. */
export function addressOf(hash: string): Address | undefined {
  const [section = "datasets", id, ...rest] = hash.slice(1).split("/").filter(Boolean);
  if (!isSection(section) || rest.length > 0) return undefined;
  if (!id) return { section };
  try {
    const references = id.split(",").map(decodeURIComponent);
    if (references.some((reference) => /^\.*$/.test(reference))) return undefined;
    return { section, id: references.map((text) => encodeURIComponent(text).replace("%40", "@")).join() };
  } catch {
    // A percent sign that escapes nothing.
    return undefined;
  }
}

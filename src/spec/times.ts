const ISO_DATE = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** A number as it is, or an ISO 8601 date as seconds since 1970. Without a zone it is in UTC. */
export function parseTime(text: string): number | undefined {
  const cell = text.trim();
  const date = ISO_DATE.exec(cell);
  const time = date
    ? Date.parse(cell.replace(" ", "T") + (date[1] && !date[4] ? "Z" : "")) / 1000
    : Number(cell || Number.NaN);
  return Number.isFinite(time) ? time : undefined;
}

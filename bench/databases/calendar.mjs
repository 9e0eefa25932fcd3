/** Every database covers this many days. A time is a fractional number of days. */
export const DAYS = 730;

const START = Date.UTC(2023, 0, 1);

export const timestamp = (day) => `${new Date(START + day * 86_400_000).toISOString().slice(0, 19)}Z`;

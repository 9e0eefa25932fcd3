export const quoted = (names: string[], joint: string): string => names.map((name) => `"${name}"`).join(joint);

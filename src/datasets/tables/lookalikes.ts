import { meansMissing } from "../../spec/cells.js";
import { listed, quoted } from "../refusals.js";

/** Points out a class whose name may have been meant as "no label". */
export function labelWarnings(file: string, column: string, classes: string[]): string[] {
  const words = classes.filter(meansMissing);
  if (words.length === 0) return [];
  const advice = 'If it means "no label", leave those cells blank.';
  return [`${file}: in ${quoted(column)}, ${listed(words)} counts as a class. ${advice}`];
}

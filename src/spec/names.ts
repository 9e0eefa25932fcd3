// Names that the server makes up for datasets and models.

/** Characters. With a dash and a suffix, a name stays within its limit of 128. */
const LONGEST_STEM = 87;
const LONGEST_SUFFIX = 40;

const shortened = (text: string, length: number): string => [...text].slice(0, length).join("");

/** A valid name, whatever `suffix` holds. */
export function withSuffix(stem: string, suffix: string): string {
  const plain = suffix.replace(/[.@/\s\p{Cc}]+/gu, "-");
  return `${shortened(stem, LONGEST_STEM)}-${shortened(plain, LONGEST_SUFFIX)}`;
}

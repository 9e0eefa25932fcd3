import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Failure, type FormFields, statementsOf } from "../problem-wording.js";

const FIRST_CHARACTERS = 400;
const FIRST_ITEMS = 3;

const shortened = (text: string): string =>
  text.length > FIRST_CHARACTERS ? `${text.slice(0, FIRST_CHARACTERS).replace(/ \S*$/, "")} …` : text;

/** An error in the page's words. A long one is folded. */
export function Problem({ failure, ...form }: FormFields & { failure?: Failure | null }): JSX.Element | null {
  const [unfoldedDetail, setUnfoldedDetail] = useState<string>();
  if (!failure) return null;
  const statements = statementsOf(failure, form);
  const isUnfolded = unfoldedDetail === failure.detail;
  const hasManyItems = statements.length > 1 + FIRST_ITEMS;
  const isLong = hasManyItems || statements.some(({ text }) => text.length > FIRST_CHARACTERS);
  const [first, ...items] = (isUnfolded ? statements : statements.slice(0, 1 + FIRST_ITEMS)).map(({ place, text }) => (
    <>
      {place && <b>{place}: </b>}
      {isUnfolded ? text : shortened(text)}
    </>
  ));
  const more = hasManyItems ? `Show all ${statements.length}` : "Show more";
  return (
    <div class="notice problem" role="alert">
      <p>{first}</p>
      {items.length > 0 && (
        <ul>
          {items.map((item, place) => (
            <li key={place}>{item}</li>
          ))}
        </ul>
      )}
      {isLong && (
        <button
          type="button"
          class="link"
          aria-expanded={isUnfolded}
          onClick={() => setUnfoldedDetail(isUnfolded ? undefined : failure.detail)}
        >
          {isUnfolded ? "Show less" : more}
        </button>
      )}
    </div>
  );
}

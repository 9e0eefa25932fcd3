import type { JSX } from "preact";
import { largestOf, signed, toneOf } from "./effects.js";

const MOST_BARS = 10;

interface Props {
  title: string;
  /** The largest first. */
  bars: { name: string; note?: string; effect: number }[];
}

export function EffectBars({ title, bars }: Props): JSX.Element | null {
  if (bars.length === 0) return null;
  const largest = largestOf(bars);
  return (
    <figure class="effects" aria-label={title}>
      <figcaption>{title}</figcaption>
      <dl>
        {bars.slice(0, MOST_BARS).map(({ name, note, effect }, place) => (
          <div key={place}>
            <dt>
              {name}
              {note && <small>{note}</small>}
            </dt>
            <dd>
              <span>
                <i class={toneOf(effect)} style={{ width: `${(50 * Math.abs(effect)) / largest}%` }} />
              </span>
              {signed(effect)}
            </dd>
          </div>
        ))}
      </dl>
    </figure>
  );
}

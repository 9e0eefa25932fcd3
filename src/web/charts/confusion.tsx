import type { JSX } from "preact";
import type { JobResult } from "../../spec/job-result.js";
import { figure } from "../wording.js";

/** Each cell is shaded by its share of its row. */
export function Confusion({ classes, counts }: NonNullable<JobResult["confusion"]>): JSX.Element {
  const totals = counts.map((row) => row.reduce((total, count) => total + count, 0) || 1);
  return (
    <div class="scrolls">
      <table class="confusion" aria-label="Confusion matrix">
        <thead>
          <tr>
            <td />
            {classes.map((name) => (
              <th key={name} scope="col" title={name}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {classes.map((name, actual) => (
            <tr key={name}>
              <th scope="row" title={name}>
                {name}
              </th>
              {counts[actual].map((count, predicted) => (
                <td
                  key={classes[predicted]}
                  class={predicted === actual ? "right" : "wrong"}
                  style={{ "--share": `${(45 * count) / totals[actual]}%` }}
                >
                  {count > 0 ? figure(count) : <span class="quiet">0</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

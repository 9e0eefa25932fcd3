import type { JSX } from "preact";
import type { Dataset } from "../../../spec/dataset-reply.js";
import { versioned } from "../../wording.js";

export const BaseLink = ({ base }: Pick<Dataset, "base">): JSX.Element | null =>
  base ? <a href={`#/datasets/${base.id}`}>{versioned(base)}</a> : null;

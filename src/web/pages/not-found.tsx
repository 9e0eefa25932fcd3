import type { JSX } from "preact";
import { Heading } from "../components/heading.js";

export const NotFoundPage = (): JSX.Element => (
  <Heading title="There is no such page" about={<a href="#/">Go to the datasets</a>} />
);

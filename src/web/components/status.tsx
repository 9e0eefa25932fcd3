import type { JSX } from "preact";

export const Status = ({ status }: { status: string }): JSX.Element => <span class={`status ${status}`}>{status}</span>;

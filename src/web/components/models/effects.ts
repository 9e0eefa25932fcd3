// How an effect is written and coloured, in bars and pictures alike.
import { figure } from "../../wording.js";

export const signed = (effect: number): string => (effect < 0 ? "−" : "+") + figure(Math.abs(effect));

export const toneOf = (effect: number): string => (effect < 0 ? "effect-against" : "effect-for");

export const largestOf = (causes: { effect: number }[]): number =>
  Math.max(0, ...causes.map(({ effect }) => Math.abs(effect))) || 1;

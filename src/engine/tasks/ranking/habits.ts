// How often and how lately entities had each of their items, as a model's inputs. Ages are counted in windows.

import type { Pairs } from "../../graph/pairs.js";
import type { Past } from "./history.js";

/** Of one entity. Its other items are scored as if they were new to it. */
export const MOST_HABITS = 200;
export const HABIT_INPUTS = 10;
/** The first so many inputs are logarithms of counts. */
export const HABIT_COUNTS = 4;
/** The ages at which a row counts 1/e. */
const FADING = { fast: 1, slow: 8 };
/** Keeps the logarithm of an age of zero finite. */
const INSTANT = 0.03;

export interface PlacedPast extends Past {
  /** −1 for an item that does not exist yet. */
  placeOf(item: number): number;
}

/** One entity's past with one item. A visit is all of an entity's rows that have one time. */
interface Habit {
  place: number;
  rows: number;
  visits: number;
  /** The entity's visits after the last with this item. */
  visitsSince: number;
  lastAge: number;
  firstAge: number;
  /** Its rows in the last window, and all its rows as they fade. */
  inWindow: number;
  fast: number;
  slow: number;
}

/** Pairs of an entity, by its place in a batch, and an item. Those of entity i are offsets[i] to offsets[i + 1]. */
export interface Habits extends Pairs {
  offsets: Int32Array;
  /** [pairs, HABIT_INPUTS] */
  inputs: Float32Array;
  /** Two sets of shares of each entity's items: by how often it had them, and by how lately. */
  lasting: Float32Array;
  recent: Float32Array;
  /** By entity, 1 or 0: whether it has had any item, and whether it has had none. Both are 0 if its past is hidden. */
  isRegular: Float32Array;
  isNewcomer: Float32Array;
}

/** The strongest first, and the entity's totals. */
function habitsOfEntity(snapshot: PlacedPast, entity: number): { habits: Habit[]; rows: number; visits: number } {
  const { history, time, window } = snapshot;
  const { items, times } = history.rowsOf(entity, -Infinity, time);
  const habits = new Map<number, Habit>();
  let visits = 0;
  for (let row = items.length - 1; row >= 0; visits++) {
    const made = times[row];
    const age = (time - made) / window;
    const fast = Math.exp(-age / FADING.fast);
    const slow = Math.exp(-age / FADING.slow);
    for (; row >= 0 && times[row] === made; row--) {
      const place = snapshot.placeOf(items[row]);
      if (place < 0) continue;
      let habit = habits.get(place);
      if (!habit) {
        habit = {
          place,
          rows: 0,
          visits: 0,
          visitsSince: visits,
          lastAge: age,
          firstAge: -1,
          inWindow: 0,
          fast: 0,
          slow: 0,
        };
        habits.set(place, habit);
      }
      habit.rows++;
      habit.visits += Number(habit.firstAge !== age);
      habit.firstAge = age;
      habit.inWindow += Number(age < 1);
      habit.fast += fast;
      habit.slow += slow;
    }
  }
  const strongest = [...habits.values()].sort((a, b) => b.slow - a.slow || a.place - b.place);
  return { habits: strongest.slice(0, MOST_HABITS), rows: items.length, visits };
}

/** Each is of the order of 1. */
function inputsOf(habit: Habit, all: { rows: number; visits: number }): number[] {
  const { rows, visits, lastAge, firstAge } = habit;
  const usualGap = (firstAge - lastAge) / (visits - 1);
  return [
    Math.log(rows),
    Math.log1p(habit.inWindow),
    Math.log1p(habit.fast),
    Math.log1p(habit.slow),
    Math.log(lastAge + INSTANT) / 2,
    Math.log1p(firstAge) / 2,
    Math.log1p(habit.visitsSince) / 2,
    Math.log(rows / all.rows) / 2 + 1,
    (2 * visits) / (all.visits + 1),
    // Whether it is due again.
    visits > 1 ? Math.log((lastAge + INSTANT) / (usualGap + INSTANT)) / 2 : 0,
  ];
}

/** Items are numbered by their places in the snapshot. An entity of −1 is one whose past is hidden. */
export function habitsOf(snapshot: PlacedPast, entities: Int32Array): Habits {
  const pasts = Array.from(entities, (entity) =>
    entity < 0 ? { habits: [], rows: 0, visits: 0 } : habitsOfEntity(snapshot, entity),
  );
  const offsets = new Int32Array(entities.length + 1);
  for (const [i, { habits }] of pasts.entries()) offsets[i + 1] = offsets[i] + habits.length;
  const count = offsets[entities.length];
  const found = {
    offsets,
    sources: new Int32Array(count),
    destinations: new Int32Array(count),
    inputs: new Float32Array(count * HABIT_INPUTS),
    lasting: new Float32Array(count),
    recent: new Float32Array(count),
    isRegular: Float32Array.from(pasts, ({ habits }) => Number(habits.length > 0)),
    isNewcomer: Float32Array.from(pasts, ({ habits }, i) => Number(habits.length === 0 && entities[i] >= 0)),
  };
  for (const [i, past] of pasts.entries()) {
    // The shares add up to less than 1, so that a slight past says little.
    const lasting = past.habits.reduce((total, { rows }) => total + Math.sqrt(rows), 1);
    const recent = past.habits.reduce((total, { fast }) => total + fast, 1);
    for (const [j, habit] of past.habits.entries()) {
      const pair = offsets[i] + j;
      found.sources[pair] = i;
      found.destinations[pair] = habit.place;
      found.inputs.set(inputsOf(habit, past), pair * HABIT_INPUTS);
      found.lasting[pair] = Math.sqrt(habit.rows) / lasting;
      found.recent[pair] = habit.fast / recent;
    }
  }
  return found;
}

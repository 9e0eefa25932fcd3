// The exact outputs of many variants of a receptive field. They run together, and only their stale rows are computed.

import { mapTypes, NO_NODES } from "../../graph/block.js";
import { lowerBound } from "../../graph/pairs.js";
import { forward } from "../../models/forward.js";
import { stagesOf } from "../../models/model.js";
import { pointwise } from "../../ops/pointwise.js";
import { denseRows, type State, selectRows } from "../../ops/rows.js";
import { type Tensor, tidy } from "../../tensor/tensor.js";
import type { ReceptiveField } from "./receptive-field.js";
import { type Changed, type RowNames, staleNodes, type Variant, variantBlock } from "./variant-block.js";

/** The variants of one pass would together take this much work if every row of each were stale. */
const WORK_AT_ONCE = 2 ** 18;

/** The input or one stage's output, in all the variants. */
interface VariedState {
  changed: Changed;
  read(rows: Record<string, RowNames>): State;
}

/** Their places in a table of the field's `count` rows, which the changed ones follow, variant by variant. */
function placesOf({ nodes, variants }: RowNames, changed: Int32Array[], count: number): Int32Array {
  const starts = [count];
  for (const [k, { length }] of changed.entries()) starts.push(starts[k] + length);
  const places = new Int32Array(nodes);
  for (let row = 0; row < places.length; row++) {
    const k = variants[row];
    if (k < 0) continue;
    const at = lowerBound(changed[k], nodes[row]);
    if (changed[k][at] === nodes[row]) places[row] = starts[k] + at;
  }
  return places;
}

function variedInput(field: ReceptiveField, variants: Variant[]): VariedState {
  const [counts] = field.counts;
  const changed = mapTypes(counts, (_, type) =>
    variants.map(({ edits }) => Int32Array.from(edits[type]?.map(({ node }) => node) ?? NO_NODES)),
  );
  const tables = mapTypes(field.features, (rows, type) =>
    rows.withEdits(variants.flatMap(({ edits }) => edits[type] ?? [])),
  );
  return {
    changed,
    read: (rows) =>
      field.input(
        mapTypes(tables, (table, type) => selectRows(table, placesOf(rows[type], changed[type], counts[type]))),
        mapTypes(rows, ({ nodes }) => new Int32Array(nodes)),
      ),
  };
}

/** `fresh` holds the `changed` rows. */
function variedOutput(
  kept: Record<string, Tensor>,
  changed: Changed,
  fresh: Record<string, Tensor | undefined>,
): VariedState {
  const tables = mapTypes(kept, (table, type) => {
    const tail = fresh[type];
    return tail?.shape[0] ? pointwise({ table }, table.shape[0], {}, { table: tail, count: tail.shape[0] }) : table;
  });
  return {
    changed,
    read: (rows) =>
      mapTypes(tables, (table, type) => ({ table, ids: placesOf(rows[type], changed[type], kept[type].shape[0]) })),
  };
}

function runTogether(field: ReceptiveField, variants: Variant[]): Float32Array[][] {
  let state = variedInput(field, variants);
  let first: VariedState | undefined;
  for (const [s, { stage, reach }] of stagesOf(field.model).entries()) {
    const before = state;
    const stale = staleNodes(field, s, reach, variants, before.changed);
    const compute = (): Record<string, Tensor> => {
      const { block, rows } = variantBlock(field, s, reach, variants, { changed: before.changed, stale });
      return forward({ layers: [stage] }, [block], before.read(rows), undefined, { first: first?.read(rows) }).outputs;
    };
    const isAnyStale = Object.values(stale).some((lists) => lists.some(({ length }) => length > 0));
    state = variedOutput(field.states[s], stale, isAnyStale ? tidy(compute) : {});
    if (stage === field.model.input) first = state;
  }
  const bySeed = field.seeds.map(({ type, row }) => {
    const rows = mapTypes(state.changed, (_, other) =>
      other === type ? { nodes: variants.map(() => row), variants: [...variants.keys()] } : { nodes: [], variants: [] },
    );
    return denseRows(state.read(rows)[type], variants.length);
  });
  return variants.map((_, k) => bySeed.map((outputs) => outputs[k]));
}

/** For each variant, each seed's outputs. A variant is made only when its pass begins. */
export function runVariants<Item>(
  field: ReceptiveField,
  items: Item[],
  variantOf: (item: Item) => Variant,
): Float32Array[][] {
  const atOnce = Math.max(1, Math.floor(WORK_AT_ONCE / field.work));
  const outputs: Float32Array[][] = [];
  for (let from = 0; from < items.length; from += atOnce)
    tidy(() => void outputs.push(...runTogether(field, items.slice(from, from + atOnce).map(variantOf))));
  return outputs;
}

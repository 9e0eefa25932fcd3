// The stages that `stack` makes a model of. Each sums its terms in as few ops as it can.

import type { RelationName } from "../graph/block.js";
import { mapTypes } from "../graph/block.js";
import type { Term } from "../ops/linear-sum.js";
import { linearSum } from "../ops/linear-sum.js";
import { MANY_RELATIONS, sumOverRelations } from "../ops/merged-relations.js";
import type { Params } from "../ops/params.js";
import { pointwise } from "../ops/pointwise.js";
import type { Operand } from "../ops/rows.js";
import { allRows, isDense } from "../ops/rows.js";
import type { Dropout } from "../tensor/kernels.js";
import { Tensor } from "../tensor/tensor.js";
import type { Pass } from "./hop.js";
import { Hop, Receiver } from "./hop.js";
import type { RootSize } from "./kind.js";
import type { Stage } from "./model.js";
import type { NormedSum } from "./norm.js";

export type Root = (node: Receiver) => Term[];

/** What computes one node type's rows in a layer. */
export interface LayerOfType {
  type: string;
  root?: Root;
  /** `carried` gives the terms of the edges' inputs. */
  convs: { relation: RelationName; conv?: (hop: Hop) => Term[]; carried?: (hop: Hop) => Term[] }[];
  sum: NormedSum;
}

interface StageSettings extends Pick<Pass, "shape" | "alone"> {
  activation?: Stage["activation"];
  dropout?: number;
  /** What goes round the activation: the input, or that and each relation's mean of it. */
  bypass?: "residual" | "skip";
}

/** One relation's terms. */
interface Message {
  terms: Term[];
  mean: Operand;
}

/** W·h + b */
export function linearRoot(params: Params, { inputs, outputs }: RootSize): Root {
  const linear = params.output(params.linear("", inputs, outputs));
  return ({ self }) => [[linear, self]];
}

/** The weight of a message that is just that times the mean. */
function weightOfMean({ terms, mean }: Message): Tensor[] {
  const [{ weight, bias } = {}, operand] = terms[0] ?? [];
  return terms.length === 1 && operand === mean && weight && !bias && isDense(mean.rows) ? [weight] : [];
}

/** Many such messages from one type become one, at a cost that follows their edges and not their number. */
function merged(hops: Hop[], messages: Message[]): Message[] {
  if (hops.length < MANY_RELATIONS) return messages;
  const joined: Message[] = [];
  const apart = new Set(messages);
  for (const src of new Set(hops.map(({ relation }) => relation.src))) {
    const group = [...hops.keys()].filter((r) => hops[r].relation.src === src);
    const weights = group.flatMap((r) => weightOfMean(messages[r]));
    if (group.length < MANY_RELATIONS || weights.length < group.length) continue;
    for (const r of group) apart.delete(messages[r]);
    const relations = group.map((r) => hops[r].relation);
    const sums = sumOverRelations(relations, hops[group[0]].sources, weights);
    if (sums) joined.push({ terms: [[{}, sums.messages]], mean: sums.means });
  }
  return [...joined, ...apart];
}

/** With its mean computed once, for the message and the skip alike. */
function withKeptMean({ terms, mean }: Message): Message {
  if (!terms.some(([, operand]) => operand === mean)) return { terms, mean };
  const kept = allRows(linearSum([[{}, mean]]));
  return { terms: terms.map(([linear, operand]) => [linear, operand === mean ? kept : operand]), mean: kept };
}

function activate(sum: NormedSum, terms: Term[], activation: "relu" | "elu", dropout?: Dropout): Operand {
  if (activation === "relu") return allRows(sum(terms, { relu: true, dropout }));
  const rows = sum(terms);
  return allRows(pointwise(rows, rows.shape[0], { elu: true, dropout }));
}

export function layerStage(receivers: LayerOfType[], settings: StageSettings): Stage {
  const { shape, alone, activation, dropout = 0, bypass } = settings;

  function rowsOf(pass: Pass, { type, root, convs, sum }: LayerOfType): Tensor {
    const hops = convs.map(({ relation }) => new Hop(pass, relation));
    const node = new Receiver(pass, type, hops);
    const rootTerms = root?.(node) ?? [];
    const sent = hops.map((hop, r) => ({ terms: convs[r].conv?.(hop) ?? [], mean: hop.mean }));
    const messages = bypass === "skip" ? merged(hops, sent).map(withKeptMean) : merged(hops, sent);
    const carried = hops.flatMap((hop, r) => convs[r].carried?.(hop) ?? []);
    const terms = [...rootTerms, ...messages.flatMap((message) => message.terms), ...carried];
    if (!bypass) return sum(terms, pass.context.activation(type));

    const means = bypass === "skip" ? messages.map(({ mean }) => mean) : [];
    const bypassed = [node.self, ...means].map((operand): Term => [{}, operand]);
    if (!activation) return linearSum([...terms, ...bypassed]);
    // Dropping the residual stream itself would thin it out again in every layer.
    const inner = bypass === "residual" ? node.dropout(dropout) : undefined;
    return linearSum([[{}, activate(sum, terms, activation, inner)], ...bypassed]);
  }

  return {
    apply(block, state, context) {
      const pass = { block, state, context, shape, alone };
      return Object.fromEntries(receivers.map((receiver) => [receiver.type, rowsOf(pass, receiver)]));
    },
    activation: bypass ? undefined : activation,
    dropout: bypass === "residual" ? 0 : dropout,
  };
}

/** A map of each node alone. */
export function mapStage(types: string[], mapOf: (type: string) => Root, settings: StageSettings): Stage {
  const { shape, alone, activation, dropout = 0 } = settings;
  const maps = Object.fromEntries(types.map((type) => [type, mapOf(type)]));
  return {
    apply: (block, state, context) =>
      mapTypes(maps, (map, type) => {
        const terms = map(new Receiver({ block, state, context, shape, alone }, type));
        const [[{ weight }, { rows }]] = terms;
        // Learned embeddings pass as they are.
        return !weight && rows instanceof Tensor ? rows : linearSum(terms, context.activation(type));
      }),
    activation,
    dropout,
  };
}

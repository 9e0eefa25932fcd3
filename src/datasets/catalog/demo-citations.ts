// Papers mostly cite their own topic, while their words only hint at it: the graph carries most of the signal.
import { below, keyOf, uniform } from "../../engine/random.js";
import type { ImportContext, ImportedGraph } from "../context.js";
import { importTables } from "../formats/tables.js";
import { type Cells, range, writeTable } from "./generated.js";

const SEED = 1;
const PAPERS = 3000;
const TOPICS = ["databases", "graphics", "learning", "networks", "theory"];
const WORDS = 64;
const CITATIONS = 5;
const SAME_TOPIC = 0.8;
const WORD_RATES = { ownTopic: 0.22, other: 0.08 };

const topicOf = (paper: number): number => below(keyOf(SEED, "topic"), paper, TOPICS.length);

function paperRow(paper: number): Cells {
  const topic = topicOf(paper);
  const key = keyOf(SEED, "words", paper);
  const rate = (word: number): number => (word % TOPICS.length === topic ? WORD_RATES.ownTopic : WORD_RATES.other);
  const split = ["test", "val", "train", "train", "train"][paper % 5];
  return [
    `paper-${paper}`,
    TOPICS[topic],
    split,
    ...range(WORDS).map((word) => Number(uniform(key, word) < rate(word))),
  ];
}

function citationRows(): string[][] {
  const papers = range(PAPERS);
  const topics = papers.map(topicOf);
  const byTopic = TOPICS.map((_, topic) => papers.filter((paper) => topics[paper] === topic));
  return papers.flatMap((paper) =>
    range(CITATIONS).flatMap((citation) => {
      const key = keyOf(SEED, "citation", paper, citation);
      const candidates = uniform(key, 0) < SAME_TOPIC ? byTopic[topics[paper]] : papers;
      const cited = candidates[below(key, 1, candidates.length)];
      return cited === paper ? [] : [[`paper-${paper}`, `paper-${cited}`]];
    }),
  );
}

export function importDemoCitations(context: ImportContext): Promise<ImportedGraph> {
  const header = ["id", "label", "split", ...range(WORDS).map((word) => `word${word}`)];
  const nodes = writeTable(context, "nodes", "papers.csv", [header, ...range(PAPERS).map(paperRow)]);
  const edges = writeTable(context, "edges", "citations.csv", [["src", "dst"], ...citationRows()]);
  return importTables({ ...context, listsPairs: true, options: { undirected: true, ...context.options } }, [
    nodes,
    edges,
  ]);
}

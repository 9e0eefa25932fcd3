// Papers mostly cite their own topic, while their words only hint at it: the graph carries most of the signal.
import fs from "node:fs";
import path from "node:path";
import { below, keyOf, uniform } from "../../engine/random.js";
import type { ImportContext, ImportedGraph, InputFile } from "../context.js";
import { importTables } from "../formats/tables.js";

const SEED = 1;
const PAPERS = 3000;
const TOPICS = ["databases", "graphics", "learning", "networks", "theory"];
const WORDS = 64;
const CITATIONS = 5;
const SAME_TOPIC = 0.8;
const WORD_RATES = { ownTopic: 0.22, other: 0.08 };

const range = (count: number): number[] => Array.from({ length: count }, (_, i) => i);
const topicOf = (paper: number): number => below(keyOf(SEED, "topic"), paper, TOPICS.length);

function paperRow(paper: number): (string | number)[] {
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
  const write = (name: string, rows: (string | number)[][]): InputFile => {
    const file = path.join(context.scratch, name);
    fs.writeFileSync(file, rows.map((row) => row.join(",")).join("\n"));
    return { name, path: file };
  };
  const header = ["id", "label", "split", ...range(WORDS).map((word) => `word${word}`)];
  const nodes = write("papers.csv", [header, ...range(PAPERS).map(paperRow)]);
  const edges = write("citations.csv", [["src", "dst"], ...citationRows()]);
  return importTables({ ...context, options: { undirected: true } }, edges, nodes);
}

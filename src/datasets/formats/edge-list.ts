// edge_list.csv of node numbers, beside headerless features.csv and perhaps labels.csv, with a row for each node.
import { readCsvArray } from "../arrays/csv-array.js";
import { type Layout, warnOfUnread } from "./layout.js";
import { LABEL } from "./numbered/labels.js";
import { FEATURES, importPlain, tableEdges } from "./numbered/plain.js";

export const edgeList: Layout = (archive) => {
  const [edges, values, labels] = ["edge_?list", "features", "labels"].map((stem) =>
    archive.marker(new RegExp(`^${stem}\\.(csv|tsv|txt)(\\.gz)?$`)),
  );
  if (!edges || !values) return undefined;
  return async (context) => {
    warnOfUnread(context, archive, [edges, values, labels]);
    const features = [{ name: FEATURES, array: await readCsvArray(context.draft, values, "values") }];
    if (labels) features.push({ name: LABEL, array: await readCsvArray(context.draft, labels, "values") });
    return importPlain(context, { count: features[0].array.shape[0], features }, tableEdges(context, edges));
  };
};

import { describe, expect, test } from "vitest";
import { edgesOf, type Imported, idsOf, imported, lines, refused, rowsOf } from "../uploads.js";

/** The edges of each relation that was uploaded, by "src.name.dst". */
const relationsOf = (data: Imported): Record<string, string[]> =>
  Object.fromEntries(
    data.report.relations.flatMap(({ src, name, dst, added }, r) =>
      added ? [] : [[`${src}.${name}.${dst}`, edgesOf(data, r)]],
    ),
  );

describe("node types", () => {
  test.each([
    ["user,movie,rating", "user.edge.movie"],
    ["userId,movieId,stars", "user.edge.movie"],
    ["Customer ID,Product ID,quantity", "customer.edge.product"],
    [":START_ID(Person),:END_ID(Film),rating", "Person.edge.Film"],
    ["student,school,years", "student.edge.school"],
    ["item_id,user_id,rating", "item.edge.user"],
  ])("%s joins two", async (header, relation) => {
    const data = await imported({ edges: lines(`${header} / 1,1,5 / 2,1,3`) });
    expect([data.counts.nodes, relationsOf(data)]).toEqual([3, { [relation]: ["1>1", "2>1"] }]);
    expect(data.warnings.join()).toContain(`go from "${header.split(",")[0]}"`);
  });

  test.each([
    ...["follower,followee", "payer,payee", "sender,receiver", "citing,cited", "user_a,user_b", "from,to"],
    ...["user_id,friend_id", "citing_paper,cited_paper", "buyer,seller", "customer,supplier", "student,teacher"],
    ...["page,page", "id,id", "source,source", "page,page.1"],
  ])("%s is one", async (header) => {
    const data = await imported({ edges: lines(`${header} / 1,2 / 2,3`) });
    expect(relationsOf(data)).toEqual({ "node.edge.node": ["1>2", "2>3"] });
  });

  test("a table of nodes or a typed part makes one, whatever the headers", async () => {
    const edges = lines("user,movie / 1,2");
    expect((await imported({ edges, nodes: lines("id / 1 / 2") })).graph.nodeTypes).toHaveLength(1);
    expect((await imported({ "edges.node.edge.node": edges })).graph.nodeTypes).toHaveLength(1);
  });

  test("a typed part's ends are the columns that name its types, in any order", async () => {
    const data = await imported({ "edges.users.rate.movies": lines("rating,movie_id,user_id / 5,m,u") });
    expect(relationsOf(data)).toEqual({ "users.rate.movies": ["u>m"] });
  });

  test("twin headers are a header above words too, and other columns may not be twins", async () => {
    expect(edgesOf(await imported({ edges: lines("page,page / Home,About") }))).toEqual(["Home>About"]);
    expect((await refused({ edges: lines("src,dst,x,x / a,b,1,2") })).message).toContain('Two columns are named "x"');
  });
});

describe("relations", () => {
  const rows = "ann,likes,bob / bob,/people/person.knows,cy / cy,likes,ann";
  const relations = { "node.likes.node": ["cy>ann", "ann>bob"], "node./people/person.knows.node": ["bob>cy"] };

  test.each(["head,relation,tail / ", "subject,predicate,object / ", "source,relation,target / ", ""])(
    "triples under %j have one for each word",
    async (header) => {
      const data = await imported({ edges: lines(header + rows) });
      expect([idsOf(data), relationsOf(data)]).toEqual([["ann", "bob", "cy"], relations]);
    },
  );

  test.each(["ann,bob,friend / bob,cy,friend", "3,apple,1 / 2,pear,1 / 1,plum,2", "u1,i1,click / u2,i2,click"])(
    "%j is no list of triples",
    async (text) => {
      const data = await imported({ edges: lines(text) });
      expect(data.report.relations).toMatchObject([{ name: "edge", columns: [{ name: "column 3" }] }]);
    },
  );

  test("rows that may be triples or not are refused", async () => {
    const edges = lines("ann,likes,tea / bob,likes,jam");
    expect((await refused({ edges })).message).toContain("options.edges.relation");
    const data = await imported({ edges }, { edges: { relation: "column 2" } });
    expect(relationsOf(data)).toEqual({ "node.likes.node": ["ann>tea", "bob>jam"] });
  });

  test("numbered ends are triples, and counts that only overlap the ids are not taken for ends", async () => {
    const rowsTo = (last: number): string =>
      Array.from({ length: 400 }, (_, i) => `${i % 100},tag${i % 7},${1 + (i % last)}`).join("\n");
    expect(Object.keys(relationsOf(await imported({ edges: rowsTo(97) })))).toHaveLength(7);
    expect((await refused({ edges: rowsTo(40) })).message).toContain("relations or destinations");
  });

  test("a relationship's strength names none", async () => {
    const data = await imported({ edges: lines("source,relationship,target / a,1,b / b,0.8,c") });
    expect(data.report.relations).toMatchObject([{ name: "edge", columns: [{ type: "number" }] }]);
    expect(edgesOf(data)).toEqual(["a>b", "b>c"]);
  });

  test("the option names the column in any table, and the other columns follow their edges", async () => {
    const parts = { "edges.user.acts.item": lines("src,dst,act,price / u,i,view,1 / v,i,buy,2 / v,j, view ,3") };
    const data = await imported(parts, { edges: { relation: "act" } });
    expect(relationsOf(data)).toEqual({ "user.view.item": ["u>i", "v>j"], "user.buy.item": ["v>i"] });
    expect(data.graph.relations.slice(0, 2).map(({ numbers }) => rowsOf(numbers[0]).flat())).toEqual([[1, 3], [2]]);
    const twice = await refused(
      { ...parts, "edges.user.buy.item": lines("src,dst / u,j") },
      { edges: { relation: "act" } },
    );
    expect(twice.message).toContain('also holds the relation "buy"');
  });

  test("a blank one is refused by line", async () => {
    expect((await refused({ edges: lines("head,relation,tail / a,r,b / a,,c") })).message).toContain("line 3");
  });

  test("a column of ids is refused as too many", async () => {
    const edges = ["head,relation,tail", ...Array.from({ length: 4001 }, (_, r) => `a,r${r},b`)].join("\n");
    expect(await refused({ edges })).toMatchObject({ status: 413, errors: [{ line: 4002 }] });
  });

  test("hundreds of them find their reverses", async () => {
    const triples = Array.from({ length: 120 }, (_, r) => [`n${r},to${r},n${r + 1}`, `n${r + 1},from${r},n${r}`]);
    const { report } = await imported({ edges: ["head,relation,tail", ...triples.flat()].join("\n") });
    expect(report.relations.map(({ reverse }) => reverse)).toEqual(triples.flatMap((_, r) => [`from${r}`, `to${r}`]));
  });
});

describe("ids that a data frame wrote as floats", () => {
  test("are the nodes of the same numbers", async () => {
    const edges = lines("src,dst / 0,3.0 / 3,6.0");
    expect(idsOf(await imported({ edges }))).toEqual(["0", "3", "6"]);
    const data = await imported({ nodes: lines("id / 0 / 3"), edges: lines("src,dst / 0.0,3.0") });
    expect(edgesOf(data)).toEqual(["0>3"]);
  });

  test("are refused by name in a table of nodes", async () => {
    const parts = { nodes: lines("id / 0.0 / 3.0"), edges: lines("src,dst / 0,3") };
    expect((await refused(parts, { unknownNodes: "create" })).message).toContain('all end in ".0"');
  });

  test("are refused by name beside a word for the blank", async () => {
    const { message } = await refused({ edges: lines("src,dst / 0,3.0 / 3,6.0 / 6,nan") });
    expect(message).toContain('"nan" stands for a missing one');
  });

  test("stay as typed where one column has both spellings, however late, or no column has integers", async () => {
    const edges = `src,dst\n${"7,7.0\n".repeat(40)}7,7\n`;
    expect(idsOf(await imported({ edges }))).toEqual(["7", "7.0"]);
    expect(idsOf(await imported({ edges: lines("src,dst / 1.0,2.0") }))).toEqual(["1.0", "2.0"]);
  });
});

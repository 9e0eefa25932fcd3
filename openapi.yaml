openapi: 3.1.0
info:
  title: nodewise
  version: 0.1.0
  description: "Trains and serves graph neural networks: upload a graph, start a
    job, ask the model."
  license:
    name: Apache-2.0
    identifier: Apache-2.0
components:
  securitySchemes:
    key:
      type: http
      scheme: bearer
      description: NODEWISE_ADMIN_KEY if it is set, or a key from POST /v1/keys
  schemas:
    Problem:
      type: object
      required:
        - title
        - status
        - code
        - detail
      properties:
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          description: Stable, for programs
        detail:
          type: string
          description: What is wrong and what to do about it
        errors:
          type: array
          items:
            type: object
            required:
              - detail
            properties:
              detail:
                type: string
              pointer:
                type: string
                description: JSON pointer to the request's field
              file:
                type: string
              line:
                type: integer
                description: Counted from 1, the header included
              column:
                type: string
              value:
                type: string
      title: Problem
      description: RFC 9457 problem details
    DatasetOptions:
      type: object
      properties:
        undirected:
          type: boolean
          description: Within one node type, store each edge both ways. A row and its
            mirror image are one edge if their columns agree
        unknownNodes:
          enum:
            - reject
            - drop
            - create
          type: string
          description: What to do with an edge or a label whose node is not in the nodes
            table; by default `reject`
        duplicateEdges:
          enum:
            - keep
            - merge
          type: string
          description: "`merge` stores a repeated edge once, with the sum of its weights
            and the other columns of its first row; by default `keep`"
        invalidRows:
          enum:
            - reject
            - skip
          type: string
          description: What to do with a row or a molecule that cannot be read; by default
            `reject`
        blankCells:
          enum:
            - keep
            - clear
          type: string
          description: Whether a blank keeps or clears a stored cell; by default `keep`.
            Later uploads do not inherit it
        unknownRemovals:
          enum:
            - reject
            - skip
          type: string
          description: What to do if a row to remove is not there; by default `reject`.
            Later uploads do not inherit it
        batch:
          type: string
          minLength: 1
          maxLength: 100
          description: A name for these rows. A base that already has a batch of that name
            refuses them, with 409
        unlink:
          type: array
          items:
            type: string
          description: The linked tables whose rows stay, with a blank reference, when
            this upload removes the row that they refer to
        conformers:
          type: boolean
          description: Make a 3D structure, with hydrogens, for each molecule that has none
        encoding:
          type: string
          minLength: 1
          maxLength: 40
          description: The encoding of text files without a byte order mark, such as
            `windows-1252`; by default `utf-8`
        decimal:
          enum:
            - .
            - ","
          type: string
          description: The decimal mark of columns that leave it open, as 1,234 does
        dateOrder:
          enum:
            - day-first
            - month-first
          type: string
          description: How to read columns of dates that leave it open, as 01/02/2024 does
        nodes:
          type: object
          properties:
            id:
              type: string
              minLength: 1
              description: The column of node ids
            label:
              type: string
              minLength: 1
              description: The column that a job predicts unless it names another
            split:
              type: string
              minLength: 1
              description: The column that says train, val or test
            time:
              type: string
              minLength: 1
              description: The column that says when each node came to be, as numbers or dates
            ignore:
              type: array
              items:
                type: string
              description: Columns to leave out
            types:
              type: object
              description: "Types by column name: `number`, `category`, `boolean`, `date`,
                `text` or `vector`"
              additionalProperties:
                enum:
                  - number
                  - category
                  - boolean
                  - date
                  - text
                  - vector
                type: string
          additionalProperties: false
        edges:
          type: object
          properties:
            src:
              type: string
              minLength: 1
              description: The column of the ids that edges start from
            dst:
              type: string
              minLength: 1
              description: The column of the ids that edges point to
            relation:
              type: string
              minLength: 1
              description: The column that names each edge's relation. Each of its words
                becomes one
            time:
              type: string
              minLength: 1
              description: The column that says when each edge was made, as numbers or dates
            label:
              type: string
              minLength: 1
              description: The column that a job on these edges predicts unless it names
                another
            weight:
              type: string
              minLength: 1
              description: The numeric column that says how much each edge counts
            ignore:
              type: array
              items:
                type: string
              description: Columns to leave out
            types:
              type: object
              description: "Types by column name: `number`, `category`, `boolean`, `date`,
                `text` or `vector`"
              additionalProperties:
                enum:
                  - number
                  - category
                  - boolean
                  - date
                  - text
                  - vector
                type: string
          additionalProperties: false
        labels:
          type: object
          properties:
            id:
              type: string
              minLength: 1
              description: The column of node ids
            label:
              type: string
              minLength: 1
              description: The column that a job predicts unless it names another
            split:
              type: string
              minLength: 1
              description: The column that says train, val or test
            time:
              type: string
              minLength: 1
              description: The column of the examples' times, as numbers or dates. Without
                one, a node has one row
            ignore:
              type: array
              items:
                type: string
              description: Columns to leave out
            types:
              type: object
              description: "Types by column name: `number`, `category`, `boolean`, `date`,
                `text` or `vector`"
              additionalProperties:
                enum:
                  - number
                  - category
                  - boolean
                  - date
                  - text
                  - vector
                type: string
          additionalProperties: false
        properties:
          type: object
          properties:
            smiles:
              type: string
              minLength: 1
              description: In a table sent as `molecules`, the column of SMILES
            id:
              type: string
              minLength: 1
              description: In a table sent as `molecules`, the column of ids. Without one, a
                molecule's id is its SMILES
            key:
              type: string
              minLength: 1
              description: The column of the properties table that holds molecules' titles, or
                a data item of the same name
            label:
              type: string
              minLength: 1
              description: The property that a job predicts unless it names another
            split:
              type: string
              minLength: 1
              description: The property that says train, val or test
            ignore:
              type: array
              items:
                type: string
              description: Columns to leave out
            types:
              type: object
              description: "Types by column name: `number`, `category`, `boolean`, `date`,
                `text` or `vector`"
              additionalProperties:
                enum:
                  - number
                  - category
                  - boolean
                  - date
                  - text
                  - vector
                type: string
          additionalProperties: false
      additionalProperties:
        type: object
        properties:
          id:
            type: string
            minLength: 1
            description: The column of node ids
          label:
            type: string
            minLength: 1
            description: The column that a job predicts unless it names another
          split:
            type: string
            minLength: 1
            description: The column that says train, val or test
          time:
            type: string
            minLength: 1
            description: The column that says when each node came to be, as numbers or dates
          ignore:
            type: array
            items:
              type: string
            description: Columns to leave out
          types:
            type: object
            description: "Types by column name: `number`, `category`, `boolean`, `date`,
              `text` or `vector`"
            additionalProperties:
              enum:
                - number
                - category
                - boolean
                - date
                - text
                - vector
              type: string
        additionalProperties: false
      title: DatasetOptions
      description: A typed part's column roles go under its name, such as
        `nodes.user`; `nodes`, `edges` and `labels` are defaults
    CatalogRequest:
      type: object
      required:
        - source
      properties:
        source:
          enum:
            - demo-citations
            - demo-molecules
            - demo-shop
            - demo-payments
            - demo-orders
            - cora
            - citeseer
            - pubmed
            - reddit
            - flickr
            - yelp
            - ogbn-arxiv
            - ogbn-products
            - ogbn-mag
            - qm9
          type: string
          description: An entry of GET /v1/catalog
        name:
          type: string
          pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
          maxLength: 128
          description: By default the entry's
        options:
          $ref: "#/components/schemas/DatasetOptions"
      additionalProperties: false
      title: CatalogRequest
      examples:
        - source: demo-citations
    LocalRequest:
      type: object
      required:
        - files
      properties:
        name:
          type: string
          pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
          maxLength: 128
          description: By default the first file's stem, numbered if other data has that
            name
        files:
          type: object
          properties:
            nodes:
              type: string
              minLength: 1
              maxLength: 4096
            edges:
              type: string
              minLength: 1
              maxLength: 4096
            labels:
              type: string
              minLength: 1
              maxLength: 4096
            tables:
              type: string
              minLength: 1
              maxLength: 4096
            molecules:
              type: string
              minLength: 1
              maxLength: 4096
            properties:
              type: string
              minLength: 1
              maxLength: 4096
            archive:
              type: string
              minLength: 1
              maxLength: 4096
          additionalProperties:
            type: string
            minLength: 1
            maxLength: 4096
          description: An upload's parts, as paths relative to NODEWISE_IMPORT_DIR, or for
            an issued key to its project's folder there. `archive` may be a
            folder
          minProperties: 1
        options:
          $ref: "#/components/schemas/DatasetOptions"
      additionalProperties: false
      title: LocalRequest
      examples:
        - name: payments
          files:
            edges: exports/transfers.csv
    Dataset:
      type: object
      required:
        - id
        - name
        - version
        - status
        - kind
        - counts
        - warnings
        - error
        - createdAt
      properties:
        id:
          type: string
        name:
          type: string
        version:
          type: integer
        status:
          enum:
            - importing
            - ready
            - failed
          type: string
        kind:
          anyOf:
            - type: string
              description: "`graph` or `molecules`, once the dataset is ready"
            - type: "null"
        counts:
          anyOf:
            - type: object
              description: "`nodes`, directed `edges` as stored, and any `addedEdges` among
                them, in added reverse relations; or `molecules`, `atoms` and
                `bonds`"
              additionalProperties:
                type: integer
            - type: "null"
        base:
          type: object
          required:
            - id
            - name
            - version
          properties:
            id:
              type: string
            name:
              type: string
            version:
              type: integer
          description: The dataset that this one adds to. It may since have been deleted
        progress:
          type: object
          required:
            - file
            - bytes
            - totalBytes
          properties:
            file:
              type: string
            bytes:
              type: integer
            totalBytes:
              anyOf:
                - type: integer
                - type: "null"
          description: Of a catalogue entry's download, while the dataset is importing
        conformers:
          type: object
          required:
            - done
            - total
          properties:
            done:
              type: integer
            total:
              type: integer
          description: Of the conformers that are being made, while the dataset is importing
        warnings:
          type: array
          items:
            type: string
        error:
          anyOf:
            - $ref: "#/components/schemas/Problem"
            - type: "null"
        createdAt:
          type: string
          format: date-time
      title: Dataset
      description: One version of a dataset
    DatasetReport:
      type: object
      required:
        - nodeTypes
        - relations
        - files
      properties:
        nodeTypes:
          type: array
          items:
            type: object
            required:
              - name
              - count
              - columns
            properties:
              name:
                type: string
              count:
                type: integer
              label:
                type: string
                description: The column that a job predicts unless it names another
              time:
                type: string
                description: The column that a time split reads unless it names another
              period:
                type: object
                required:
                  - earliest
                  - latest
                  - span
                properties:
                  earliest:
                    type: number
                  latest:
                    type: number
                  span:
                    type: number
                    description: About how long the rows go on for, stray dates aside
                description: Of the `time` column. Dates are seconds since 1970
              isolated:
                type: integer
                description: Nodes without an edge
              split:
                type: object
                required:
                  - train
                  - val
                  - test
                properties:
                  train:
                    type: integer
                  val:
                    type: integer
                  test:
                    type: integer
              columns:
                type: array
                items:
                  type: object
                  required:
                    - name
                    - type
                    - width
                    - missing
                  properties:
                    name:
                      type: string
                    type:
                      enum:
                        - number
                        - vector
                        - category
                        - boolean
                        - date
                        - text
                      type: string
                    width:
                      type: integer
                      description: "Values in a cell: 1 unless a vector"
                    missing:
                      type: integer
                      description: Rows left blank
                    distinct:
                      type: integer
                      description: The number of values of a category, of whole numbers if they are at
                        most 100, or of dates if they are all one
                    numbers:
                      enum:
                        - binary
                        - integers
                        - fractions
                      type: string
                      description: "Where every cell is a number or missing: all are 0 or 1, all are
                        whole, or not all are"
                    amounts:
                      type: object
                      required:
                        - zeros
                        - variation
                      properties:
                        zeros:
                          type: number
                          description: The share of the values that are 0
                        variation:
                          type: number
                          description: Their standard deviation over their mean
                      description: Of a column of single numbers, none of them negative and not all 0
                    bounds:
                      type: object
                      required:
                        - above
                        - below
                      properties:
                        above:
                          type: integer
                        below:
                          type: integer
                      description: "Of a molecules' property: its cells such as `>10000`, and such as
                        `<0.5`"
                    percentiles:
                      type: object
                      required:
                        - p5
                        - p50
                        - p95
                      properties:
                        p5:
                          type: number
                        p50:
                          type: number
                        p95:
                          type: number
                      description: Of the positive values, less the bounds, of a molecules' property
                        that has no negative value but a code
                    classes:
                      type: array
                      items:
                        type: object
                        required:
                          - value
                          - count
                        properties:
                          value:
                            type: string
                          count:
                            type: integer
                      description: "Of a column with at most 100 distinct words or whole numbers: each
                        one's rows, commonest first"
                    useless:
                      enum:
                        - empty
                        - constant
                        - id-like
                      type: string
                      description: Why it is no feature unless a job names it
                    labels:
                      type: integer
                      description: "Of a category with cells such as `a|b`: its number of labels"
                    linked:
                      type: integer
                      description: "Of a column of times, of nodes or labels: the rows whose node has
                        an edge by then"
                    likeness:
                      type: object
                      required:
                        - value
                        - pairs
                      properties:
                        value:
                          type: number
                          description: 1 if they are always alike, 0 if as by chance, and negative if
                            unlike
                        pairs:
                          type: integer
                          description: The pairs of neighbours that were compared
                      description: "Of a node column that could be a target: how alike neighbours'
                        values are"
                description: In the file's order, less id and split
              labels:
                type: object
                required:
                  - count
                  - time
                  - columns
                properties:
                  count:
                    type: integer
                  label:
                    type: string
                    description: The column that a job predicts unless it names another
                  time:
                    type: string
                    description: The column of the examples' times
                  split:
                    type: object
                    required:
                      - train
                      - val
                      - test
                    properties:
                      train:
                        type: integer
                      val:
                        type: integer
                      test:
                        type: integer
                  columns:
                    type: array
                    items:
                      type: object
                      required:
                        - name
                        - type
                        - width
                        - missing
                      properties:
                        name:
                          type: string
                        type:
                          enum:
                            - number
                            - vector
                            - category
                            - boolean
                            - date
                            - text
                          type: string
                        width:
                          type: integer
                          description: "Values in a cell: 1 unless a vector"
                        missing:
                          type: integer
                          description: Rows left blank
                        distinct:
                          type: integer
                          description: The number of values of a category, of whole numbers if they are at
                            most 100, or of dates if they are all one
                        numbers:
                          enum:
                            - binary
                            - integers
                            - fractions
                          type: string
                          description: "Where every cell is a number or missing: all are 0 or 1, all are
                            whole, or not all are"
                        amounts:
                          type: object
                          required:
                            - zeros
                            - variation
                          properties:
                            zeros:
                              type: number
                              description: The share of the values that are 0
                            variation:
                              type: number
                              description: Their standard deviation over their mean
                          description: Of a column of single numbers, none of them negative and not all 0
                        bounds:
                          type: object
                          required:
                            - above
                            - below
                          properties:
                            above:
                              type: integer
                            below:
                              type: integer
                          description: "Of a molecules' property: its cells such as `>10000`, and such as
                            `<0.5`"
                        percentiles:
                          type: object
                          required:
                            - p5
                            - p50
                            - p95
                          properties:
                            p5:
                              type: number
                            p50:
                              type: number
                            p95:
                              type: number
                          description: Of the positive values, less the bounds, of a molecules' property
                            that has no negative value but a code
                        classes:
                          type: array
                          items:
                            type: object
                            required:
                              - value
                              - count
                            properties:
                              value:
                                type: string
                              count:
                                type: integer
                          description: "Of a column with at most 100 distinct words or whole numbers: each
                            one's rows, commonest first"
                        useless:
                          enum:
                            - empty
                            - constant
                            - id-like
                          type: string
                          description: Why it is no feature unless a job names it
                        labels:
                          type: integer
                          description: "Of a category with cells such as `a|b`: its number of labels"
                        linked:
                          type: integer
                          description: "Of a column of times, of nodes or labels: the rows whose node has
                            an edge by then"
                        likeness:
                          type: object
                          required:
                            - value
                            - pairs
                          properties:
                            value:
                              type: number
                              description: 1 if they are always alike, 0 if as by chance, and negative if
                                unlike
                            pairs:
                              type: integer
                              description: The pairs of neighbours that were compared
                          description: "Of a node column that could be a target: how alike neighbours'
                            values are"
                description: The type's table of timed examples, in which a node may have many
                  rows
        relations:
          type: array
          items:
            type: object
            required:
              - src
              - name
              - dst
              - count
              - inDegree
              - columns
            properties:
              src:
                type: string
              name:
                type: string
              dst:
                type: string
              count:
                type: integer
                description: Directed edges, as stored
              repeats:
                type: integer
                description: Those of them that repeat another's two ends
              recurring:
                type: integer
                description: "Where there are times and repeats: those that repeat an earlier
                  edge at a later time"
              reverse:
                type: string
                description: "The relation that holds the same pairs, turned round: this one, if
                  it is symmetric"
              mutual:
                type: integer
                description: "Within one type: the edges whose pair also occurs turned round"
              ordered:
                type: boolean
                description: "Within one type: the smaller id always comes first, or always
                  last"
              label:
                type: string
                description: The column that a job on these edges predicts unless it names
                  another
              reference:
                type: boolean
                description: It is a linked table's foreign key, from each row to the row that
                  it refers to
              undirected:
                type: boolean
                description: Each row was stored both ways
              added:
                type: boolean
                description: It was not uploaded, but made as the reverse of one that was
              time:
                type: string
                description: The column that a time split reads unless it names another
              period:
                type: object
                required:
                  - earliest
                  - latest
                  - span
                properties:
                  earliest:
                    type: number
                  latest:
                    type: number
                  span:
                    type: number
                    description: About how long the rows go on for, stray dates aside
                description: Of the `time` column. Dates are seconds since 1970
              weight:
                type: string
                description: The numeric column that says how much each edge counts
              inDegree:
                type: object
                required:
                  - min
                  - median
                  - mean
                  - max
                properties:
                  min:
                    type: integer
                  median:
                    type: number
                  mean:
                    type: number
                  max:
                    type: integer
              columns:
                type: array
                items:
                  type: object
                  required:
                    - name
                    - type
                    - width
                    - missing
                  properties:
                    name:
                      type: string
                    type:
                      enum:
                        - number
                        - vector
                        - category
                        - boolean
                        - date
                        - text
                      type: string
                    width:
                      type: integer
                      description: "Values in a cell: 1 unless a vector"
                    missing:
                      type: integer
                      description: Rows left blank
                    distinct:
                      type: integer
                      description: The number of values of a category, of whole numbers if they are at
                        most 100, or of dates if they are all one
                    numbers:
                      enum:
                        - binary
                        - integers
                        - fractions
                      type: string
                      description: "Where every cell is a number or missing: all are 0 or 1, all are
                        whole, or not all are"
                    amounts:
                      type: object
                      required:
                        - zeros
                        - variation
                      properties:
                        zeros:
                          type: number
                          description: The share of the values that are 0
                        variation:
                          type: number
                          description: Their standard deviation over their mean
                      description: Of a column of single numbers, none of them negative and not all 0
                    bounds:
                      type: object
                      required:
                        - above
                        - below
                      properties:
                        above:
                          type: integer
                        below:
                          type: integer
                      description: "Of a molecules' property: its cells such as `>10000`, and such as
                        `<0.5`"
                    percentiles:
                      type: object
                      required:
                        - p5
                        - p50
                        - p95
                      properties:
                        p5:
                          type: number
                        p50:
                          type: number
                        p95:
                          type: number
                      description: Of the positive values, less the bounds, of a molecules' property
                        that has no negative value but a code
                    classes:
                      type: array
                      items:
                        type: object
                        required:
                          - value
                          - count
                        properties:
                          value:
                            type: string
                          count:
                            type: integer
                      description: "Of a column with at most 100 distinct words or whole numbers: each
                        one's rows, commonest first"
                    useless:
                      enum:
                        - empty
                        - constant
                        - id-like
                      type: string
                      description: Why it is no feature unless a job names it
                    labels:
                      type: integer
                      description: "Of a category with cells such as `a|b`: its number of labels"
                    linked:
                      type: integer
                      description: "Of a column of times, of nodes or labels: the rows whose node has
                        an edge by then"
                    likeness:
                      type: object
                      required:
                        - value
                        - pairs
                      properties:
                        value:
                          type: number
                          description: 1 if they are always alike, 0 if as by chance, and negative if
                            unlike
                        pairs:
                          type: integer
                          description: The pairs of neighbours that were compared
                      description: "Of a node column that could be a target: how alike neighbours'
                        values are"
        files:
          type: array
          items:
            type: object
            required:
              - file
              - read
              - kept
              - skipped
            properties:
              file:
                type: string
              read:
                type: integer
                description: "Rows read: kept plus skipped"
              kept:
                type: integer
              skipped:
                type: integer
              passedLines:
                type: integer
                description: Titles and comments, which are not rows
              guessed:
                type: object
                description: By role, the columns that the options did not name
                additionalProperties:
                  type: string
              encoding:
                type: string
                description: Of text that is not UTF-8
        tables:
          type: array
          items:
            type: object
            required:
              - name
              - id
              - time
              - references
            properties:
              name:
                type: string
                description: Also that of its node type
              id:
                anyOf:
                  - type: string
                  - type: array
                    items:
                      type: string
                  - type: "null"
                description: The key's column, or its columns. Without a key, rows are numbered
                  from 0
              time:
                anyOf:
                  - type: string
                    description: The column that says when each row came to be
                  - type: "null"
              inheritsTime:
                type: boolean
                description: "`time` was not uploaded: each row took the latest among the rows
                  that it refers to"
              timeFrom:
                type: array
                items:
                  type: string
                description: The references through which it inherits
              references:
                type: object
                description: By column, the table that it refers to. Several columns are joined
                  by `+`
                additionalProperties:
                  type: string
              dangling:
                type: object
                description: By reference, the rows that name no row of its table
                additionalProperties:
                  type: integer
          description: Of a dataset of linked tables
        molecules:
          type: object
          required:
            - atoms
            - bonds
            - mostAtoms
            - elements
            - inferredBonds
            - withoutGeometry
          properties:
            atoms:
              type: integer
            bonds:
              type: integer
            mostAtoms:
              type: integer
              description: In one molecule
            elements:
              type: array
              items:
                type: string
              description: The symbols that occur, by atomic number
            inferredBonds:
              type: integer
              description: Molecules whose bonds were inferred from distances
            stripped:
              type: integer
              description: SMILES of which only the largest fragment is read
            duplicates:
              type: integer
              description: SMILES whose standard form an earlier one has too
            generated:
              type: integer
              description: Molecules whose 3D structure was made by `conformers`
            withoutGeometry:
              type: integer
              description: Molecules that are SMILES or 2D drawings, or have two atoms at one
                point
            firstWithoutGeometry:
              type: string
              description: The id of the first such molecule, and what is wrong
      title: DatasetReport
    Holders:
      type: object
      required:
        - datasets
        - models
        - jobs
        - inUse
        - related
        - sharesFiles
        - untraced
      properties:
        datasets:
          type: array
          items:
            type: object
            required:
              - id
              - name
              - version
            properties:
              id:
                type: string
              name:
                type: string
              version:
                type: integer
          description: The earlier versions of its name
        models:
          type: array
          items:
            type: object
            required:
              - id
              - name
              - version
            properties:
              id:
                type: string
              name:
                type: string
              version:
                type: integer
          description: Trained on those datasets, or started from such a model or job
        jobs:
          type: array
          items:
            type: string
          description: That read those datasets or models, or resumed such a job
        inUse:
          type: array
          items:
            type: string
          description: Those models' aliases, and those of the jobs that have not ended.
            Each stops a deletion
        related:
          type: array
          items:
            type: object
            required:
              - id
              - name
              - version
            properties:
              id:
                type: string
              name:
                type: string
              version:
                type: integer
          description: Other datasets that share its past. They may have rows that it
            lacks, and need their own removal
        sharesFiles:
          type: boolean
          description: Its own files may still have the old values of corrected cells,
            since its segments are not merged
        untraced:
          type: array
          items:
            type: string
          description: The ids of jobs and models made from something since deleted, of
            which it cannot be told
      title: Holders
      description: What may still hold the rows and cells that a dataset version
        lacks; newest first
    Preview:
      type: object
      required:
        - files
      properties:
        files:
          type: array
          items:
            type: object
            required:
              - name
              - part
              - tables
            properties:
              name:
                type: string
              part:
                type: string
                description: The part to upload it as
              tables:
                type: array
                items:
                  type: object
                  required:
                    - part
                    - types
                    - roles
                    - references
                    - columns
                    - rows
                  properties:
                    part:
                      type: string
                      description: The key of the options that speaks of this table
                    types:
                      type: array
                      items:
                        type: string
                      description: Its node type or table; of edges, the source type, the relation and
                        the destination type
                    roles:
                      type: object
                      description: By role, such as `id`, `src` or `time`, its column, whether guessed
                        or named in the options
                      additionalProperties:
                        type: string
                    references:
                      type: object
                      description: "Of a linked table: by column, the table that it refers to"
                      additionalProperties:
                        type: string
                    columns:
                      type: array
                      items:
                        type: object
                        required:
                          - name
                        properties:
                          name:
                            type: string
                          type:
                            enum:
                              - number
                              - vector
                              - category
                              - boolean
                              - date
                              - text
                            type: string
                      description: Those that are stored as data have a type
                    rows:
                      type: array
                      items:
                        type: array
                        items:
                          type: string
                      description: The first few, with long cells cut short
                description: Several for a workbook or a zip of tables; none for an archive or a
                  file of structures
              problem:
                type: string
                description: Why it could not be read as that part
          description: In the order in which they were sent
      title: Preview
      description: How an upload would be read, judged by its files' first rows
    Additions:
      type: object
      properties:
        nodes:
          type: array
          items:
            type: object
            required:
              - id
            properties:
              id:
                type: string
                minLength: 1
              type:
                type: string
                description: By default that of the nodes asked about
              values:
                type: object
                description: "By column: a number, a word, an ISO 8601 date, a list for a
                  vector, or null for a blank"
                additionalProperties:
                  anyOf:
                    - type: string
                    - type: number
                    - type: boolean
                    - type: "null"
                    - type: array
                      items:
                        anyOf:
                          - type: number
                          - type: "null"
            additionalProperties: false
          description: New nodes. For an id that exists, the cells given replace the
            stored ones
        edges:
          type: array
          items:
            type: object
            required:
              - src
              - dst
            properties:
              src:
                type: string
                minLength: 1
              dst:
                type: string
                minLength: 1
              relation:
                anyOf:
                  - type: array
                    items:
                      type: string
                    minItems: 3
                    maxItems: 3
                  - type: string
                description: "[srcType, name, dstType], or the name alone; by default the
                  task's, or the only one"
              values:
                type: object
                description: "By column: a number, a word, an ISO 8601 date, a list for a
                  vector, or null for a blank"
                additionalProperties:
                  anyOf:
                    - type: string
                    - type: number
                    - type: boolean
                    - type: "null"
                    - type: array
                      items:
                        anyOf:
                          - type: number
                          - type: "null"
            additionalProperties: false
      additionalProperties: false
      title: Additions
      description: More `nodes` and `edges` to answer with, as if they had been
        uploaded. Nothing is stored
    Prediction:
      type: object
      properties:
        id:
          type: string
          description: "A pair has one only when it is unknown: that of the unknown end"
        smiles:
          type: string
          description: Of a molecule of a dataset or a file, if it came as one
        src:
          type: string
        dst:
          type: string
        time:
          type: string
          description: Of a stored edge, in an inference job
        score:
          type: number
          description: Of a pair. Higher is likelier; it is not a probability
        top:
          type: array
          items:
            type: object
            required:
              - id
              - score
            properties:
              id:
                type: string
              score:
                type: number
          description: Best first, among those that `known`, `candidates`, `exclude` and
            `where` allow
        fallback:
          type: boolean
          description: True when the node is unknown, or the model knows nothing of it.
            `top` then holds the most linked partners, scored by their links
        label:
          type: string
        labels:
          type: array
          items:
            type: string
          description: "When multi-label: those above the probability that gave the best
            F1 in validation"
        probabilities:
          type: object
          additionalProperties:
            type: number
        values:
          type: object
          description: "For regression: each target's value"
          additionalProperties:
            type: number
        intervals:
          type: object
          description: "With `coverage`: [low, high] for each target that has enough
            validation values"
          additionalProperties:
            type: array
            items:
              type: number
            minItems: 2
            maxItems: 2
        set:
          type: array
          items:
            type: string
          description: "With `coverage`: the classes or labels that cannot be ruled out,
            the likeliest first"
        window:
          type: object
          required:
            - from
            - to
          properties:
            from:
              type: string
            to:
              type: string
          description: "Of a forecast: the answer is about the rows after `from`, up to
            and including `to`"
        unusual:
          type: boolean
          description: True when its input lies far outside the training data
        embedding:
          type: array
          items:
            type: number
        error:
          type: object
          required:
            - code
            - detail
          properties:
            code:
              type: string
            detail:
              type: string
          description: Why this item has no answer
      title: Prediction
    Explanation:
      type: object
      properties:
        id:
          type: string
          description: "A pair has one only when it is unknown: that of the unknown end"
        smiles:
          type: string
          description: Of a molecule of a dataset or a file, if it came as one
        src:
          type: string
        dst:
          type: string
        time:
          type: string
          description: Of a stored edge, in an inference job
        score:
          type: number
          description: Of a pair. Higher is likelier; it is not a probability
        top:
          type: array
          items:
            type: object
            required:
              - id
              - score
            properties:
              id:
                type: string
              score:
                type: number
          description: Best first, among those that `known`, `candidates`, `exclude` and
            `where` allow
        fallback:
          type: boolean
          description: True when the node is unknown, or the model knows nothing of it.
            `top` then holds the most linked partners, scored by their links
        label:
          type: string
        labels:
          type: array
          items:
            type: string
          description: "When multi-label: those above the probability that gave the best
            F1 in validation"
        probabilities:
          type: object
          additionalProperties:
            type: number
        values:
          type: object
          description: "For regression: each target's value"
          additionalProperties:
            type: number
        intervals:
          type: object
          description: "With `coverage`: [low, high] for each target that has enough
            validation values"
          additionalProperties:
            type: array
            items:
              type: number
            minItems: 2
            maxItems: 2
        set:
          type: array
          items:
            type: string
          description: "With `coverage`: the classes or labels that cannot be ruled out,
            the likeliest first"
        window:
          type: object
          required:
            - from
            - to
          properties:
            from:
              type: string
            to:
              type: string
          description: "Of a forecast: the answer is about the rows after `from`, up to
            and including `to`"
        unusual:
          type: boolean
          description: True when its input lies far outside the training data
        embedding:
          type: array
          items:
            type: number
        error:
          type: object
          required:
            - code
            - detail
          properties:
            code:
              type: string
            detail:
              type: string
          description: Why this item has no answer
        explained:
          type: string
          description: The class, label, target or partner that the effects are about
        features:
          type: array
          items:
            type: object
            required:
              - column
              - effect
            properties:
              column:
                type: string
              index:
                type: integer
                description: "Of a vector column: the place in it, from 0"
              nodeType:
                type: string
                description: Whose column it is, in a graph of several types
              relation:
                type: string
                description: Of a column of edges
              value:
                anyOf:
                  - type: string
                  - type: number
                  - type: boolean
                description: The asked item's own cell, unless that is blank
              effect:
                type: number
                description: How much the log-odds, the value or the score falls when this alone
                  is taken away. A positive effect supports the answer
        edges:
          type: array
          items:
            type: object
            required:
              - src
              - dst
              - relation
              - effect
            properties:
              src:
                type: string
              dst:
                type: string
              relation:
                type: string
                description: Its name
              srcType:
                type: string
                description: In a graph of several types
              dstType:
                type: string
              time:
                type: string
              effect:
                type: number
                description: How much the log-odds, the value or the score falls when this alone
                  is taken away. A positive effect supports the answer
        atoms:
          type: array
          items:
            type: object
            required:
              - index
              - effect
            properties:
              index:
                type: integer
                description: From 0, in the order in which the molecule's atoms were given
              element:
                type: string
              effect:
                type: number
                description: How much the log-odds, the value or the score falls when this alone
                  is taken away. A positive effect supports the answer
        drawing:
          type: object
          required:
            - atoms
            - bonds
          properties:
            atoms:
              type: array
              items:
                type: object
                required:
                  - index
                  - element
                  - charge
                  - hydrogens
                  - x
                  - y
                properties:
                  index:
                    type: integer
                    description: From 0, in the order in which the molecule's atoms were given
                  element:
                    type: string
                  charge:
                    type: integer
                  hydrogens:
                    type: integer
                    description: Those that it bears, which are not drawn as atoms
                  x:
                    type: number
                    description: To the right. A bond is about 1.5 long
                  y:
                    type: number
                    description: Upwards
            bonds:
              type: array
              items:
                type: array
                items:
                  type: integer
                minItems: 3
                maxItems: 3
              description: Two places in this drawing's `atoms`, and the order in a Kekulé
                form
          description: "With `drawing`: the molecule's standard form, laid out flat. One
            that the chemistry toolkit cannot read has none"
      title: Explanation
      description: A prediction and its causes, the largest absolute effect first
    TrainRequest:
      type: object
      required:
        - dataset
      properties:
        type:
          enum:
            - train
          type: string
          description: A job trains a model unless it names another type
        dataset:
          type: string
          minLength: 1
          maxLength: 200
          description: A dataset's id, name (newest version) or name@version
        name:
          type: string
          pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
          maxLength: 128
          description: The model's name. By default it is that of `from` or the dataset,
            with the target added if the name is in use for another
        from:
          type: string
          minLength: 1
          maxLength: 200
          description: "A stored model to start from, with its task, architecture and
            features: its id, name (newest version), name@version or name@alias"
        compare:
          type: string
          minLength: 1
          maxLength: 200
          description: "A stored model to score beside this one, on examples that are new
            to both: its id, name (newest version), name@version or name@alias"
        preset:
          enum:
            - labor
            - graphbolt
            - link-profile
            - gas
            - se3-qm9
          type: string
          description: A published set-up from GET /v1/presets, whose fields the request
            overrides one by one
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: The seed of every random choice. One is drawn and recorded if it is
            left out
        task:
          type: object
          properties:
            kind:
              type: string
              description: What to predict. By default the target decides. Graph tasks are for
                molecules
              enum:
                - node-classification
                - node-regression
                - edge-classification
                - edge-regression
                - link-prediction
                - list-forecast
                - graph-classification
                - graph-regression
            nodeType:
              type: string
              description: The node type or table to predict for; by default the one with a
                label
            metric:
              type: string
              description: The validation score that picks the best epoch
              enum:
                - acc
                - macro_f1
                - ap
                - auc
                - loss
                - mae
                - rmse
                - r2
                - recall_20
                - ndcg_20
                - mrr
                - hits_10
                - map_20
                - log_mae
            target:
              anyOf:
                - type: string
                - type: array
                  items:
                    type: string
                  minItems: 1
                  uniqueItems: true
              description: The column or columns to predict; by default the dataset's label.
                For molecules, `*` is every numeric property
            classWeight:
              anyOf:
                - enum:
                    - none
                    - balanced
                  type: string
                - type: object
                  additionalProperties:
                    type: number
                    exclusiveMinimum: 0
                    maximum: 1000000
              description: What each class counts in the loss, also as weights by class. It is
                `balanced` by default if one class has 90% of the labels
            threshold:
              anyOf:
                - type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                - enum:
                    - validation
                  type: string
                - type: object
                  properties:
                    precision:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most recall among those that have this
                        precision on the validation part
                    recall:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most precision among those that have this
                        recall on the validation part
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
              description: 'The probability from which the rarer of two classes is predicted.
                `validation` finds the best F1, and `{"precision": 0.9}` or
                `{"recall": 0.8}` sets a goal'
            calibrate:
              type: boolean
              description: Correct the probabilities on the validation part. This is on by
                default, except under a preset without class weights
            unlabelled:
              type: array
              items:
                type: string
              maxItems: 100
              description: Target values that mean "no label", such as `["-1"]`. A target with
                a lone negative code needs it; `[]` keeps every value
            loss:
              type: string
              enum:
                - squared
                - absolute
                - tweedie
                - contrastive
                - bce
              description: In a regression, `squared` predicts means, `absolute` medians, and
                `tweedie` the means of amounts that are never negative and often
                zero. For links, `contrastive` is a softmax over cosines, and
                `bce` is binary cross-entropy
            asOf:
              enum:
                - own
                - end
              type: string
              description: Whether an example reads the graph as of its `own` time, or at the
                `end`, which suits only labels that are not about the future
            after:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: Added to each example's time, such as `30d` for a label that is
                judged 30 days after opening
            labelDelay:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: How long after its time a target is known. From then on it is an
                input of later examples
            forecast:
              type: object
              required:
                - of
                - table
                - window
              properties:
                of:
                  enum:
                    - count
                    - sum
                    - mean
                    - min
                    - max
                    - list
                  type: string
                  description: What is made of an entity's rows in the window. `list` ranks the
                    values of a reference
                table:
                  type: string
                  description: The table or relation whose rows are counted. It needs times
                column:
                  type: string
                  description: The column that is aggregated or listed. `count` takes none
                path:
                  type: array
                  items:
                    type: string
                  minItems: 1
                  maxItems: 32
                  description: The reference columns that lead from `table` to the entity; by
                    default the shortest way. From a relation, the first step is
                    `src` or `dst`
                window:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: How far ahead to look, such as `30d`. Rows in (t, t + window] count
                where:
                  type: object
                  description: "Keeps the rows that meet every condition. By column: a value, null
                    for a blank, or any of `in`, `not`, `above` and `below`"
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: object
                        properties:
                          in:
                            type: array
                            items:
                              anyOf:
                                - type: string
                                - type: number
                                - type: boolean
                                - type: "null"
                            minItems: 1
                            maxItems: 10000
                          not:
                            anyOf:
                              - type: string
                              - type: number
                              - type: boolean
                              - type: "null"
                              - type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                          above:
                            anyOf:
                              - type: number
                              - type: string
                          below:
                            anyOf:
                              - type: number
                              - type: string
                        additionalProperties: false
                        minProperties: 1
                above:
                  type: number
                  description: 'Makes it a classification: "1" when the aggregate is above this,
                    else "0"'
                active:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: Only entities with a row of `table` in this long before t are
                    examples
                every:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: The step between the times t; by default the window
              additionalProperties: false
              description: Makes the examples from a table, by what each entity's rows amount
                to after a time t
            spreadResiduals:
              type: boolean
              description: Correct answers by the errors of nearby training nodes, if
                validation shows a gain. The model's file then holds their ids
                and errors
            relation:
              type: array
              items:
                type: string
              minItems: 3
              maxItems: 3
              description: The edges to predict, as [source type, name, destination type]; by
                default the largest relation
            negatives:
              type: integer
              minimum: 0
              maximum: 1000
              description: How many random non-links are drawn for each link; 3 unless the
                batch shares its negatives
            sharedNegatives:
              type: integer
              minimum: 0
              maximum: 65536
              description: How many destinations all of a batch's links are compared with; 512
                under `contrastive`
            negativeGroups:
              type: integer
              minimum: 1
              maximum: 4096
              description: Under `contrastive`, divide a batch into this many groups, each
                with its own shared negatives
            sharedFrom:
              enum:
                - catalogue
                - batch
              type: string
              description: Whether shared negatives come from all destinations, or from the
                batch's
            exclude:
              enum:
                - pair
                - none
                - self
                - reverse-id
                - reverse-types
              type: string
              description: Which edges of the links that it predicts a batch may not read.
                `pair`, the default, hides all that join their ends. The others
                are DGL's
            decoder:
              enum:
                - dot
                - distmult
                - neighbors
              type: string
              description: How a link's two ends are scored. `neighbors` also reads what they
                have in common
            recency:
              type: boolean
              description: Let a link's score count its destination's recent links; true by
                default where links have times
            temperature:
              type: number
              exclusiveMinimum: 0
              description: What the `contrastive` loss divides cosines by
            repeats:
              type: boolean
              description: Whether items that a node has had before count. By default they do
                for lists, and for links split by time if a tenth recur
            itemType:
              type: string
              description: The type of a list's items, which nodewise fills in
            transform:
              anyOf:
                - enum:
                    - none
                    - log
                  type: string
                - type: object
                  additionalProperties:
                    enum:
                      - none
                      - log
                    type: string
              description: Whether to learn the logarithm of a molecule's target, for all
                targets or by name. Answers keep the target's unit
          additionalProperties: false
        split:
          type: object
          properties:
            kind:
              enum:
                - given
                - random
                - time
                - group
                - scaffold
              type: string
              description: How to split. The default is `given` if the data has a split, then
                `time` if it has times, `scaffold` for molecules without 3D, or
                else `random`
            column:
              type: string
              description: The column of times or groups; for links, also of a given split
            train:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            val:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            test:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            seed:
              type: integer
              minimum: 0
              maximum: 9007199254740991
              description: The seed of the split; by default the job's
          additionalProperties: false
        features:
          type: object
          properties:
            columns:
              type: array
              items:
                type: string
              uniqueItems: true
              description: The input columns; by default all but the label, targets, times,
                groups and useless ones
            embedding:
              type: integer
              minimum: 1
              maximum: 4096
              description: The width of a vector learned for each node, beside any columns. By
                default 64 where there are none
            giveaways:
              enum:
                - omit
                - keep
              type: string
              description: Whether to read linked tables and columns that seem to have been
                written afterwards. They are omitted unless `columns` is given
            types:
              type: object
              description: The `columns`, `embedding` and `giveaways` of each other node type,
                by its name
              additionalProperties:
                type: object
                properties:
                  columns:
                    type: array
                    items:
                      type: string
                    uniqueItems: true
                    description: The input columns; by default all but the label, targets, times,
                      groups and useless ones
                  embedding:
                    type: integer
                    minimum: 1
                    maximum: 4096
                    description: The width of a vector learned for each node, beside any columns. By
                      default 64 where there are none
                  giveaways:
                    enum:
                      - omit
                      - keep
                    type: string
                    description: Whether to read linked tables and columns that seem to have been
                      written afterwards. They are omitted unless `columns` is
                      given
                additionalProperties: false
            edgeColumns:
              type: array
              items:
                type: string
              uniqueItems: true
              description: The edge columns that messages carry; by default all but the
                targets, times, splits and useless ones
            labels:
              type: boolean
              description: Use other examples' known targets as inputs. The model's file then
                holds them. For edges this is on unless `model.kind` is named
            degree:
              type: boolean
              description: Add each node's edge counts and summed weights, of its past if
                there are times. This is on if edges have weights or a feature
                is no number
            summaries:
              type: boolean
              description: Give each row of a linked table the count, recency, sums and means
                of the rows that belong to it; true by default
            bins:
              type: integer
              minimum: 0
              maximum: 64
              description: Also encode each number over up to this many quantile bins, which
                helps a model to find thresholds
            categories:
              type: integer
              minimum: 0
              maximum: 100000
              description: How many of a category's values get their own input, beyond the
                commonest 100. Above 0, their frequency is an input too
            clip:
              type: number
              minimum: 1
              maximum: 10
              description: With times, edge tasks or linked tables, keep inputs within this
                many standard deviations; by default 10
            scaling:
              enum:
                - auto
                - standard
                - row
                - none
              type: string
              description: "`auto` standardises the columns that need it, and `standard` all.
                `row` scales each row to a sum of 1, and `none` takes only
                numbers, unchanged"
          additionalProperties: false
        model:
          type: object
          properties:
            kind:
              enum:
                - sage
                - gcn
                - gat
                - gatv2
                - appnp
                - gcnii
                - gin
                - pna
                - rgcn
                - lightgcn
                - mlp
                - dmpnn
                - se3-transformer
              type: string
              description: >-
                - `sage`: GraphSAGE: a node's own row, and the mean of its
                neighbours'

                - `gcn`: GCN: a sum over a node and its neighbours, normalised
                by their degrees

                - `gat`: GAT: attention over the neighbours, in several heads

                - `gatv2`: GATv2: attention in which each node may rank its
                neighbours differently

                - `appnp`: APPNP: a perceptron's outputs, spread by personalised
                PageRank

                - `gcnii`: GCNII: a GCN that can be deep, since each layer mixes
                in the first state

                - `gin`: GIN: a perceptron of the sum over a node and its
                neighbours, which can count them

                - `pna`: PNA: the neighbours' mean, minimum, maximum and
                deviation, each scaled by the degree

                - `rgcn`: R-GCN: a matrix for each relation, which may be mixed
                from a few shared ones

                - `lightgcn`: LightGCN: the mean of an embedding and its spread
                over each number of hops

                - `mlp`: A perceptron of each node's own features, which reads
                no edge

                - `dmpnn`: D-MPNN: messages along a molecule's directed bonds,
                joined with its descriptors

                - `se3-transformer`: The SE(3)-Transformer: attention over atoms
                in 3D, whose answer no rotation changes
            layers:
              type: integer
              minimum: 1
              maximum: 128
              description: The number of rounds of message passing
            direction:
              enum:
                - both
                - undirected
                - in
              type: string
              description: Whether a node reads its incoming and outgoing edges with separate
                weights, with the same weights, or only the incoming
            pooling:
              enum:
                - max
                - mean
                - sum
              type: string
              description: How a molecule's atoms are combined into one row
            cutoff:
              type: number
              exclusiveMinimum: 0
              description: Join a molecule's atoms within this many ångström, in place of its
                bonds
            hidden:
              type: integer
              minimum: 1
              maximum: 16384
              description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                mlp, dmpnn: The width of a hidden layer, or of one attention
                head"
            dropout:
              type: number
              minimum: 0
              exclusiveMaximum: 1
              description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                mlp, dmpnn: The share of values dropped in training"
            dropInput:
              type: boolean
              description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                mlp: Apply dropout to the input too"
            residual:
              type: boolean
              description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                mlp: Each layer adds its input to its output, between two linear
                maps. dmpnn: Each round has weights of its own, and adds to the
                round before it"
            norm:
              anyOf:
                - enum:
                    - batch
                    - layer
                    - none
                  type: string
                - type: boolean
              description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                mlp, dmpnn: The normalisation before each activation.
                se3-transformer: Add a norm nonlinearity after each attention
                block"
            skip:
              type: boolean
              description: "sage, gat, gatv2, rgcn: Each layer adds its input, and each
                relation's mean of it"
            heads:
              type: integer
              minimum: 1
              maximum: 256
              description: "gat, gatv2: The number of attention heads in a hidden layer.
                se3-transformer: The number of attention heads"
            outputHeads:
              type: integer
              minimum: 1
              maximum: 256
              description: "gat, gatv2: The number of heads that the last layer averages"
            alpha:
              type: number
              minimum: 0
              maximum: 1
              description: "appnp, gcnii: The first state's share in each layer"
            theta:
              type: number
              exclusiveMinimum: 0
              description: "gcnii: Layer l mixes in its weights by ln(theta / l + 1)"
            sharedWeights:
              type: boolean
              description: "gcnii: Use one matrix for the neighbours and the first state"
            bases:
              type: integer
              minimum: 1
              maximum: 1024
              description: "rgcn: Mix each relation's matrix from this many shared ones; by
                default each has its own"
            descriptors:
              type: boolean
              description: "dmpnn: Read whole-molecule descriptors beside the atoms' pooled
                rows"
            fingerprint:
              type: boolean
              description: "dmpnn: Also read the molecule's Morgan fingerprint"
            maxima:
              type: boolean
              description: "dmpnn: Also read each column's largest value among the atoms"
            degrees:
              type: integer
              minimum: 1
              maximum: 4
              description: "se3-transformer: How many degrees its features have, counted from
                degree 0"
            channels:
              type: integer
              minimum: 1
              maximum: 1024
              description: "se3-transformer: The number of channels of each degree"
            channelsDiv:
              type: integer
              minimum: 1
              maximum: 1024
              description: "se3-transformer: Attention works on channels / channelsDiv
                channels"
            layerNorm:
              type: boolean
              description: "se3-transformer: Use layer normalisation in the radial networks"
          additionalProperties: false
        sampler:
          type: object
          properties:
            kind:
              enum:
                - neighbor
                - labor
                - ladies
                - poisson-ladies
                - gas
                - full
              type: string
              description: >-
                - `neighbor`: Each node draws a fixed number of its in-edges, as
                in GraphSAGE

                - `labor`: As many edges as neighbor on average, from fewer
                nodes, since a layer's nodes favour the same sources

                - `ladies`: Each layer draws a fixed budget of nodes, favouring
                those that many of its nodes hear

                - `poisson-ladies`: As ladies, but each node is drawn
                independently, so the budget is met on average

                - `gas`: GNNAutoScale: a batch is a few parts of the graph, and
                reads other nodes' latest outputs from histories

                - `full`: No sampling: every step computes the whole graph
            batchSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: The number of examples in a batch, over all ranks. For `gas` it
                counts parts
            dropLast:
              type: boolean
              description: Leave out an epoch's last, short batch, unless it is the only one
            fanouts:
              type: array
              items:
                type: integer
                minimum: -1
                maximum: 2147483647
                description: -1 keeps every edge
              minItems: 1
              maxItems: 128
              description: "neighbor, labor: How many edges each node draws in each layer,
                input layer first; -1 takes all"
            order:
              enum:
                - recent
                - uniform
              type: string
              description: "neighbor: With times, draw each node's latest edges, which is the
                default, or any of its earlier ones"
            vertexLimit:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: "neighbor, labor: Adapt the batch size to this many input nodes"
            prob:
              anyOf:
                - type: object
                  required:
                    - random
                  properties:
                    random:
                      type: object
                      required:
                        - zeroFraction
                      properties:
                        zeroFraction:
                          type: number
                          minimum: 0
                          maximum: 1
                          description: The share of edges that get zero
                      additionalProperties: false
                  additionalProperties: false
                - type: string
                  minLength: 1
                  maxLength: 200
                  description: A numeric edge column
              description: 'neighbor, labor, ladies, poisson-ladies: Draw edges in proportion
                to this edge column, or to random weights with `{"random":
                {"zeroFraction": 0.5}}`'
            mask:
              anyOf:
                - type: object
                  required:
                    - random
                  properties:
                    random:
                      type: object
                      required:
                        - zeroFraction
                      properties:
                        zeroFraction:
                          type: number
                          minimum: 0
                          maximum: 1
                          description: The share of edges that get zero
                      additionalProperties: false
                  additionalProperties: false
                - type: string
                  minLength: 1
                  maxLength: 200
                  description: A numeric edge column
              description: "neighbor, labor, ladies, poisson-ladies: Draw only the edges whose
                value is not zero. It is given as `prob` is"
            importanceSampling:
              type: integer
              minimum: -1
              maximum: 1000
              description: "labor: The number of iterations that make a batch read fewer nodes
                and more edges; -1 runs to convergence"
            layerDependency:
              type: boolean
              description: "labor: Favour the same nodes in every layer, so that a batch reads
                fewer"
            batchDependency:
              type: integer
              minimum: 0
              maximum: 2147483647
              description: "labor: Change the favoured nodes gradually over this many batches,
                which helps a cache; 0 never changes them"
            budgets:
              type: array
              items:
                type: integer
                minimum: -1
                maximum: 2147483647
                description: -1 keeps every edge
              minItems: 1
              maxItems: 128
              description: "ladies, poisson-ladies: How many nodes each layer draws, input
                layer first"
            parts:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: "gas: The number of parts that the graph is cut into"
            poolSize:
              type: integer
              minimum: 1
              maximum: 1024
              description: "gas: The number of pinned buffers that move histories to the GPU;
                by default as many as a step needs"
            bufferSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: "gas: The number of rows in each pinned buffer; by default 32 MiB
                of them"
          additionalProperties: false
        optimizer:
          type: object
          properties:
            kind:
              enum:
                - adam
                - adamw
                - sgd
              type: string
              description: The optimizer, as in PyTorch. `sgd` has no momentum
            learningRate:
              type: number
              exclusiveMinimum: 0
              description: The size of each update
            weightDecay:
              type: number
              minimum: 0
              description: How strongly weights are pulled towards zero
            otherWeightDecay:
              type: number
              minimum: 0
              description: The decay of the model's second group of weights, which is usually
                its last layer
            schedule:
              enum:
                - constant
                - cosine
              type: string
              description: With `cosine`, the learning rate falls to a tenth over the run
            accumulate:
              type: integer
              minimum: 1
              maximum: 65536
              description: The number of batches in one optimizer step
            averageSteps:
              type: integer
              minimum: 0
              maximum: 1000000
              description: Validate and keep a running average of the weights over about this
                many steps; 0 keeps none
            clipGradNorm:
              anyOf:
                - type: number
                  exclusiveMinimum: 0
                - type: "null"
              description: The largest norm of all gradients together; null sets no limit
          additionalProperties: false
        stop:
          type: object
          properties:
            epochs:
              type: integer
              minimum: 1
              maximum: 9007199254740991
              description: Stop after this many passes over the training examples
            steps:
              type: integer
              minimum: 1
              maximum: 9007199254740991
              description: Stop after this many optimizer steps
            seconds:
              type: number
              exclusiveMinimum: 0
              description: Stop after this many seconds
            minSteps:
              type: integer
              minimum: 0
              maximum: 9007199254740991
              description: Take this many steps before `patience` or `target` can stop the run
            target:
              type: number
              description: Stop once the validation score is this good
            patience:
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                  description: Epochs without a better validation score
                - type: "null"
              description: Stop after this many epochs without a better validation score; null
                never does
          additionalProperties: false
          description: Training stops at the first limit that it reaches. Giving one of
            `epochs`, `steps` and `seconds` drops the default for the others
        search:
          type: object
          properties:
            seconds:
              type: number
              exclusiveMinimum: 0
              description: The time for the whole job, final scoring included
            trials:
              type: integer
              minimum: 1
              maximum: 1000
              description: The most settings to try; by default 20 if `seconds` is not given
            space:
              type: object
              minProperties: 1
              maxProperties: 32
              description: 'The only fields to vary, such as `{"model.hidden": [16, 64]}`. A
                range is `{"min": 0.001, "max": 0.1, "log": true}`'
              additionalProperties:
                anyOf:
                  - type: array
                    items: {}
                    minItems: 1
                    maxItems: 32
                  - type: object
                    required:
                      - min
                      - max
                    properties:
                      min:
                        type: number
                      max:
                        type: number
                      log:
                        type: boolean
                        description: Draw the logarithm evenly, as suits a learning rate
                    additionalProperties: false
            fixed:
              type: array
              items:
                type: string
                maxLength: 100
              maxItems: 200
              description: The paths of the request's settings that every trial keeps; by
                default all that it gives
          additionalProperties: false
          description: Tries settings on the validation part alone, and stores the best
        checkpoint:
          type: object
          properties:
            keep:
              enum:
                - best
                - last
              type: string
              description: Which weights become the model
            everySeconds:
              type: number
              minimum: 0
              description: The time between checkpoints; by default 30
          additionalProperties: false
        runtime:
          type: object
          properties:
            backend:
              enum:
                - auto
                - cuda
                - tensorflow
                - cpu
                - js
              type: string
              description: What computes the job. `auto` takes the first that works of `cuda`,
                `cpu` and `js`
            precision:
              enum:
                - highest
                - high
                - medium
              type: string
              description: Whether training multiplies in float32, TF32 or bfloat16, if the
                hardware can. Scores always use float32
            device:
              type: integer
              minimum: 0
              maximum: 1023
              description: The GPU's number; by default the first that is free
            placement:
              enum:
                - device
                - pinned
                - host
              type: string
              description: Where `cuda` keeps the graph and the features; by default chosen by
                their size
            threads:
              type: integer
              minimum: 1
              maximum: 1024
              description: The number of threads; by default one for each core
            samplerWorkers:
              type: integer
              minimum: 0
              maximum: 64
              description: Threads that sample ahead; by default some start if sampling proves
                slow
            cacheSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: The number of feature rows to cache, on the GPU if there is one.
                Step events report `cache_miss`
            ranks:
              type: integer
              minimum: 1
              maximum: 4096
              description: The number of MPI processes that share each batch. Each takes one
                GPU, if there are GPUs
            partitioned:
              type: boolean
              description: Each rank holds only its part of the graph and the features
            precomputeBases:
              type: boolean
              description: Let the SE(3)-Transformer keep each molecule's spherical harmonics
                between epochs
          additionalProperties: false
        ensemble:
          type: integer
          minimum: 1
          maximum: 32
          description: How many models to average into the stored one; by default 1, or 5
            in a search
        refit:
          type: boolean
          description: After scoring, train again on all the data and store that model.
            The scores stay those of the first run
        baselines:
          type: boolean
          description: Also score simple models to compare with; true by default
        importance:
          type: boolean
          description: Measure what each column and relation adds to the score; by default
            as `baselines`
        logEvery:
          type: integer
          minimum: 1
          maximum: 9007199254740991
          description: Steps between step events; by default at most ten a second
        tags:
          type: object
          maxProperties: 100
          propertyNames:
            maxLength: 250
          description: Your own notes, returned with the job
          additionalProperties:
            type: string
            maxLength: 1000
        priority:
          type: integer
          minimum: -1000
          maximum: 1000
          description: Of queued jobs the highest starts first; by default 0
        webhook:
          type: string
          maxLength: 2000
          description: A URL that is sent a signed POST when the job ends. Its host must
            be in NODEWISE_WEBHOOK_HOSTS
      additionalProperties: false
      title: TrainRequest
    InferenceRequest:
      type: object
      required:
        - type
        - model
      properties:
        type:
          enum:
            - inference
          type: string
          description: An inference job scores many items into a file
        model:
          type: string
          minLength: 1
          maxLength: 200
          description: "The model to score with: its id, name (newest version),
            name@version or name@alias"
        dataset:
          type: string
          minLength: 1
          maxLength: 200
          description: A dataset's id, name (newest version) or name@version
        nodes:
          type: array
          items:
            type: string
          minItems: 1
          description: The ids to score; by default every node or molecule
        nodeType:
          type: string
          description: The type of the nodes; by default the task's, or its links' source
        asOf:
          anyOf:
            - type: string
              maxLength: 100
            - type: number
          description: Read the graph, and start a forecast, at this time; by default the
            item's own, or just after the last row
        topK:
          type: integer
          minimum: 1
          maximum: 10000
          description: The length of each node's list of best partners; by default 10
        known:
          enum:
            - include
            - exclude
          type: string
          description: Whether lists hold what the node is already linked to; by default
            as `task.repeats` says
        candidates:
          type: array
          items:
            type: string
          description: Lists hold only these ids. Any that the dataset lacks are skipped
        exclude:
          type: array
          items:
            type: string
          description: Lists hold none of these ids
        where:
          type: object
          description: "Keeps the rows that meet every condition. By column: a value, null
            for a blank, or any of `in`, `not`, `above` and `below`"
          additionalProperties:
            anyOf:
              - type: string
              - type: number
              - type: boolean
              - type: "null"
              - type: object
                properties:
                  in:
                    type: array
                    items:
                      anyOf:
                        - type: string
                        - type: number
                        - type: boolean
                        - type: "null"
                    minItems: 1
                    maxItems: 10000
                  not:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: array
                        items:
                          anyOf:
                            - type: string
                            - type: number
                            - type: boolean
                            - type: "null"
                        minItems: 1
                        maxItems: 10000
                  above:
                    anyOf:
                      - type: number
                      - type: string
                  below:
                    anyOf:
                      - type: number
                      - type: string
                additionalProperties: false
                minProperties: 1
        unknown:
          enum:
            - error
            - popular
          type: string
          description: "What an unknown node gets in place of its list: an error, by
            default, or the most linked partners"
        embeddings:
          type: boolean
          description: "Add each item's embedding: the last layer's input, a link model's
            output, or a molecule's pooled row"
        coverage:
          type: number
          exclusiveMinimum: 0
          exclusiveMaximum: 1
          description: Add `intervals`, or a `set`, that hold the truth for this share of
            items, by conformal prediction
        threshold:
          anyOf:
            - type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
            - type: object
              properties:
                precision:
                  type: number
                  exclusiveMinimum: 0
                  maximum: 1
                  description: The threshold with the most recall among those that have this
                    precision on the validation part
                recall:
                  type: number
                  exclusiveMinimum: 0
                  maximum: 1
                  description: The threshold with the most precision among those that have this
                    recall on the validation part
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
          description: A probability, or a precision or recall to reach, in place of the
            model's threshold
        explain:
          type: boolean
          description: Add each answer's causes, as the explain route gives them
        top:
          type: integer
          minimum: 1
          maximum: 100
          description: The most columns, edges or atoms in each explanation; by default 10
        target:
          type: string
          description: The class, label or target to explain; by default the predicted
            class, the likeliest label or the first target
        drawing:
          type: boolean
          description: "Add each molecule's `drawing`: its atoms' places in a picture"
        runtime:
          type: object
          properties:
            backend:
              enum:
                - auto
                - cuda
                - tensorflow
                - cpu
                - js
              type: string
              description: What computes the job. `auto` takes the first that works of `cuda`,
                `cpu` and `js`
            precision:
              enum:
                - highest
                - high
                - medium
              type: string
              description: Whether training multiplies in float32, TF32 or bfloat16, if the
                hardware can. Scores always use float32
            device:
              type: integer
              minimum: 0
              maximum: 1023
              description: The GPU's number; by default the first that is free
            placement:
              enum:
                - device
                - pinned
                - host
              type: string
              description: Where `cuda` keeps the graph and the features; by default chosen by
                their size
            threads:
              type: integer
              minimum: 1
              maximum: 1024
              description: The number of threads; by default one for each core
            samplerWorkers:
              type: integer
              minimum: 0
              maximum: 64
              description: Threads that sample ahead; by default some start if sampling proves
                slow
            cacheSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: The number of feature rows to cache, on the GPU if there is one.
                Step events report `cache_miss`
            ranks:
              type: integer
              minimum: 1
              maximum: 4096
              description: The number of MPI processes that share each batch. Each takes one
                GPU, if there are GPUs
            partitioned:
              type: boolean
              description: Each rank holds only its part of the graph and the features
            precomputeBases:
              type: boolean
              description: Let the SE(3)-Transformer keep each molecule's spherical harmonics
                between epochs
          additionalProperties: false
        tags:
          type: object
          maxProperties: 100
          propertyNames:
            maxLength: 250
          description: Your own notes, returned with the job
          additionalProperties:
            type: string
            maxLength: 1000
        priority:
          type: integer
          minimum: -1000
          maximum: 1000
          description: Of queued jobs the highest starts first; by default 0
        webhook:
          type: string
          maxLength: 2000
          description: A URL that is sent a signed POST when the job ends. Its host must
            be in NODEWISE_WEBHOOK_HOSTS
      additionalProperties: false
      title: InferenceRequest
    ProfileRequest:
      type: object
      required:
        - type
        - dataset
      properties:
        type:
          enum:
            - profile
          type: string
          description: A profile job times a sampler, and trains nothing
        dataset:
          type: string
          minLength: 1
          maxLength: 200
          description: A dataset's id, name (newest version) or name@version
        preset:
          enum:
            - labor
            - graphbolt
            - link-profile
            - gas
            - se3-qm9
          type: string
          description: A published set-up from GET /v1/presets, whose fields the request
            overrides one by one
        seed:
          type: integer
          minimum: 0
          maximum: 9007199254740991
          description: The seed of every random choice. One is drawn and recorded if it is
            left out
        task:
          type: object
          properties:
            kind:
              type: string
              description: What to predict. By default the target decides. Graph tasks are for
                molecules
              enum:
                - node-classification
                - node-regression
                - edge-classification
                - edge-regression
                - link-prediction
                - list-forecast
                - graph-classification
                - graph-regression
            nodeType:
              type: string
              description: The node type or table to predict for; by default the one with a
                label
            metric:
              type: string
              description: The validation score that picks the best epoch
              enum:
                - acc
                - macro_f1
                - ap
                - auc
                - loss
                - mae
                - rmse
                - r2
                - recall_20
                - ndcg_20
                - mrr
                - hits_10
                - map_20
                - log_mae
            target:
              anyOf:
                - type: string
                - type: array
                  items:
                    type: string
                  minItems: 1
                  uniqueItems: true
              description: The column or columns to predict; by default the dataset's label.
                For molecules, `*` is every numeric property
            classWeight:
              anyOf:
                - enum:
                    - none
                    - balanced
                  type: string
                - type: object
                  additionalProperties:
                    type: number
                    exclusiveMinimum: 0
                    maximum: 1000000
              description: What each class counts in the loss, also as weights by class. It is
                `balanced` by default if one class has 90% of the labels
            threshold:
              anyOf:
                - type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                - enum:
                    - validation
                  type: string
                - type: object
                  properties:
                    precision:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most recall among those that have this
                        precision on the validation part
                    recall:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most precision among those that have this
                        recall on the validation part
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
              description: 'The probability from which the rarer of two classes is predicted.
                `validation` finds the best F1, and `{"precision": 0.9}` or
                `{"recall": 0.8}` sets a goal'
            calibrate:
              type: boolean
              description: Correct the probabilities on the validation part. This is on by
                default, except under a preset without class weights
            unlabelled:
              type: array
              items:
                type: string
              maxItems: 100
              description: Target values that mean "no label", such as `["-1"]`. A target with
                a lone negative code needs it; `[]` keeps every value
            loss:
              type: string
              enum:
                - squared
                - absolute
                - tweedie
                - contrastive
                - bce
              description: In a regression, `squared` predicts means, `absolute` medians, and
                `tweedie` the means of amounts that are never negative and often
                zero. For links, `contrastive` is a softmax over cosines, and
                `bce` is binary cross-entropy
            asOf:
              enum:
                - own
                - end
              type: string
              description: Whether an example reads the graph as of its `own` time, or at the
                `end`, which suits only labels that are not about the future
            after:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: Added to each example's time, such as `30d` for a label that is
                judged 30 days after opening
            labelDelay:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: How long after its time a target is known. From then on it is an
                input of later examples
            forecast:
              type: object
              required:
                - of
                - table
                - window
              properties:
                of:
                  enum:
                    - count
                    - sum
                    - mean
                    - min
                    - max
                    - list
                  type: string
                  description: What is made of an entity's rows in the window. `list` ranks the
                    values of a reference
                table:
                  type: string
                  description: The table or relation whose rows are counted. It needs times
                column:
                  type: string
                  description: The column that is aggregated or listed. `count` takes none
                path:
                  type: array
                  items:
                    type: string
                  minItems: 1
                  maxItems: 32
                  description: The reference columns that lead from `table` to the entity; by
                    default the shortest way. From a relation, the first step is
                    `src` or `dst`
                window:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: How far ahead to look, such as `30d`. Rows in (t, t + window] count
                where:
                  type: object
                  description: "Keeps the rows that meet every condition. By column: a value, null
                    for a blank, or any of `in`, `not`, `above` and `below`"
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: object
                        properties:
                          in:
                            type: array
                            items:
                              anyOf:
                                - type: string
                                - type: number
                                - type: boolean
                                - type: "null"
                            minItems: 1
                            maxItems: 10000
                          not:
                            anyOf:
                              - type: string
                              - type: number
                              - type: boolean
                              - type: "null"
                              - type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                          above:
                            anyOf:
                              - type: number
                              - type: string
                          below:
                            anyOf:
                              - type: number
                              - type: string
                        additionalProperties: false
                        minProperties: 1
                above:
                  type: number
                  description: 'Makes it a classification: "1" when the aggregate is above this,
                    else "0"'
                active:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: Only entities with a row of `table` in this long before t are
                    examples
                every:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: The step between the times t; by default the window
              additionalProperties: false
              description: Makes the examples from a table, by what each entity's rows amount
                to after a time t
            spreadResiduals:
              type: boolean
              description: Correct answers by the errors of nearby training nodes, if
                validation shows a gain. The model's file then holds their ids
                and errors
            relation:
              type: array
              items:
                type: string
              minItems: 3
              maxItems: 3
              description: The edges to predict, as [source type, name, destination type]; by
                default the largest relation
            negatives:
              type: integer
              minimum: 0
              maximum: 1000
              description: How many random non-links are drawn for each link; 3 unless the
                batch shares its negatives
            sharedNegatives:
              type: integer
              minimum: 0
              maximum: 65536
              description: How many destinations all of a batch's links are compared with; 512
                under `contrastive`
            negativeGroups:
              type: integer
              minimum: 1
              maximum: 4096
              description: Under `contrastive`, divide a batch into this many groups, each
                with its own shared negatives
            sharedFrom:
              enum:
                - catalogue
                - batch
              type: string
              description: Whether shared negatives come from all destinations, or from the
                batch's
            exclude:
              enum:
                - pair
                - none
                - self
                - reverse-id
                - reverse-types
              type: string
              description: Which edges of the links that it predicts a batch may not read.
                `pair`, the default, hides all that join their ends. The others
                are DGL's
            decoder:
              enum:
                - dot
                - distmult
                - neighbors
              type: string
              description: How a link's two ends are scored. `neighbors` also reads what they
                have in common
            recency:
              type: boolean
              description: Let a link's score count its destination's recent links; true by
                default where links have times
            temperature:
              type: number
              exclusiveMinimum: 0
              description: What the `contrastive` loss divides cosines by
            repeats:
              type: boolean
              description: Whether items that a node has had before count. By default they do
                for lists, and for links split by time if a tenth recur
            itemType:
              type: string
              description: The type of a list's items, which nodewise fills in
            transform:
              anyOf:
                - enum:
                    - none
                    - log
                  type: string
                - type: object
                  additionalProperties:
                    enum:
                      - none
                      - log
                    type: string
              description: Whether to learn the logarithm of a molecule's target, for all
                targets or by name. Answers keep the target's unit
          additionalProperties: false
        split:
          type: object
          properties:
            kind:
              enum:
                - given
                - random
                - time
                - group
                - scaffold
              type: string
              description: How to split. The default is `given` if the data has a split, then
                `time` if it has times, `scaffold` for molecules without 3D, or
                else `random`
            column:
              type: string
              description: The column of times or groups; for links, also of a given split
            train:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            val:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            test:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            seed:
              type: integer
              minimum: 0
              maximum: 9007199254740991
              description: The seed of the split; by default the job's
          additionalProperties: false
        sampler:
          type: object
          properties:
            kind:
              enum:
                - neighbor
                - labor
                - ladies
                - poisson-ladies
                - gas
                - full
              type: string
              description: >-
                - `neighbor`: Each node draws a fixed number of its in-edges, as
                in GraphSAGE

                - `labor`: As many edges as neighbor on average, from fewer
                nodes, since a layer's nodes favour the same sources

                - `ladies`: Each layer draws a fixed budget of nodes, favouring
                those that many of its nodes hear

                - `poisson-ladies`: As ladies, but each node is drawn
                independently, so the budget is met on average

                - `gas`: GNNAutoScale: a batch is a few parts of the graph, and
                reads other nodes' latest outputs from histories

                - `full`: No sampling: every step computes the whole graph
            batchSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: The number of examples in a batch, over all ranks. For `gas` it
                counts parts
            dropLast:
              type: boolean
              description: Leave out an epoch's last, short batch, unless it is the only one
            fanouts:
              type: array
              items:
                type: integer
                minimum: -1
                maximum: 2147483647
                description: -1 keeps every edge
              minItems: 1
              maxItems: 128
              description: "neighbor, labor: How many edges each node draws in each layer,
                input layer first; -1 takes all"
            order:
              enum:
                - recent
                - uniform
              type: string
              description: "neighbor: With times, draw each node's latest edges, which is the
                default, or any of its earlier ones"
            vertexLimit:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: "neighbor, labor: Adapt the batch size to this many input nodes"
            prob:
              anyOf:
                - type: object
                  required:
                    - random
                  properties:
                    random:
                      type: object
                      required:
                        - zeroFraction
                      properties:
                        zeroFraction:
                          type: number
                          minimum: 0
                          maximum: 1
                          description: The share of edges that get zero
                      additionalProperties: false
                  additionalProperties: false
                - type: string
                  minLength: 1
                  maxLength: 200
                  description: A numeric edge column
              description: 'neighbor, labor, ladies, poisson-ladies: Draw edges in proportion
                to this edge column, or to random weights with `{"random":
                {"zeroFraction": 0.5}}`'
            mask:
              anyOf:
                - type: object
                  required:
                    - random
                  properties:
                    random:
                      type: object
                      required:
                        - zeroFraction
                      properties:
                        zeroFraction:
                          type: number
                          minimum: 0
                          maximum: 1
                          description: The share of edges that get zero
                      additionalProperties: false
                  additionalProperties: false
                - type: string
                  minLength: 1
                  maxLength: 200
                  description: A numeric edge column
              description: "neighbor, labor, ladies, poisson-ladies: Draw only the edges whose
                value is not zero. It is given as `prob` is"
            importanceSampling:
              type: integer
              minimum: -1
              maximum: 1000
              description: "labor: The number of iterations that make a batch read fewer nodes
                and more edges; -1 runs to convergence"
            layerDependency:
              type: boolean
              description: "labor: Favour the same nodes in every layer, so that a batch reads
                fewer"
            batchDependency:
              type: integer
              minimum: 0
              maximum: 2147483647
              description: "labor: Change the favoured nodes gradually over this many batches,
                which helps a cache; 0 never changes them"
            budgets:
              type: array
              items:
                type: integer
                minimum: -1
                maximum: 2147483647
                description: -1 keeps every edge
              minItems: 1
              maxItems: 128
              description: "ladies, poisson-ladies: How many nodes each layer draws, input
                layer first"
            parts:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: "gas: The number of parts that the graph is cut into"
            poolSize:
              type: integer
              minimum: 1
              maximum: 1024
              description: "gas: The number of pinned buffers that move histories to the GPU;
                by default as many as a step needs"
            bufferSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: "gas: The number of rows in each pinned buffer; by default 32 MiB
                of them"
          additionalProperties: false
        stop:
          type: object
          properties:
            epochs:
              type: integer
              minimum: 1
              maximum: 9007199254740991
              description: Stop after this many passes over the training examples
            steps:
              type: integer
              minimum: 1
              maximum: 9007199254740991
              description: Stop after this many optimizer steps
            seconds:
              type: number
              exclusiveMinimum: 0
              description: Stop after this many seconds
          additionalProperties: false
          description: When to stop; by default after 100 steps or 5 seconds
        runtime:
          type: object
          properties:
            backend:
              enum:
                - auto
                - cuda
                - tensorflow
                - cpu
                - js
              type: string
              description: What computes the job. `auto` takes the first that works of `cuda`,
                `cpu` and `js`
            precision:
              enum:
                - highest
                - high
                - medium
              type: string
              description: Whether training multiplies in float32, TF32 or bfloat16, if the
                hardware can. Scores always use float32
            device:
              type: integer
              minimum: 0
              maximum: 1023
              description: The GPU's number; by default the first that is free
            placement:
              enum:
                - device
                - pinned
                - host
              type: string
              description: Where `cuda` keeps the graph and the features; by default chosen by
                their size
            threads:
              type: integer
              minimum: 1
              maximum: 1024
              description: The number of threads; by default one for each core
            samplerWorkers:
              type: integer
              minimum: 0
              maximum: 64
              description: Threads that sample ahead; by default some start if sampling proves
                slow
            cacheSize:
              type: integer
              minimum: 1
              maximum: 2147483647
              description: The number of feature rows to cache, on the GPU if there is one.
                Step events report `cache_miss`
            ranks:
              type: integer
              minimum: 1
              maximum: 4096
              description: The number of MPI processes that share each batch. Each takes one
                GPU, if there are GPUs
            partitioned:
              type: boolean
              description: Each rank holds only its part of the graph and the features
            precomputeBases:
              type: boolean
              description: Let the SE(3)-Transformer keep each molecule's spherical harmonics
                between epochs
          additionalProperties: false
        check:
          type: boolean
          description: Verify every batch against the stored graph
        dump:
          type: integer
          minimum: 0
          maximum: 10000
          description: Write this many batches to /output, as JSON lines of `seeds` and
            `blocks`, input layer first
        logEvery:
          type: integer
          minimum: 1
          maximum: 9007199254740991
          description: Steps between step events; by default at most ten a second
        tags:
          type: object
          maxProperties: 100
          propertyNames:
            maxLength: 250
          description: Your own notes, returned with the job
          additionalProperties:
            type: string
            maxLength: 1000
        priority:
          type: integer
          minimum: -1000
          maximum: 1000
          description: Of queued jobs the highest starts first; by default 0
        webhook:
          type: string
          maxLength: 2000
          description: A URL that is sent a signed POST when the job ends. Its host must
            be in NODEWISE_WEBHOOK_HOSTS
      additionalProperties: false
      title: ProfileRequest
    Comparison:
      type: object
      required:
        - model
        - verdict
        - detail
        - examples
      properties:
        model:
          type: string
          description: The id of the model that `compare` named
        verdict:
          enum:
            - no-worse
            - worse
            - too-few
            - unknown
          type: string
          description: Of the job's model. A comparison takes 100 examples, 10 of them
            outside the commonest class
        detail:
          type: string
          description: The same in words
        examples:
          type: integer
          description: The test examples that neither model was trained or validated on
        after:
          type: string
          description: "Where examples have times: these are all later than this"
        metric:
          type: string
          description: "`task.metric`, unless served answers do not give that"
        score:
          type: number
          description: Of the job's held-out run, before any refit
        comparedScore:
          type: number
          description: Of the stored model, on the same examples
      title: Comparison
    Trial:
      type: object
      required:
        - number
        - changes
        - spec
        - val
        - seconds
        - status
      properties:
        number:
          type: integer
          description: From 1, in the order in which the trials began
        changes:
          type: object
          description: What it adds to the request, by fields' paths
          additionalProperties: {}
        spec:
          $ref: "#/components/schemas/TrainRequest"
        val:
          type: object
          additionalProperties:
            anyOf:
              - type: number
              - type: "null"
        seconds:
          type: number
        status:
          enum:
            - succeeded
            - pruned
            - timed-out
            - failed
          type: string
          description: One that was pruned as hopeless, or that ran out of time, has the
            scores of its best epoch so far
        error:
          type: string
      title: Trial
    Importance:
      type: object
      required:
        - drop
      properties:
        column:
          type: string
        nodeType:
          type: string
          description: The column's type or table, where there are several
        relation:
          type: string
          description: Alone, all its edges. With `column`, a column of its edges
        drop:
          type: number
          description: How much worse `task.metric` is without it
      title: Importance
    Drift:
      type: object
      required:
        - column
        - distance
      properties:
        column:
          type: string
        nodeType:
          type: string
          description: The column's type or table, where there are several
        relation:
          type: string
          description: Of a column of edges
        distance:
          type: number
          description: From 0, where it is distributed as in training, to 1
      title: Drift
    JobResult:
      type: object
      required:
        - backend
        - timing
        - peakMemoryBytes
        - peakTensorBytes
      properties:
        model:
          type: string
          description: The id of the model that a train job made
        backend:
          type: string
        device:
          type: string
          description: The GPU's name
        placement:
          type: string
          description: Where `cuda` kept the graph and the features
        steps:
          type: integer
        epochs:
          type: integer
        stopReason:
          enum:
            - epochs
            - steps
            - seconds
            - patience
            - target
          type: string
        best:
          type: object
          required:
            - epoch
            - step
          properties:
            epoch:
              type: integer
            step:
              type: integer
        metrics:
          type: object
          properties:
            train:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
            val:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
            test:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
          description: From exact inference with the stored weights; a split without nodes
            is left out. Links with task.repeats also have `new_recall_20`,
            `new_ndcg_20`, `repeated_recall_20` and `repeated_ndcg_20`
        members:
          type: array
          items:
            type: object
            required:
              - spec
              - steps
              - epochs
            properties:
              spec:
                $ref: "#/components/schemas/TrainRequest"
              steps:
                type: integer
              epochs:
                type: integer
              best:
                type: object
                required:
                  - epoch
                  - step
                properties:
                  epoch:
                    type: integer
                  step:
                    type: integer
              val:
                type: object
                additionalProperties:
                  anyOf:
                    - type: number
                    - type: "null"
          description: Of an ensemble. The job's `steps` and `epochs` are the sums of theirs
        refit:
          type: object
          required:
            - examples
            - steps
            - seconds
          properties:
            examples:
              type: integer
            steps:
              type: integer
            seconds:
              type: number
          description: The training on all parts that made the stored weights
        comparison:
          $ref: "#/components/schemas/Comparison"
        trials:
          type: array
          items:
            $ref: "#/components/schemas/Trial"
          description: Of a search
        chosenTrials:
          type: array
          items:
            type: integer
          description: The numbers of the trials that the model is made of, the winner first
        baselines:
          type: object
          description: "Test scores to beat: `majority` or `mean`, `last`, which repeats
            the node's last window or label, `mlp`, which reads no edge,
            `neighborMeans`, which reads fixed means of the neighbours, for
            molecules `fingerprint`, a kernel ridge regression on Morgan
            fingerprints and descriptors, and for links `popular` and
            `neighbors`, which is item-kNN, or Adamic-Adar within one type. With
            task.repeats, `frequent` puts the earlier partners of a source
            first. The two perceptrons also have their `steps`, and `sampled` is
            the number of nodes scored, where that is not all"
          additionalProperties:
            type: object
            additionalProperties:
              anyOf:
                - type: number
                - type: "null"
        classes:
          type: object
          description: Each class's or label's test precision, recall, f1 and support,
            where there are at most 1,000
          additionalProperties:
            type: object
            additionalProperties:
              anyOf:
                - type: number
                - type: "null"
        targets:
          type: object
          description: "Of 2 to 2,000 numeric targets, or labels that are ranked: each
            one's test scores, and the `count` of its test values"
          additionalProperties:
            type: object
            additionalProperties:
              anyOf:
                - type: number
                - type: "null"
        confusion:
          type: object
          required:
            - classes
            - counts
          properties:
            classes:
              type: array
              items:
                type: string
            counts:
              type: array
              items:
                type: array
                items:
                  type: integer
          description: "Of the test items, for at most 100 classes:
            counts[actual][predicted]"
        scatter:
          type: array
          items:
            type: object
            required:
              - target
              - measured
              - predicted
            properties:
              target:
                type: string
              measured:
                type: array
                items:
                  type: number
              predicted:
                type: array
                items:
                  type: number
          description: "Regression: an even sample of at most 256 test items, for each of
            the first 16 targets"
        threshold:
          type: object
          required:
            - class
            - probability
          properties:
            class:
              type: string
            probability:
              type: number
            validation:
              type: object
              required:
                - precision
                - recall
              properties:
                precision:
                  type: number
                recall:
                  type: number
              description: "In the result of a job that asked for a precision or a recall:
                what it got"
          description: That class is predicted from this probability on
        coverage:
          type: object
          required:
            - level
            - reached
            - count
          properties:
            level:
              type: number
            reached:
              type: number
              description: The share of the test values that were covered
            count:
              type: integer
              description: Those values; a large test part is sampled
            width:
              type: number
              description: The intervals' mean width, in the target's unit
            size:
              type: number
              description: The sets' mean size
            targets:
              type: object
              description: Of 2 to 2,000 targets
              additionalProperties:
                type: object
                required:
                  - reached
                  - count
                  - width
                properties:
                  reached:
                    type: number
                    description: The share of the test values that were covered
                  count:
                    type: integer
                    description: Those values; a large test part is sampled
                  width:
                    type: number
                    description: The intervals' mean width, in the target's unit
          description: "How the intervals or sets of `coverage: 0.9` did on the test part"
        curves:
          type: object
          required:
            - precisionRecall
            - reliability
          properties:
            class:
              type: string
              description: "Of two classes: the rarer, which both curves are about"
            precisionRecall:
              type: array
              items:
                type: object
                required:
                  - threshold
                  - precision
                  - recall
                properties:
                  threshold:
                    type: number
                  precision:
                    type: number
                  recall:
                    type: number
              description: At most 50 points, by rising recall. More than two classes, and
                labels, are pooled
            reliability:
              type: array
              items:
                type: object
                required:
                  - probability
                  - frequency
                  - count
                properties:
                  probability:
                    type: number
                  frequency:
                    type: number
                  count:
                    type: integer
              description: "For each tenth of probability that occurs: the mean that was
                stated, and how often it came true"
          description: Of a classification, on the test part, or else the validation part
        importance:
          type: array
          items:
            $ref: "#/components/schemas/Importance"
          description: The validation score lost without each input that was measured, the
            largest first
        drift:
          type: array
          items:
            $ref: "#/components/schemas/Drift"
          description: "Of an inference job: how far each input column has moved since
            training, the largest first"
        spreadResiduals:
          type: object
          required:
            - hops
            - decay
            - strength
          properties:
            hops:
              type: integer
              minimum: 0
              maximum: 64
              description: How far they reach; 0 where none are spread
            decay:
              type: number
              minimum: -1
              maximum: 1
              description: What each hop multiplies them by
            strength:
              type: number
              description: The multiple of them that is added to the outputs
          description: "Under task.spreadResiduals: how validation chose to spread the
            training nodes' errors"
        readsLabels:
          type: boolean
          description: "Under features.labels, for nodes without times: whether validation
            chose that answers read the training targets"
        neighborWeight:
          type: object
          required:
            - statistic
            - weight
          properties:
            statistic:
              enum:
                - adamicAdar
                - resourceAllocation
                - commonNeighbors
                - itemKnn
              type: string
            weight:
              type: number
          description: "The `neighbors` decoder, as validation chose it: a pair's score
            gains weight × √statistic"
        evaluationNegatives:
          type: integer
          description: "Links: the non-links that each positive is ranked among, for auc,
            mrr and hits_10"
        evaluatedSources:
          type: integer
          description: "Links, on a large graph: the test scores are over a fixed sample
            of at most this many sources"
        sampled:
          type: object
          required:
            - nodes
            - edges
          properties:
            nodes:
              type: array
              items:
                type: number
            edges:
              type: array
              items:
                type: number
          description: Means over the steps, input layer first
        partition:
          type: object
          required:
            - partitioner
            - parts
            - cut
            - reused
          properties:
            partitioner:
              enum:
                - metis
                - built-in
              type: string
            parts:
              type: integer
            cut:
              type: integer
              description: Stored edges whose ends lie in different parts
            reused:
              type: boolean
              description: Whether an earlier job or attempt computed it
          description: Under the gas sampler, or `runtime.partitioned`
        bytesPerStep:
          type: integer
          description: "On several ranks: what rank 0 hands to the others in a mean step"
        allReduce:
          enum:
            - nccl
            - mpi
          type: string
          description: "On several ranks: what summed the gradients"
        heldShares:
          type: array
          items:
            type: number
          description: "Partitioned: each rank's bytes of graph, features and partition
            book, over the whole graph's and features'"
        ranks:
          type: array
          items:
            type: object
            required:
              - items
              - localItems
              - sampleSeconds
            properties:
              items:
                type: integer
                description: Seeds sampled over the whole run
              localItems:
                type: integer
                description: Those of them that the rank's own part of the graph holds
              sampleSeconds:
                type: number
                description: Spent sampling, checks and dumps left out
          description: "Of a profile job: one entry for each process"
        rows:
          type: integer
          description: Rows in the job's output
        timing:
          type: object
          properties:
            stepSeconds:
              type: number
              description: Mean wall time of a step after the first three, validation left out
            sampleSeconds:
              type: number
              description: "Of a profile job: all its sampling"
            trainSeconds:
              type: number
              description: The steps, their validation, and calibration
            searchSeconds:
              type: number
              description: "Of a search: all that counts against its budget"
            baselineSeconds:
              type: number
            importanceSeconds:
              type: number
            inferenceSeconds:
              type: number
              description: The final exact pass
        peakMemoryBytes:
          type: integer
          description: The job process's peak resident size, less mapped files
        peakTensorBytes:
          type: integer
          description: The most that tensors held at once, features and histories left out
      title: JobResult
    Job:
      type: object
      required:
        - id
        - type
        - status
        - dataset
        - target
        - spec
        - progress
        - checkpoint
        - resumedFrom
        - attempts
        - worker
        - warnings
        - error
        - result
        - createdAt
        - startedAt
        - endedAt
        - runSeconds
      properties:
        id:
          type: string
        type:
          enum:
            - train
            - inference
            - profile
          type: string
        status:
          enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
          type: string
        dataset:
          anyOf:
            - type: object
              required:
                - id
                - name
                - version
              properties:
                id:
                  type: string
                name:
                  type: string
                version:
                  type: integer
              description: The version that the job reads; null once it has been deleted
            - type: "null"
        target:
          anyOf:
            - type: string
              description: What the job or its model predicts, in a few words for people
            - type: "null"
        spec:
          anyOf:
            - $ref: "#/components/schemas/TrainRequest"
            - $ref: "#/components/schemas/InferenceRequest"
            - $ref: "#/components/schemas/ProfileRequest"
          description: The request, with every default filled in
        progress:
          anyOf:
            - type: object
              required:
                - epoch
                - step
                - fraction
              properties:
                epoch:
                  type: integer
                step:
                  type: integer
                fraction:
                  type: number
            - type: "null"
        checkpoint:
          anyOf:
            - type: object
              required:
                - epoch
                - step
              properties:
                epoch:
                  type: integer
                step:
                  type: integer
                best:
                  type: object
                  required:
                    - epoch
                    - step
                  properties:
                    epoch:
                      type: integer
                    step:
                      type: integer
            - type: "null"
        resumedFrom:
          anyOf:
            - type: string
              description: The job that succeeded, and that this one takes further
            - type: "null"
        attempts:
          type: integer
          description: Times that a worker has started the job
        worker:
          anyOf:
            - type: object
              required:
                - id
                - host
                - pid
              properties:
                id:
                  type: string
                host:
                  type: string
                pid:
                  type: integer
              description: The one that runs it, or ran it last
            - type: "null"
        warnings:
          type: array
          items:
            type: string
        error:
          anyOf:
            - $ref: "#/components/schemas/Problem"
            - type: "null"
        result:
          anyOf:
            - $ref: "#/components/schemas/JobResult"
            - type: "null"
        createdAt:
          type: string
          format: date-time
        startedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        endedAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        runSeconds:
          type: number
          description: How long its attempts have run, without the time spent queued,
            cancelled or failed
      title: Job
      description: A job as it stands
      examples:
        - id: job_9d41c07be2a6485f13aa
          type: train
          status: running
          dataset:
            id: ds_5f0c1e9a7b3d42688c1d
            name: cora
            version: 1
          target: label
          spec:
            type: train
            dataset: ds_5f0c1e9a7b3d42688c1d
            name: cora
            seed: 0
          progress:
            epoch: 12
            step: 12
            fraction: 0.06
          checkpoint:
            epoch: 10
            step: 10
            best:
              epoch: 9
              step: 9
          resumedFrom: null
          attempts: 1
          worker:
            id: wrk_3b7e90c1d2a45f6e8a10
            host: node-7
            pid: 4120
          warnings: []
          error: null
          result: null
          createdAt: 2025-03-01T09:31:00.000Z
          startedAt: 2025-03-01T09:31:00.020Z
          endedAt: null
          runSeconds: 1.25
    DryRun:
      type: object
      required:
        - spec
        - estimate
        - warnings
      properties:
        spec:
          anyOf:
            - $ref: "#/components/schemas/TrainRequest"
            - $ref: "#/components/schemas/InferenceRequest"
            - $ref: "#/components/schemas/ProfileRequest"
          description: The request, with every default filled in
        estimate:
          type: object
          required:
            - peakMemoryBytes
            - stepsPerEpoch
          properties:
            peakMemoryBytes:
              type: integer
              description: Of the job's process, less mapped files
            stepsPerEpoch:
              type: integer
              description: At the first batch size; 0 for an inference job
        warnings:
          type: array
          items:
            type: string
      title: DryRun
      description: What a job would run, and what it would take
    ResumeRequest:
      type: object
      properties:
        stop:
          type: object
          properties:
            epochs:
              type: integer
              minimum: 1
              maximum: 9007199254740991
              description: Stop after this many passes over the training examples
            steps:
              type: integer
              minimum: 1
              maximum: 9007199254740991
              description: Stop after this many optimizer steps
            seconds:
              type: number
              exclusiveMinimum: 0
              description: Stop after this many seconds
            minSteps:
              type: integer
              minimum: 0
              maximum: 9007199254740991
              description: Take this many steps before `patience` or `target` can stop the run
            target:
              type: number
              description: Stop once the validation score is this good
            patience:
              anyOf:
                - type: integer
                  minimum: 1
                  maximum: 9007199254740991
                  description: Epochs without a better validation score
                - type: "null"
              description: Stop after this many epochs without a better validation score; null
                never does
          additionalProperties: false
          description: Training stops at the first limit that it reaches. Giving one of
            `epochs`, `steps` and `seconds` drops the default for the others
        shorten:
          type: boolean
          description: Allow a `stop` that ends an unfinished job sooner than its own
      additionalProperties: false
      title: ResumeRequest
      description: "`stop` counts from the start of the run, and overrides the job's
        own field by field"
    Choices:
      type: object
      required:
        - presets
        - models
      properties:
        task:
          type: object
          properties:
            kind:
              type: string
              description: What to predict. By default the target decides. Graph tasks are for
                molecules
              enum:
                - node-classification
                - node-regression
                - edge-classification
                - edge-regression
                - link-prediction
                - list-forecast
                - graph-classification
                - graph-regression
            nodeType:
              type: string
              description: The node type or table to predict for; by default the one with a
                label
            metric:
              type: string
              description: The validation score that picks the best epoch
              enum:
                - acc
                - macro_f1
                - ap
                - auc
                - loss
                - mae
                - rmse
                - r2
                - recall_20
                - ndcg_20
                - mrr
                - hits_10
                - map_20
                - log_mae
            target:
              anyOf:
                - type: string
                - type: array
                  items:
                    type: string
                  minItems: 1
                  uniqueItems: true
              description: The column or columns to predict; by default the dataset's label.
                For molecules, `*` is every numeric property
            classWeight:
              anyOf:
                - enum:
                    - none
                    - balanced
                  type: string
                - type: object
                  additionalProperties:
                    type: number
                    exclusiveMinimum: 0
                    maximum: 1000000
              description: What each class counts in the loss, also as weights by class. It is
                `balanced` by default if one class has 90% of the labels
            threshold:
              anyOf:
                - type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                - enum:
                    - validation
                  type: string
                - type: object
                  properties:
                    precision:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most recall among those that have this
                        precision on the validation part
                    recall:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most precision among those that have this
                        recall on the validation part
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
              description: 'The probability from which the rarer of two classes is predicted.
                `validation` finds the best F1, and `{"precision": 0.9}` or
                `{"recall": 0.8}` sets a goal'
            calibrate:
              type: boolean
              description: Correct the probabilities on the validation part. This is on by
                default, except under a preset without class weights
            unlabelled:
              type: array
              items:
                type: string
              maxItems: 100
              description: Target values that mean "no label", such as `["-1"]`. A target with
                a lone negative code needs it; `[]` keeps every value
            loss:
              type: string
              enum:
                - squared
                - absolute
                - tweedie
                - contrastive
                - bce
              description: In a regression, `squared` predicts means, `absolute` medians, and
                `tweedie` the means of amounts that are never negative and often
                zero. For links, `contrastive` is a softmax over cosines, and
                `bce` is binary cross-entropy
            asOf:
              enum:
                - own
                - end
              type: string
              description: Whether an example reads the graph as of its `own` time, or at the
                `end`, which suits only labels that are not about the future
            after:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: Added to each example's time, such as `30d` for a label that is
                judged 30 days after opening
            labelDelay:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: How long after its time a target is known. From then on it is an
                input of later examples
            forecast:
              type: object
              required:
                - of
                - table
                - window
              properties:
                of:
                  enum:
                    - count
                    - sum
                    - mean
                    - min
                    - max
                    - list
                  type: string
                  description: What is made of an entity's rows in the window. `list` ranks the
                    values of a reference
                table:
                  type: string
                  description: The table or relation whose rows are counted. It needs times
                column:
                  type: string
                  description: The column that is aggregated or listed. `count` takes none
                path:
                  type: array
                  items:
                    type: string
                  minItems: 1
                  maxItems: 32
                  description: The reference columns that lead from `table` to the entity; by
                    default the shortest way. From a relation, the first step is
                    `src` or `dst`
                window:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: How far ahead to look, such as `30d`. Rows in (t, t + window] count
                where:
                  type: object
                  description: "Keeps the rows that meet every condition. By column: a value, null
                    for a blank, or any of `in`, `not`, `above` and `below`"
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: object
                        properties:
                          in:
                            type: array
                            items:
                              anyOf:
                                - type: string
                                - type: number
                                - type: boolean
                                - type: "null"
                            minItems: 1
                            maxItems: 10000
                          not:
                            anyOf:
                              - type: string
                              - type: number
                              - type: boolean
                              - type: "null"
                              - type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                          above:
                            anyOf:
                              - type: number
                              - type: string
                          below:
                            anyOf:
                              - type: number
                              - type: string
                        additionalProperties: false
                        minProperties: 1
                above:
                  type: number
                  description: 'Makes it a classification: "1" when the aggregate is above this,
                    else "0"'
                active:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: Only entities with a row of `table` in this long before t are
                    examples
                every:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: The step between the times t; by default the window
              additionalProperties: false
              description: Makes the examples from a table, by what each entity's rows amount
                to after a time t
            spreadResiduals:
              type: boolean
              description: Correct answers by the errors of nearby training nodes, if
                validation shows a gain. The model's file then holds their ids
                and errors
            relation:
              type: array
              items:
                type: string
              minItems: 3
              maxItems: 3
              description: The edges to predict, as [source type, name, destination type]; by
                default the largest relation
            negatives:
              type: integer
              minimum: 0
              maximum: 1000
              description: How many random non-links are drawn for each link; 3 unless the
                batch shares its negatives
            sharedNegatives:
              type: integer
              minimum: 0
              maximum: 65536
              description: How many destinations all of a batch's links are compared with; 512
                under `contrastive`
            negativeGroups:
              type: integer
              minimum: 1
              maximum: 4096
              description: Under `contrastive`, divide a batch into this many groups, each
                with its own shared negatives
            sharedFrom:
              enum:
                - catalogue
                - batch
              type: string
              description: Whether shared negatives come from all destinations, or from the
                batch's
            exclude:
              enum:
                - pair
                - none
                - self
                - reverse-id
                - reverse-types
              type: string
              description: Which edges of the links that it predicts a batch may not read.
                `pair`, the default, hides all that join their ends. The others
                are DGL's
            decoder:
              enum:
                - dot
                - distmult
                - neighbors
              type: string
              description: How a link's two ends are scored. `neighbors` also reads what they
                have in common
            recency:
              type: boolean
              description: Let a link's score count its destination's recent links; true by
                default where links have times
            temperature:
              type: number
              exclusiveMinimum: 0
              description: What the `contrastive` loss divides cosines by
            repeats:
              type: boolean
              description: Whether items that a node has had before count. By default they do
                for lists, and for links split by time if a tenth recur
            itemType:
              type: string
              description: The type of a list's items, which nodewise fills in
            transform:
              anyOf:
                - enum:
                    - none
                    - log
                  type: string
                - type: object
                  additionalProperties:
                    enum:
                      - none
                      - log
                    type: string
              description: Whether to learn the logarithm of a molecule's target, for all
                targets or by name. Answers keep the target's unit
          additionalProperties: false
        refusal:
          $ref: "#/components/schemas/Problem"
        presets:
          type: array
          items:
            type: string
          description: The values of `preset` that work with the job's other fields
        models:
          type: array
          items:
            type: string
          description: The values of `model.kind` that work with the job's other fields
      title: Choices
      description: What a train job may name. It has the job's `task` with its
        defaults filled in, or else the `refusal`
    Delivery:
      type: object
      required:
        - id
        - outlet
        - status
        - failures
        - error
        - run
        - lastTryAt
        - nextTryAt
      properties:
        id:
          type: string
          description: For a webhook, its `webhook-id` header
        outlet:
          enum:
            - tensorboard
            - mlflow
            - webhook
          type: string
        status:
          enum:
            - pending
            - delivered
            - failed
          type: string
          description: "`pending` while there is more to send, `failed` once it has been
            given up"
        failures:
          type: integer
          description: Tries that have failed since the last that worked
        error:
          anyOf:
            - type: string
              description: Why the last try failed
            - type: "null"
        run:
          anyOf:
            - type: string
              description: The id of the job's run in MLflow
            - type: "null"
        lastTryAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
        nextTryAt:
          anyOf:
            - type: string
              format: date-time
            - type: "null"
      title: Delivery
      description: How far an outlet has been told of a job
    WebhookSecret:
      type: object
      required:
        - project
        - secret
      properties:
        project:
          type: string
        secret:
          type: string
          description: "`whsec_…`, for a Standard Webhooks library"
      title: WebhookSecret
      description: The key that verifies one project's webhooks
    JobEvent:
      type: object
      required:
        - seq
        - time
        - type
      properties:
        seq:
          type: integer
          description: Counts from 1 without gaps
        time:
          type: string
          format: date-time
        type:
          enum:
            - status
            - step
            - epoch
            - trial
            - log
          type: string
        status:
          enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
          type: string
        epoch:
          type: integer
        step:
          type: integer
        metrics:
          type: object
          additionalProperties:
            anyOf:
              - type: number
              - type: "null"
        trial:
          $ref: "#/components/schemas/Trial"
        level:
          enum:
            - info
            - warning
          type: string
        message:
          type: string
      title: JobEvent
      examples:
        - seq: 7
          time: 2025-03-01T09:31:01.000Z
          type: step
          epoch: 1
          step: 5
          metrics:
            train_loss: 1.9
    Model:
      type: object
      required:
        - id
        - name
        - version
        - aliases
        - spec
        - classes
        - dataset
        - job
        - metrics
        - bytes
        - createdAt
      properties:
        id:
          type: string
        name:
          type: string
        version:
          type: integer
        aliases:
          type: array
          items:
            type: string
        spec:
          $ref: "#/components/schemas/TrainRequest"
        classes:
          type: array
          items:
            type: string
          description: In the order of the outputs
        dataset:
          anyOf:
            - type: string
              description: The id of the dataset version that it was trained on, or imported
                for
            - type: "null"
        job:
          anyOf:
            - type: string
              description: The id of the job that made it; null if it was imported
            - type: "null"
        metrics:
          type: object
          properties:
            train:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
            val:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
            test:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
          description: From exact inference with the stored weights; a split without nodes
            is left out. Links with task.repeats also have `new_recall_20`,
            `new_ndcg_20`, `repeated_recall_20` and `repeated_ndcg_20`
        threshold:
          type: object
          required:
            - class
            - probability
          properties:
            class:
              type: string
            probability:
              type: number
            validation:
              type: object
              required:
                - precision
                - recall
              properties:
                precision:
                  type: number
                recall:
                  type: number
              description: "In the result of a job that asked for a precision or a recall:
                what it got"
          description: That class is predicted from this probability on
        bytes:
          type: integer
          description: Size of the weights file
        createdAt:
          type: string
          format: date-time
      title: Model
      description: One version of a trained model
      examples:
        - id: mdl_c2e87a105b9f4d3e6a70
          name: cora
          version: 1
          aliases:
            - prod
          spec:
            type: train
            dataset: ds_5f0c1e9a7b3d42688c1d
            name: cora
            seed: 0
          classes:
            - Genetic_Algorithms
            - Neural_Networks
            - Theory
          dataset: ds_5f0c1e9a7b3d42688c1d
          job: job_9d41c07be2a6485f13aa
          metrics:
            val:
              acc: 0.8
            test:
              acc: 0.81
          bytes: 742912
          createdAt: 2025-03-01T09:31:03.000Z
    Lineage:
      type: object
      required:
        - model
        - imported
        - datasets
        - job
        - resumedFrom
        - from
        - derived
      properties:
        model:
          type: object
          required:
            - id
            - name
            - version
          properties:
            id:
              type: string
            name:
              type: string
            version:
              type: integer
        imported:
          type: boolean
          description: Whether it came as a file, and not from a job here
        datasets:
          type: array
          items:
            type: object
            required:
              - id
              - name
              - version
              - deleted
            properties:
              id:
                type: string
              name:
                type: string
              version:
                type: integer
              deleted:
                type: boolean
          description: Its dataset version, then that one's `base`, and so on up to the
            first that is deleted
        job:
          anyOf:
            - type: object
              required:
                - id
                - deleted
              properties:
                id:
                  type: string
                deleted:
                  type: boolean
              description: The job that made it
            - type: "null"
        resumedFrom:
          anyOf:
            - type: object
              required:
                - id
                - deleted
              properties:
                id:
                  type: string
                deleted:
                  type: boolean
              description: The job that its job took further
            - type: "null"
        from:
          anyOf:
            - type: object
              required:
                - id
                - name
                - version
                - deleted
              properties:
                id:
                  type: string
                name:
                  type: string
                version:
                  type: integer
                deleted:
                  type: boolean
              description: The model that its training started from
            - type: "null"
        derived:
          type: array
          items:
            type: object
            required:
              - id
              - name
              - version
            properties:
              id:
                type: string
              name:
                type: string
              version:
                type: integer
          description: The models that started from it, or from its job's checkpoint;
            newest first
      title: Lineage
      description: What a model was made from, and what was made from it
    ModelCard:
      type: object
      required:
        - model
        - data
        - inputs
        - scores
        - limits
      properties:
        model:
          type: object
          required:
            - id
            - name
            - version
            - classes
            - createdAt
            - kind
            - members
          properties:
            id:
              type: string
            name:
              type: string
            version:
              type: integer
            classes:
              type: array
              items:
                type: string
              description: In the order of the outputs
            createdAt:
              type: string
              format: date-time
            kind:
              type: string
            members:
              type: integer
              description: More than 1 in an ensemble
        task:
          type: object
          properties:
            kind:
              type: string
              description: What to predict. By default the target decides. Graph tasks are for
                molecules
              enum:
                - node-classification
                - node-regression
                - edge-classification
                - edge-regression
                - link-prediction
                - list-forecast
                - graph-classification
                - graph-regression
            nodeType:
              type: string
              description: The node type or table to predict for; by default the one with a
                label
            metric:
              type: string
              description: The validation score that picks the best epoch
              enum:
                - acc
                - macro_f1
                - ap
                - auc
                - loss
                - mae
                - rmse
                - r2
                - recall_20
                - ndcg_20
                - mrr
                - hits_10
                - map_20
                - log_mae
            target:
              anyOf:
                - type: string
                - type: array
                  items:
                    type: string
                  minItems: 1
                  uniqueItems: true
              description: The column or columns to predict; by default the dataset's label.
                For molecules, `*` is every numeric property
            classWeight:
              anyOf:
                - enum:
                    - none
                    - balanced
                  type: string
                - type: object
                  additionalProperties:
                    type: number
                    exclusiveMinimum: 0
                    maximum: 1000000
              description: What each class counts in the loss, also as weights by class. It is
                `balanced` by default if one class has 90% of the labels
            threshold:
              anyOf:
                - type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                - enum:
                    - validation
                  type: string
                - type: object
                  properties:
                    precision:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most recall among those that have this
                        precision on the validation part
                    recall:
                      type: number
                      exclusiveMinimum: 0
                      maximum: 1
                      description: The threshold with the most precision among those that have this
                        recall on the validation part
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
              description: 'The probability from which the rarer of two classes is predicted.
                `validation` finds the best F1, and `{"precision": 0.9}` or
                `{"recall": 0.8}` sets a goal'
            calibrate:
              type: boolean
              description: Correct the probabilities on the validation part. This is on by
                default, except under a preset without class weights
            unlabelled:
              type: array
              items:
                type: string
              maxItems: 100
              description: Target values that mean "no label", such as `["-1"]`. A target with
                a lone negative code needs it; `[]` keeps every value
            loss:
              type: string
              enum:
                - squared
                - absolute
                - tweedie
                - contrastive
                - bce
              description: In a regression, `squared` predicts means, `absolute` medians, and
                `tweedie` the means of amounts that are never negative and often
                zero. For links, `contrastive` is a softmax over cosines, and
                `bce` is binary cross-entropy
            asOf:
              enum:
                - own
                - end
              type: string
              description: Whether an example reads the graph as of its `own` time, or at the
                `end`, which suits only labels that are not about the future
            after:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: Added to each example's time, such as `30d` for a label that is
                judged 30 days after opening
            labelDelay:
              type: string
              pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
              description: How long after its time a target is known. From then on it is an
                input of later examples
            forecast:
              type: object
              required:
                - of
                - table
                - window
              properties:
                of:
                  enum:
                    - count
                    - sum
                    - mean
                    - min
                    - max
                    - list
                  type: string
                  description: What is made of an entity's rows in the window. `list` ranks the
                    values of a reference
                table:
                  type: string
                  description: The table or relation whose rows are counted. It needs times
                column:
                  type: string
                  description: The column that is aggregated or listed. `count` takes none
                path:
                  type: array
                  items:
                    type: string
                  minItems: 1
                  maxItems: 32
                  description: The reference columns that lead from `table` to the entity; by
                    default the shortest way. From a relation, the first step is
                    `src` or `dst`
                window:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: How far ahead to look, such as `30d`. Rows in (t, t + window] count
                where:
                  type: object
                  description: "Keeps the rows that meet every condition. By column: a value, null
                    for a blank, or any of `in`, `not`, `above` and `below`"
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: object
                        properties:
                          in:
                            type: array
                            items:
                              anyOf:
                                - type: string
                                - type: number
                                - type: boolean
                                - type: "null"
                            minItems: 1
                            maxItems: 10000
                          not:
                            anyOf:
                              - type: string
                              - type: number
                              - type: boolean
                              - type: "null"
                              - type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                          above:
                            anyOf:
                              - type: number
                              - type: string
                          below:
                            anyOf:
                              - type: number
                              - type: string
                        additionalProperties: false
                        minProperties: 1
                above:
                  type: number
                  description: 'Makes it a classification: "1" when the aggregate is above this,
                    else "0"'
                active:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: Only entities with a row of `table` in this long before t are
                    examples
                every:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: The step between the times t; by default the window
              additionalProperties: false
              description: Makes the examples from a table, by what each entity's rows amount
                to after a time t
            spreadResiduals:
              type: boolean
              description: Correct answers by the errors of nearby training nodes, if
                validation shows a gain. The model's file then holds their ids
                and errors
            relation:
              type: array
              items:
                type: string
              minItems: 3
              maxItems: 3
              description: The edges to predict, as [source type, name, destination type]; by
                default the largest relation
            negatives:
              type: integer
              minimum: 0
              maximum: 1000
              description: How many random non-links are drawn for each link; 3 unless the
                batch shares its negatives
            sharedNegatives:
              type: integer
              minimum: 0
              maximum: 65536
              description: How many destinations all of a batch's links are compared with; 512
                under `contrastive`
            negativeGroups:
              type: integer
              minimum: 1
              maximum: 4096
              description: Under `contrastive`, divide a batch into this many groups, each
                with its own shared negatives
            sharedFrom:
              enum:
                - catalogue
                - batch
              type: string
              description: Whether shared negatives come from all destinations, or from the
                batch's
            exclude:
              enum:
                - pair
                - none
                - self
                - reverse-id
                - reverse-types
              type: string
              description: Which edges of the links that it predicts a batch may not read.
                `pair`, the default, hides all that join their ends. The others
                are DGL's
            decoder:
              enum:
                - dot
                - distmult
                - neighbors
              type: string
              description: How a link's two ends are scored. `neighbors` also reads what they
                have in common
            recency:
              type: boolean
              description: Let a link's score count its destination's recent links; true by
                default where links have times
            temperature:
              type: number
              exclusiveMinimum: 0
              description: What the `contrastive` loss divides cosines by
            repeats:
              type: boolean
              description: Whether items that a node has had before count. By default they do
                for lists, and for links split by time if a tenth recur
            itemType:
              type: string
              description: The type of a list's items, which nodewise fills in
            transform:
              anyOf:
                - enum:
                    - none
                    - log
                  type: string
                - type: object
                  additionalProperties:
                    enum:
                      - none
                      - log
                    type: string
              description: Whether to learn the logarithm of a molecule's target, for all
                targets or by name. Answers keep the target's unit
          additionalProperties: false
        data:
          anyOf:
            - type: object
              required:
                - id
                - name
                - version
                - counts
              properties:
                id:
                  type: string
                name:
                  type: string
                version:
                  type: integer
                counts:
                  anyOf:
                    - type: object
                      description: "`nodes`, directed `edges` as stored, and any `addedEdges` among
                        them, in added reverse relations; or `molecules`,
                        `atoms` and `bonds`"
                      additionalProperties:
                        type: integer
                    - type: "null"
              description: The dataset version that it was trained on
            - type: "null"
        inputs:
          type: array
          items:
            type: object
            required:
              - nodeType
              - columns
            properties:
              nodeType:
                type: string
              columns:
                type: array
                items:
                  type: string
          description: The columns that it reads of each node type
        split:
          type: object
          properties:
            kind:
              enum:
                - given
                - random
                - time
                - group
                - scaffold
              type: string
              description: How to split. The default is `given` if the data has a split, then
                `time` if it has times, `scaffold` for molecules without 3D, or
                else `random`
            column:
              type: string
              description: The column of times or groups; for links, also of a given split
            train:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            val:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            test:
              type: object
              properties:
                fraction:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: The part's share of the examples
                count:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: The part's number of examples
                from:
                  anyOf:
                    - type: number
                    - type: string
                  description: The part's earliest time in a time split, as a number or an ISO
                    8601 date
              additionalProperties: false
              minProperties: 1
              maxProperties: 1
              description: The size of a part. Parts without a size share what is left
            seed:
              type: integer
              minimum: 0
              maximum: 9007199254740991
              description: The seed of the split; by default the job's
          additionalProperties: false
        scores:
          type: object
          properties:
            train:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
            val:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
            test:
              type: object
              additionalProperties:
                anyOf:
                  - type: number
                  - type: "null"
          description: From exact inference with the stored weights; a split without nodes
            is left out. Links with task.repeats also have `new_recall_20`,
            `new_ndcg_20`, `repeated_recall_20` and `repeated_ndcg_20`
        baselines:
          type: object
          description: "Test scores to beat: `majority` or `mean`, `last`, which repeats
            the node's last window or label, `mlp`, which reads no edge,
            `neighborMeans`, which reads fixed means of the neighbours, for
            molecules `fingerprint`, a kernel ridge regression on Morgan
            fingerprints and descriptors, and for links `popular` and
            `neighbors`, which is item-kNN, or Adamic-Adar within one type. With
            task.repeats, `frequent` puts the earlier partners of a source
            first. The two perceptrons also have their `steps`, and `sampled` is
            the number of nodes scored, where that is not all"
          additionalProperties:
            type: object
            additionalProperties:
              anyOf:
                - type: number
                - type: "null"
        threshold:
          type: object
          required:
            - class
            - probability
          properties:
            class:
              type: string
            probability:
              type: number
            validation:
              type: object
              required:
                - precision
                - recall
              properties:
                precision:
                  type: number
                recall:
                  type: number
              description: "In the result of a job that asked for a precision or a recall:
                what it got"
          description: That class is predicted from this probability on
        coverage:
          type: object
          required:
            - level
            - reached
            - count
          properties:
            level:
              type: number
            reached:
              type: number
              description: The share of the test values that were covered
            count:
              type: integer
              description: Those values; a large test part is sampled
            width:
              type: number
              description: The intervals' mean width, in the target's unit
            size:
              type: number
              description: The sets' mean size
            targets:
              type: object
              description: Of 2 to 2,000 targets
              additionalProperties:
                type: object
                required:
                  - reached
                  - count
                  - width
                properties:
                  reached:
                    type: number
                    description: The share of the test values that were covered
                  count:
                    type: integer
                    description: Those values; a large test part is sampled
                  width:
                    type: number
                    description: The intervals' mean width, in the target's unit
          description: "How the intervals or sets of `coverage: 0.9` did on the test part"
        curves:
          type: object
          required:
            - precisionRecall
            - reliability
          properties:
            class:
              type: string
              description: "Of two classes: the rarer, which both curves are about"
            precisionRecall:
              type: array
              items:
                type: object
                required:
                  - threshold
                  - precision
                  - recall
                properties:
                  threshold:
                    type: number
                  precision:
                    type: number
                  recall:
                    type: number
              description: At most 50 points, by rising recall. More than two classes, and
                labels, are pooled
            reliability:
              type: array
              items:
                type: object
                required:
                  - probability
                  - frequency
                  - count
                properties:
                  probability:
                    type: number
                  frequency:
                    type: number
                  count:
                    type: integer
              description: "For each tenth of probability that occurs: the mean that was
                stated, and how often it came true"
          description: Of a classification, on the test part, or else the validation part
        importance:
          type: array
          items:
            $ref: "#/components/schemas/Importance"
          description: The validation score lost without each input that was measured, the
            largest first
        limits:
          type: array
          items:
            type: string
          description: What the scores do not show, followed by the warnings of its
            dataset and its job
      title: ModelCard
      description: What a model is for, how well it does, and where it should not be trusted
    Limits:
      type: object
      required:
        - uploadBytes
        - uploadParts
        - textPartBytes
        - unpackedBytes
        - unpackRatio
        - unpackRatioFromBytes
        - archiveEntries
        - columns
        - cellLength
        - nodes
        - edges
        - modelBytes
        - jsonBodyBytes
        - jsonDepth
        - jsonValues
        - jsonContainers
        - bufferedBytes
        - predictItems
        - predictValues
        - explainItems
        - explainSeconds
        - moleculeAtoms
        - moleculePairs
        - jobMemoryBytes
        - connections
        - streams
        - idleSeconds
      properties:
        uploadBytes:
          type: integer
          description: One upload, as sent
        uploadParts:
          type: integer
          description: Files and fields in one upload
        textPartBytes:
          type: integer
          description: A part that is not data, such as `options`
        unpackedBytes:
          type: integer
          description: One archive or compressed file, once unpacked
        unpackRatio:
          type: integer
          description: Unpacked bytes for each packed byte
        unpackRatioFromBytes:
          type: integer
          description: What unpacks to no more than this may have any ratio
        archiveEntries:
          type: integer
          description: Files, folders and links in one archive
        columns:
          type: integer
          description: Columns of a table, values in a row of an array, or keys of one
            JSON object in a request
        cellLength:
          type: integer
          description: Bytes in one cell of a table
        nodes:
          type: integer
          description: Nodes in a dataset
        edges:
          type: integer
          description: Directed edges in a dataset, with added reverses and before
            duplicates are merged
        modelBytes:
          type: integer
          description: An imported model's file, or the weights of one to be trained
        jsonBodyBytes:
          type: integer
          description: A body that is not multipart, once inflated, or a file of molecules
            to predict from
        jsonDepth:
          type: integer
          description: Objects and lists within each other, in a request
        jsonValues:
          type: integer
          description: JSON values of any kind in a request
        jsonContainers:
          type: integer
          description: JSON objects and lists in a request
        bufferedBytes:
          type: integer
          description: All the large bodies that this server holds in memory at once; past
            it, 503
        predictItems:
          type: integer
          description: Nodes, pairs or molecules in one predict call, and nodes and edges
            in its `add`
        predictValues:
          type: integer
          description: Probabilities and embedding values in one reply
        explainItems:
          type: integer
          description: Nodes, pairs, edges or molecules in one explain call
        explainSeconds:
          type: integer
          description: One explain call; an item that it has not begun by then gets an error
        moleculeAtoms:
          type: integer
          description: Atoms in one molecule; past it, that molecule is invalid
        moleculePairs:
          type: integer
          description: Pairs of its atoms that are near enough to bond, or within a
            model's cutoff; likewise
        jobMemoryBytes:
          type: integer
          description: "One job's memory: that of the largest live worker, or 0 if there
            is none; past it, 422"
        connections:
          type: integer
          description: Open connections to this server; past it, 503
        streams:
          type: integer
          description: Open WebSockets and event streams on this server; past it, 503
        idleSeconds:
          type: integer
          description: A connection whose request or download moves no byte for this long
            is closed
      title: Limits
      description: Passing one is answered with 413, unless it says otherwise
    System:
      type: object
      required:
        - version
        - database
        - limits
        - backends
        - gpus
        - workers
      properties:
        version:
          type: string
        database:
          enum:
            - embedded
            - postgres
          type: string
        limits:
          $ref: "#/components/schemas/Limits"
        backends:
          type: array
          items:
            type: object
            required:
              - name
              - available
            properties:
              name:
                type: string
              available:
                type: boolean
              reason:
                type: string
                description: What is missing, and how to get it
          description: "`auto` takes the first that is available, but never `tensorflow`"
        gpus:
          type: array
          items:
            type: object
            required:
              - number
              - name
              - memoryBytes
              - available
            properties:
              number:
                type: integer
                description: Pass as `runtime.device`
              name:
                type: string
              memoryBytes:
                type: number
              available:
                type: boolean
              reason:
                type: string
                description: Why `cuda` does not use it
          description: Those that the `cuda` backend finds
        workers:
          type: array
          items:
            type: object
            required:
              - id
              - host
              - pid
              - version
              - cores
              - concurrency
              - memoryBytes
              - jobs
              - startedAt
              - seenAt
            properties:
              id:
                type: string
              host:
                type: string
              pid:
                type: integer
              version:
                type: string
              cores:
                type: integer
              concurrency:
                type: integer
                description: Jobs at once on the CPU; each GPU runs one more
              memoryBytes:
                type: number
                description: What its jobs' estimates may add up to
              backends:
                type: array
                items:
                  type: object
                  required:
                    - name
                    - available
                  properties:
                    name:
                      type: string
                    available:
                      type: boolean
                    reason:
                      type: string
                      description: What is missing, and how to get it
                description: "`auto` takes the first that is available, but never `tensorflow`"
              gpus:
                type: array
                items:
                  type: object
                  required:
                    - number
                    - name
                    - memoryBytes
                    - available
                  properties:
                    number:
                      type: integer
                      description: Pass as `runtime.device`
                    name:
                      type: string
                    memoryBytes:
                      type: number
                    available:
                      type: boolean
                    reason:
                      type: string
                      description: Why `cuda` does not use it
                description: Those that the `cuda` backend finds
              mpi:
                type: object
                required:
                  - available
                  - external
                properties:
                  available:
                    type: boolean
                  reason:
                    type: string
                    description: What is missing, and how to get it
                  external:
                    type: boolean
                    description: A launcher or host file is configured, so ranks may run on other
                      machines
              jobs:
                type: array
                items:
                  type: string
                description: The ids of those that it is running; for an issued key, its own
                  project's
              startedAt:
                type: string
                format: date-time
              seenAt:
                type: string
                format: date-time
            description: "`backends`, `gpus` and `mpi` appear once it has probed its
              machine"
          description: Those heard from in the last 10 s, oldest first
      title: System
      description: What this server's machine can do, and the live workers
    Preset:
      type: object
      required:
        - name
        - description
        - spec
      properties:
        name:
          enum:
            - labor
            - graphbolt
            - link-profile
            - gas
            - se3-qm9
          type: string
          description: A published set-up from GET /v1/presets, whose fields the request
            overrides one by one
        description:
          type: string
        spec:
          type: object
          properties:
            task:
              type: object
              properties:
                kind:
                  type: string
                  description: What to predict. By default the target decides. Graph tasks are for
                    molecules
                  enum:
                    - node-classification
                    - node-regression
                    - edge-classification
                    - edge-regression
                    - link-prediction
                    - list-forecast
                    - graph-classification
                    - graph-regression
                nodeType:
                  type: string
                  description: The node type or table to predict for; by default the one with a
                    label
                metric:
                  type: string
                  description: The validation score that picks the best epoch
                  enum:
                    - acc
                    - macro_f1
                    - ap
                    - auc
                    - loss
                    - mae
                    - rmse
                    - r2
                    - recall_20
                    - ndcg_20
                    - mrr
                    - hits_10
                    - map_20
                    - log_mae
                target:
                  anyOf:
                    - type: string
                    - type: array
                      items:
                        type: string
                      minItems: 1
                      uniqueItems: true
                  description: The column or columns to predict; by default the dataset's label.
                    For molecules, `*` is every numeric property
                classWeight:
                  anyOf:
                    - enum:
                        - none
                        - balanced
                      type: string
                    - type: object
                      additionalProperties:
                        type: number
                        exclusiveMinimum: 0
                        maximum: 1000000
                  description: What each class counts in the loss, also as weights by class. It is
                    `balanced` by default if one class has 90% of the labels
                threshold:
                  anyOf:
                    - type: number
                      exclusiveMinimum: 0
                      exclusiveMaximum: 1
                    - enum:
                        - validation
                      type: string
                    - type: object
                      properties:
                        precision:
                          type: number
                          exclusiveMinimum: 0
                          maximum: 1
                          description: The threshold with the most recall among those that have this
                            precision on the validation part
                        recall:
                          type: number
                          exclusiveMinimum: 0
                          maximum: 1
                          description: The threshold with the most precision among those that have this
                            recall on the validation part
                      additionalProperties: false
                      minProperties: 1
                      maxProperties: 1
                  description: 'The probability from which the rarer of two classes is predicted.
                    `validation` finds the best F1, and `{"precision": 0.9}` or
                    `{"recall": 0.8}` sets a goal'
                calibrate:
                  type: boolean
                  description: Correct the probabilities on the validation part. This is on by
                    default, except under a preset without class weights
                unlabelled:
                  type: array
                  items:
                    type: string
                  maxItems: 100
                  description: Target values that mean "no label", such as `["-1"]`. A target with
                    a lone negative code needs it; `[]` keeps every value
                loss:
                  type: string
                  enum:
                    - squared
                    - absolute
                    - tweedie
                    - contrastive
                    - bce
                  description: In a regression, `squared` predicts means, `absolute` medians, and
                    `tweedie` the means of amounts that are never negative and
                    often zero. For links, `contrastive` is a softmax over
                    cosines, and `bce` is binary cross-entropy
                asOf:
                  enum:
                    - own
                    - end
                  type: string
                  description: Whether an example reads the graph as of its `own` time, or at the
                    `end`, which suits only labels that are not about the future
                after:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: Added to each example's time, such as `30d` for a label that is
                    judged 30 days after opening
                labelDelay:
                  type: string
                  pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                  description: How long after its time a target is known. From then on it is an
                    input of later examples
                forecast:
                  type: object
                  required:
                    - of
                    - table
                    - window
                  properties:
                    of:
                      enum:
                        - count
                        - sum
                        - mean
                        - min
                        - max
                        - list
                      type: string
                      description: What is made of an entity's rows in the window. `list` ranks the
                        values of a reference
                    table:
                      type: string
                      description: The table or relation whose rows are counted. It needs times
                    column:
                      type: string
                      description: The column that is aggregated or listed. `count` takes none
                    path:
                      type: array
                      items:
                        type: string
                      minItems: 1
                      maxItems: 32
                      description: The reference columns that lead from `table` to the entity; by
                        default the shortest way. From a relation, the first
                        step is `src` or `dst`
                    window:
                      type: string
                      pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                      description: How far ahead to look, such as `30d`. Rows in (t, t + window] count
                    where:
                      type: object
                      description: "Keeps the rows that meet every condition. By column: a value, null
                        for a blank, or any of `in`, `not`, `above` and `below`"
                      additionalProperties:
                        anyOf:
                          - type: string
                          - type: number
                          - type: boolean
                          - type: "null"
                          - type: object
                            properties:
                              in:
                                type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                              not:
                                anyOf:
                                  - type: string
                                  - type: number
                                  - type: boolean
                                  - type: "null"
                                  - type: array
                                    items:
                                      anyOf:
                                        - type: string
                                        - type: number
                                        - type: boolean
                                        - type: "null"
                                    minItems: 1
                                    maxItems: 10000
                              above:
                                anyOf:
                                  - type: number
                                  - type: string
                              below:
                                anyOf:
                                  - type: number
                                  - type: string
                            additionalProperties: false
                            minProperties: 1
                    above:
                      type: number
                      description: 'Makes it a classification: "1" when the aggregate is above this,
                        else "0"'
                    active:
                      type: string
                      pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                      description: Only entities with a row of `table` in this long before t are
                        examples
                    every:
                      type: string
                      pattern: ^\d{1,12}(\.\d{1,9})?[smhdw]$
                      description: The step between the times t; by default the window
                  additionalProperties: false
                  description: Makes the examples from a table, by what each entity's rows amount
                    to after a time t
                spreadResiduals:
                  type: boolean
                  description: Correct answers by the errors of nearby training nodes, if
                    validation shows a gain. The model's file then holds their
                    ids and errors
                relation:
                  type: array
                  items:
                    type: string
                  minItems: 3
                  maxItems: 3
                  description: The edges to predict, as [source type, name, destination type]; by
                    default the largest relation
                negatives:
                  type: integer
                  minimum: 0
                  maximum: 1000
                  description: How many random non-links are drawn for each link; 3 unless the
                    batch shares its negatives
                sharedNegatives:
                  type: integer
                  minimum: 0
                  maximum: 65536
                  description: How many destinations all of a batch's links are compared with; 512
                    under `contrastive`
                negativeGroups:
                  type: integer
                  minimum: 1
                  maximum: 4096
                  description: Under `contrastive`, divide a batch into this many groups, each
                    with its own shared negatives
                sharedFrom:
                  enum:
                    - catalogue
                    - batch
                  type: string
                  description: Whether shared negatives come from all destinations, or from the
                    batch's
                exclude:
                  enum:
                    - pair
                    - none
                    - self
                    - reverse-id
                    - reverse-types
                  type: string
                  description: Which edges of the links that it predicts a batch may not read.
                    `pair`, the default, hides all that join their ends. The
                    others are DGL's
                decoder:
                  enum:
                    - dot
                    - distmult
                    - neighbors
                  type: string
                  description: How a link's two ends are scored. `neighbors` also reads what they
                    have in common
                recency:
                  type: boolean
                  description: Let a link's score count its destination's recent links; true by
                    default where links have times
                temperature:
                  type: number
                  exclusiveMinimum: 0
                  description: What the `contrastive` loss divides cosines by
                repeats:
                  type: boolean
                  description: Whether items that a node has had before count. By default they do
                    for lists, and for links split by time if a tenth recur
                itemType:
                  type: string
                  description: The type of a list's items, which nodewise fills in
                transform:
                  anyOf:
                    - enum:
                        - none
                        - log
                      type: string
                    - type: object
                      additionalProperties:
                        enum:
                          - none
                          - log
                        type: string
                  description: Whether to learn the logarithm of a molecule's target, for all
                    targets or by name. Answers keep the target's unit
              additionalProperties: false
            split:
              type: object
              properties:
                kind:
                  enum:
                    - given
                    - random
                    - time
                    - group
                    - scaffold
                  type: string
                  description: How to split. The default is `given` if the data has a split, then
                    `time` if it has times, `scaffold` for molecules without 3D,
                    or else `random`
                column:
                  type: string
                  description: The column of times or groups; for links, also of a given split
                train:
                  type: object
                  properties:
                    fraction:
                      type: number
                      minimum: 0
                      maximum: 1
                      description: The part's share of the examples
                    count:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: The part's number of examples
                    from:
                      anyOf:
                        - type: number
                        - type: string
                      description: The part's earliest time in a time split, as a number or an ISO
                        8601 date
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
                  description: The size of a part. Parts without a size share what is left
                val:
                  type: object
                  properties:
                    fraction:
                      type: number
                      minimum: 0
                      maximum: 1
                      description: The part's share of the examples
                    count:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: The part's number of examples
                    from:
                      anyOf:
                        - type: number
                        - type: string
                      description: The part's earliest time in a time split, as a number or an ISO
                        8601 date
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
                  description: The size of a part. Parts without a size share what is left
                test:
                  type: object
                  properties:
                    fraction:
                      type: number
                      minimum: 0
                      maximum: 1
                      description: The part's share of the examples
                    count:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: The part's number of examples
                    from:
                      anyOf:
                        - type: number
                        - type: string
                      description: The part's earliest time in a time split, as a number or an ISO
                        8601 date
                  additionalProperties: false
                  minProperties: 1
                  maxProperties: 1
                  description: The size of a part. Parts without a size share what is left
                seed:
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                  description: The seed of the split; by default the job's
              additionalProperties: false
            features:
              type: object
              properties:
                columns:
                  type: array
                  items:
                    type: string
                  uniqueItems: true
                  description: The input columns; by default all but the label, targets, times,
                    groups and useless ones
                embedding:
                  type: integer
                  minimum: 1
                  maximum: 4096
                  description: The width of a vector learned for each node, beside any columns. By
                    default 64 where there are none
                giveaways:
                  enum:
                    - omit
                    - keep
                  type: string
                  description: Whether to read linked tables and columns that seem to have been
                    written afterwards. They are omitted unless `columns` is
                    given
                types:
                  type: object
                  description: The `columns`, `embedding` and `giveaways` of each other node type,
                    by its name
                  additionalProperties:
                    type: object
                    properties:
                      columns:
                        type: array
                        items:
                          type: string
                        uniqueItems: true
                        description: The input columns; by default all but the label, targets, times,
                          groups and useless ones
                      embedding:
                        type: integer
                        minimum: 1
                        maximum: 4096
                        description: The width of a vector learned for each node, beside any columns. By
                          default 64 where there are none
                      giveaways:
                        enum:
                          - omit
                          - keep
                        type: string
                        description: Whether to read linked tables and columns that seem to have been
                          written afterwards. They are omitted unless `columns`
                          is given
                    additionalProperties: false
                edgeColumns:
                  type: array
                  items:
                    type: string
                  uniqueItems: true
                  description: The edge columns that messages carry; by default all but the
                    targets, times, splits and useless ones
                labels:
                  type: boolean
                  description: Use other examples' known targets as inputs. The model's file then
                    holds them. For edges this is on unless `model.kind` is
                    named
                degree:
                  type: boolean
                  description: Add each node's edge counts and summed weights, of its past if
                    there are times. This is on if edges have weights or a
                    feature is no number
                summaries:
                  type: boolean
                  description: Give each row of a linked table the count, recency, sums and means
                    of the rows that belong to it; true by default
                bins:
                  type: integer
                  minimum: 0
                  maximum: 64
                  description: Also encode each number over up to this many quantile bins, which
                    helps a model to find thresholds
                categories:
                  type: integer
                  minimum: 0
                  maximum: 100000
                  description: How many of a category's values get their own input, beyond the
                    commonest 100. Above 0, their frequency is an input too
                clip:
                  type: number
                  minimum: 1
                  maximum: 10
                  description: With times, edge tasks or linked tables, keep inputs within this
                    many standard deviations; by default 10
                scaling:
                  enum:
                    - auto
                    - standard
                    - row
                    - none
                  type: string
                  description: "`auto` standardises the columns that need it, and `standard` all.
                    `row` scales each row to a sum of 1, and `none` takes only
                    numbers, unchanged"
              additionalProperties: false
            model:
              type: object
              properties:
                kind:
                  enum:
                    - sage
                    - gcn
                    - gat
                    - gatv2
                    - appnp
                    - gcnii
                    - gin
                    - pna
                    - rgcn
                    - lightgcn
                    - mlp
                    - dmpnn
                    - se3-transformer
                  type: string
                  description: >-
                    - `sage`: GraphSAGE: a node's own row, and the mean of its
                    neighbours'

                    - `gcn`: GCN: a sum over a node and its neighbours,
                    normalised by their degrees

                    - `gat`: GAT: attention over the neighbours, in several
                    heads

                    - `gatv2`: GATv2: attention in which each node may rank its
                    neighbours differently

                    - `appnp`: APPNP: a perceptron's outputs, spread by
                    personalised PageRank

                    - `gcnii`: GCNII: a GCN that can be deep, since each layer
                    mixes in the first state

                    - `gin`: GIN: a perceptron of the sum over a node and its
                    neighbours, which can count them

                    - `pna`: PNA: the neighbours' mean, minimum, maximum and
                    deviation, each scaled by the degree

                    - `rgcn`: R-GCN: a matrix for each relation, which may be
                    mixed from a few shared ones

                    - `lightgcn`: LightGCN: the mean of an embedding and its
                    spread over each number of hops

                    - `mlp`: A perceptron of each node's own features, which
                    reads no edge

                    - `dmpnn`: D-MPNN: messages along a molecule's directed
                    bonds, joined with its descriptors

                    - `se3-transformer`: The SE(3)-Transformer: attention over
                    atoms in 3D, whose answer no rotation changes
                layers:
                  type: integer
                  minimum: 1
                  maximum: 128
                  description: The number of rounds of message passing
                direction:
                  enum:
                    - both
                    - undirected
                    - in
                  type: string
                  description: Whether a node reads its incoming and outgoing edges with separate
                    weights, with the same weights, or only the incoming
                pooling:
                  enum:
                    - max
                    - mean
                    - sum
                  type: string
                  description: How a molecule's atoms are combined into one row
                cutoff:
                  type: number
                  exclusiveMinimum: 0
                  description: Join a molecule's atoms within this many ångström, in place of its
                    bonds
                hidden:
                  type: integer
                  minimum: 1
                  maximum: 16384
                  description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                    mlp, dmpnn: The width of a hidden layer, or of one attention
                    head"
                dropout:
                  type: number
                  minimum: 0
                  exclusiveMaximum: 1
                  description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                    mlp, dmpnn: The share of values dropped in training"
                dropInput:
                  type: boolean
                  description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                    mlp: Apply dropout to the input too"
                residual:
                  type: boolean
                  description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                    mlp: Each layer adds its input to its output, between two
                    linear maps. dmpnn: Each round has weights of its own, and
                    adds to the round before it"
                norm:
                  anyOf:
                    - enum:
                        - batch
                        - layer
                        - none
                      type: string
                    - type: boolean
                  description: "sage, gcn, gat, gatv2, appnp, gcnii, gin, pna, rgcn, lightgcn,
                    mlp, dmpnn: The normalisation before each activation.
                    se3-transformer: Add a norm nonlinearity after each
                    attention block"
                skip:
                  type: boolean
                  description: "sage, gat, gatv2, rgcn: Each layer adds its input, and each
                    relation's mean of it"
                heads:
                  type: integer
                  minimum: 1
                  maximum: 256
                  description: "gat, gatv2: The number of attention heads in a hidden layer.
                    se3-transformer: The number of attention heads"
                outputHeads:
                  type: integer
                  minimum: 1
                  maximum: 256
                  description: "gat, gatv2: The number of heads that the last layer averages"
                alpha:
                  type: number
                  minimum: 0
                  maximum: 1
                  description: "appnp, gcnii: The first state's share in each layer"
                theta:
                  type: number
                  exclusiveMinimum: 0
                  description: "gcnii: Layer l mixes in its weights by ln(theta / l + 1)"
                sharedWeights:
                  type: boolean
                  description: "gcnii: Use one matrix for the neighbours and the first state"
                bases:
                  type: integer
                  minimum: 1
                  maximum: 1024
                  description: "rgcn: Mix each relation's matrix from this many shared ones; by
                    default each has its own"
                descriptors:
                  type: boolean
                  description: "dmpnn: Read whole-molecule descriptors beside the atoms' pooled
                    rows"
                fingerprint:
                  type: boolean
                  description: "dmpnn: Also read the molecule's Morgan fingerprint"
                maxima:
                  type: boolean
                  description: "dmpnn: Also read each column's largest value among the atoms"
                degrees:
                  type: integer
                  minimum: 1
                  maximum: 4
                  description: "se3-transformer: How many degrees its features have, counted from
                    degree 0"
                channels:
                  type: integer
                  minimum: 1
                  maximum: 1024
                  description: "se3-transformer: The number of channels of each degree"
                channelsDiv:
                  type: integer
                  minimum: 1
                  maximum: 1024
                  description: "se3-transformer: Attention works on channels / channelsDiv
                    channels"
                layerNorm:
                  type: boolean
                  description: "se3-transformer: Use layer normalisation in the radial networks"
              additionalProperties: false
            sampler:
              type: object
              properties:
                kind:
                  enum:
                    - neighbor
                    - labor
                    - ladies
                    - poisson-ladies
                    - gas
                    - full
                  type: string
                  description: >-
                    - `neighbor`: Each node draws a fixed number of its
                    in-edges, as in GraphSAGE

                    - `labor`: As many edges as neighbor on average, from fewer
                    nodes, since a layer's nodes favour the same sources

                    - `ladies`: Each layer draws a fixed budget of nodes,
                    favouring those that many of its nodes hear

                    - `poisson-ladies`: As ladies, but each node is drawn
                    independently, so the budget is met on average

                    - `gas`: GNNAutoScale: a batch is a few parts of the graph,
                    and reads other nodes' latest outputs from histories

                    - `full`: No sampling: every step computes the whole graph
                batchSize:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: The number of examples in a batch, over all ranks. For `gas` it
                    counts parts
                dropLast:
                  type: boolean
                  description: Leave out an epoch's last, short batch, unless it is the only one
                fanouts:
                  type: array
                  items:
                    type: integer
                    minimum: -1
                    maximum: 2147483647
                    description: -1 keeps every edge
                  minItems: 1
                  maxItems: 128
                  description: "neighbor, labor: How many edges each node draws in each layer,
                    input layer first; -1 takes all"
                order:
                  enum:
                    - recent
                    - uniform
                  type: string
                  description: "neighbor: With times, draw each node's latest edges, which is the
                    default, or any of its earlier ones"
                vertexLimit:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: "neighbor, labor: Adapt the batch size to this many input nodes"
                prob:
                  anyOf:
                    - type: object
                      required:
                        - random
                      properties:
                        random:
                          type: object
                          required:
                            - zeroFraction
                          properties:
                            zeroFraction:
                              type: number
                              minimum: 0
                              maximum: 1
                              description: The share of edges that get zero
                          additionalProperties: false
                      additionalProperties: false
                    - type: string
                      minLength: 1
                      maxLength: 200
                      description: A numeric edge column
                  description: 'neighbor, labor, ladies, poisson-ladies: Draw edges in proportion
                    to this edge column, or to random weights with `{"random":
                    {"zeroFraction": 0.5}}`'
                mask:
                  anyOf:
                    - type: object
                      required:
                        - random
                      properties:
                        random:
                          type: object
                          required:
                            - zeroFraction
                          properties:
                            zeroFraction:
                              type: number
                              minimum: 0
                              maximum: 1
                              description: The share of edges that get zero
                          additionalProperties: false
                      additionalProperties: false
                    - type: string
                      minLength: 1
                      maxLength: 200
                      description: A numeric edge column
                  description: "neighbor, labor, ladies, poisson-ladies: Draw only the edges whose
                    value is not zero. It is given as `prob` is"
                importanceSampling:
                  type: integer
                  minimum: -1
                  maximum: 1000
                  description: "labor: The number of iterations that make a batch read fewer nodes
                    and more edges; -1 runs to convergence"
                layerDependency:
                  type: boolean
                  description: "labor: Favour the same nodes in every layer, so that a batch reads
                    fewer"
                batchDependency:
                  type: integer
                  minimum: 0
                  maximum: 2147483647
                  description: "labor: Change the favoured nodes gradually over this many batches,
                    which helps a cache; 0 never changes them"
                budgets:
                  type: array
                  items:
                    type: integer
                    minimum: -1
                    maximum: 2147483647
                    description: -1 keeps every edge
                  minItems: 1
                  maxItems: 128
                  description: "ladies, poisson-ladies: How many nodes each layer draws, input
                    layer first"
                parts:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: "gas: The number of parts that the graph is cut into"
                poolSize:
                  type: integer
                  minimum: 1
                  maximum: 1024
                  description: "gas: The number of pinned buffers that move histories to the GPU;
                    by default as many as a step needs"
                bufferSize:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: "gas: The number of rows in each pinned buffer; by default 32 MiB
                    of them"
              additionalProperties: false
            optimizer:
              type: object
              properties:
                kind:
                  enum:
                    - adam
                    - adamw
                    - sgd
                  type: string
                  description: The optimizer, as in PyTorch. `sgd` has no momentum
                learningRate:
                  type: number
                  exclusiveMinimum: 0
                  description: The size of each update
                weightDecay:
                  type: number
                  minimum: 0
                  description: How strongly weights are pulled towards zero
                otherWeightDecay:
                  type: number
                  minimum: 0
                  description: The decay of the model's second group of weights, which is usually
                    its last layer
                schedule:
                  enum:
                    - constant
                    - cosine
                  type: string
                  description: With `cosine`, the learning rate falls to a tenth over the run
                accumulate:
                  type: integer
                  minimum: 1
                  maximum: 65536
                  description: The number of batches in one optimizer step
                averageSteps:
                  type: integer
                  minimum: 0
                  maximum: 1000000
                  description: Validate and keep a running average of the weights over about this
                    many steps; 0 keeps none
                clipGradNorm:
                  anyOf:
                    - type: number
                      exclusiveMinimum: 0
                    - type: "null"
                  description: The largest norm of all gradients together; null sets no limit
              additionalProperties: false
            stop:
              type: object
              properties:
                epochs:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                  description: Stop after this many passes over the training examples
                steps:
                  type: integer
                  minimum: 1
                  maximum: 9007199254740991
                  description: Stop after this many optimizer steps
                seconds:
                  type: number
                  exclusiveMinimum: 0
                  description: Stop after this many seconds
                minSteps:
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                  description: Take this many steps before `patience` or `target` can stop the run
                target:
                  type: number
                  description: Stop once the validation score is this good
                patience:
                  anyOf:
                    - type: integer
                      minimum: 1
                      maximum: 9007199254740991
                      description: Epochs without a better validation score
                    - type: "null"
                  description: Stop after this many epochs without a better validation score; null
                    never does
              additionalProperties: false
              description: Training stops at the first limit that it reaches. Giving one of
                `epochs`, `steps` and `seconds` drops the default for the others
            seed:
              type: integer
              minimum: 0
              maximum: 9007199254740991
              description: The seed of every random choice. One is drawn and recorded if it is
                left out
          description: The fields that it supplies
        budgets:
          type: array
          items:
            type: integer
          description: Supplied when a LADIES sampler is asked for
      title: Preset
    Kinds:
      type: object
      required:
        - models
        - samplers
        - tasks
      properties:
        models:
          type: array
          items:
            type: object
            required:
              - name
              - summary
              - options
              - data
            properties:
              name:
                type: string
              summary:
                type: string
              options:
                type: object
                description: The JSON Schema of each option that it takes, by name
                additionalProperties:
                  type: object
                  properties: {}
                  additionalProperties: true
              data:
                type: array
                items:
                  enum:
                    - graph
                    - molecules
                  type: string
                description: What the dataset may hold
        samplers:
          type: array
          items:
            type: object
            required:
              - name
              - summary
              - options
              - supports
            properties:
              name:
                type: string
              summary:
                type: string
              options:
                type: object
                description: The JSON Schema of each option that it takes, by name
                additionalProperties:
                  type: object
                  properties: {}
                  additionalProperties: true
              supports:
                type: object
                description: "`typedGraphs`, `links`, `ranks`, `device` (it can draw on a GPU)
                  and `workers` (in sampler threads)"
                additionalProperties:
                  type: boolean
        tasks:
          type: array
          items:
            type: object
            required:
              - name
              - summary
              - options
              - data
              - metrics
              - inputs
              - supports
            properties:
              name:
                type: string
              summary:
                type: string
              options:
                type: object
                description: The JSON Schema of each option that it takes, by name
                additionalProperties:
                  type: object
                  properties: {}
                  additionalProperties: true
              data:
                enum:
                  - graph
                  - molecules
                type: string
              metrics:
                type: array
                items:
                  type: string
                description: The values of `task.metric`
              inputs:
                type: array
                items:
                  type: string
                description: The fields of a predict request that its models answer
              supports:
                type: object
                description: "`samplers` (and so profile jobs and partitioned graphs), and
                  `topK` and `add` in a predict request"
                additionalProperties:
                  type: boolean
      title: Kinds
      description: The values of `model.kind`, `sampler.kind` and `task.kind`
    CatalogEntry:
      type: object
      required:
        - name
        - description
        - task
        - synthetic
      properties:
        name:
          type: string
          description: Pass as `source` to POST /v1/datasets
        description:
          type: string
        task:
          type: string
          description: The kind of task that it is made for
        molecules:
          type: boolean
          description: It holds molecules, and not one graph
        synthetic:
          type: boolean
          description: Generated, so that its scores say nothing about real data
      title: CatalogEntry
    KeyRequest:
      type: object
      required:
        - role
      properties:
        project:
          type: string
          pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
          maxLength: 64
          description: It need not exist yet; by default the sender's own
        role:
          enum:
            - read
            - predict
            - write
            - admin
          type: string
          description: Each may do all that those before it may
        name:
          type: string
          pattern: ^[^\x00-\x1f]+$
          maxLength: 128
          description: Who or what holds it
      additionalProperties: false
      title: KeyRequest
    NewKey:
      type: object
      required:
        - id
        - project
        - role
        - name
        - createdAt
        - key
      properties:
        id:
          type: string
        project:
          type: string
        role:
          enum:
            - read
            - predict
            - write
            - admin
          type: string
          description: Each may do all that those before it may
        name:
          anyOf:
            - type: string
            - type: "null"
        createdAt:
          type: string
          format: date-time
        key:
          type: string
          description: "Send as `Authorization: Bearer KEY`. It is not stored"
      title: NewKey
      description: A key, with its secret
    Key:
      type: object
      required:
        - id
        - project
        - role
        - name
        - createdAt
      properties:
        id:
          type: string
        project:
          type: string
        role:
          enum:
            - read
            - predict
            - write
            - admin
          type: string
          description: Each may do all that those before it may
        name:
          anyOf:
            - type: string
            - type: "null"
        createdAt:
          type: string
          format: date-time
      title: Key
      description: A key, without its secret
    AuditEntry:
      type: object
      required:
        - id
        - project
        - actor
        - action
        - path
        - resource
        - requestId
        - createdAt
      properties:
        id:
          type: string
        project:
          type: string
        actor:
          type: string
          description: A key's id, `operator`, or `anonymous` on a server without keys
        action:
          type: string
          description: The route's operationId
        path:
          type: string
          description: As requested, without the query
        resource:
          anyOf:
            - type: string
              description: The id of what was made or changed, where the route names one
            - type: "null"
        requestId:
          type: string
        createdAt:
          type: string
          format: date-time
      title: AuditEntry
    InferenceProblem:
      type: object
      required:
        - error
        - title
        - status
        - code
        - detail
      properties:
        error:
          type: string
          description: The same as `detail`, where the protocol's clients look
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          description: Stable, for programs
        detail:
          type: string
          description: What is wrong and what to do about it
        errors:
          type: array
          items:
            type: object
            required:
              - detail
            properties:
              detail:
                type: string
              pointer:
                type: string
                description: JSON pointer to the request's field
              file:
                type: string
              line:
                type: integer
                description: Counted from 1, the header included
              column:
                type: string
              value:
                type: string
      title: InferenceProblem
    TensorMetadata:
      type: object
      required:
        - name
        - datatype
        - shape
      properties:
        name:
          type: string
        datatype:
          enum:
            - BYTES
            - FP32
            - FP64
          type: string
        shape:
          type: array
          items:
            type: integer
          description: In metadata, −1 is a size that varies
      title: TensorMetadata
    ModelMetadata:
      type: object
      required:
        - name
        - versions
        - platform
        - inputs
        - outputs
      properties:
        name:
          type: string
        versions:
          type: array
          items:
            type: string
          description: Newest first, at most 1,000
        platform:
          type: string
        inputs:
          type: array
          items:
            $ref: "#/components/schemas/TensorMetadata"
          description: A request has one of them
        outputs:
          type: array
          items:
            $ref: "#/components/schemas/TensorMetadata"
      title: ModelMetadata
      description: The tensors that a model takes and gives
    InferRequest:
      type: object
      required:
        - inputs
      properties:
        id:
          type: string
          description: Repeated in the reply
        model_name:
          type: string
          description: Sent by some clients, and ignored
        parameters:
          type: object
          properties:
            dataset:
              type: string
              minLength: 1
              maxLength: 200
              description: A dataset's id, name (newest version) or name@version
            nodeType:
              type: string
              description: The type of the nodes; by default the task's, or its links' source
            asOf:
              anyOf:
                - type: string
                  maxLength: 100
                - type: number
              description: Read the graph, and start a forecast, at this time; by default the
                item's own, or just after the last row
            topK:
              type: integer
              minimum: 1
              maximum: 10000
              description: The length of each node's list of best partners; by default 10
            known:
              enum:
                - include
                - exclude
              type: string
              description: Whether lists hold what the node is already linked to; by default
                as `task.repeats` says
            candidates:
              type: string
              description: The only ids that lists hold, as the JSON text of a list
            exclude:
              type: string
              description: The ids that lists leave out, as the JSON text of a list
            where:
              type: string
              description: The `where` of a predict call, as JSON text
            unknown:
              enum:
                - error
                - popular
              type: string
              description: "What an unknown node gets in place of its list: an error, by
                default, or the most linked partners"
            embeddings:
              type: boolean
              description: "Add each item's embedding: the last layer's input, a link model's
                output, or a molecule's pooled row"
            coverage:
              type: number
              exclusiveMinimum: 0
              exclusiveMaximum: 1
              description: Add `intervals`, or a `set`, that hold the truth for this share of
                items, by conformal prediction
            threshold:
              anyOf:
                - type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                - type: string
              description: A probability, or a precision or a recall as JSON text
            add:
              type: string
              description: "New nodes and edges: the `add` of a predict call, as JSON text"
            binary_data_output:
              type: boolean
              description: Send the outputs as bytes, unless one says otherwise
            priority:
              type: integer
              description: Sent by some clients, and ignored
            timeout:
              type: integer
              description: Sent by some clients, and ignored
            content_type:
              type: string
              description: Sent by some clients, and ignored
          additionalProperties: false
        inputs:
          type: array
          items:
            type: object
            required:
              - name
              - datatype
              - shape
            properties:
              name:
                type: string
                description: "`nodes`, `pairs`, `edges`, `smiles` or `molecules`, as the model's
                  metadata lists them"
              datatype:
                enum:
                  - BYTES
                  - INT32
                  - INT64
                  - UINT32
                  - UINT64
                type: string
                description: An integer stands for the id that is its decimal digits
              shape:
                type: array
                items:
                  type: integer
                  minimum: 0
                  maximum: 9007199254740991
                  description: A dimension
                description: "[n] or [n, 1]; pairs: [n, 2]"
              parameters:
                type: object
                properties:
                  binary_data_size:
                    type: integer
                    minimum: 0
                    maximum: 2147483647
                    description: The bytes that the tensor takes after the JSON, in place of `data`
                  content_type:
                    type: string
                    description: Sent by some clients, and ignored
                additionalProperties: false
              data:
                type: array
                items: {}
                description: Row by row, flat or nested
            additionalProperties: false
          minItems: 1
          maxItems: 1
        outputs:
          type: array
          items:
            type: object
            required:
              - name
            properties:
              name:
                type: string
              parameters:
                type: object
                properties:
                  binary_data:
                    type: boolean
                    description: Send it as bytes
                additionalProperties: false
            additionalProperties: false
          description: By default the model's main ones
      additionalProperties: false
      title: InferRequest
    InferReply:
      type: object
      required:
        - model_name
        - model_version
        - outputs
      properties:
        model_name:
          type: string
        model_version:
          type: string
          description: The number of the version that answered
        id:
          type: string
        outputs:
          type: array
          items:
            type: object
            required:
              - name
              - datatype
              - shape
            properties:
              name:
                type: string
              datatype:
                enum:
                  - BYTES
                  - FP32
                  - FP64
                type: string
              shape:
                type: array
                items:
                  type: integer
                description: In metadata, −1 is a size that varies
              parameters:
                type: object
                required:
                  - binary_data_size
                properties:
                  binary_data_size:
                    type: integer
                    minimum: 0
                    maximum: 2147483647
                    description: The bytes that the tensor takes after the JSON, in place of `data`
              data:
                type: array
                items:
                  anyOf:
                    - type: string
                    - type: number
                    - type: "null"
                description: Row by row
      title: InferReply
paths:
  /metrics:
    get:
      operationId: getMetrics
      summary: Figures for Prometheus
      tags:
        - system
      responses:
        "200":
          description: Prometheus's text format
          content:
            text/plain:
              schema:
                type: string
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/datasets:
    post:
      operationId: createDataset
      summary: Upload a graph or molecules, or import them from the catalogue or the
        import directory
      tags:
        - datasets
      description: 201 when it is ready, 202 while it is still importing, 422 when the
        data is refused.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                name:
                  type: string
                  pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
                  maxLength: 128
                  description: By default the base's, or else the first file's stem, numbered if
                    other data has that name
                nodes:
                  type: string
                  format: binary
                  description: A table with an id column (CSV, Parquet, JSON Lines, xlsx), or a
                    matrix (npy, Matrix Market)
                edges:
                  type: string
                  format: binary
                  description: A table with two endpoint columns, pairs of ids as npy, or an
                    adjacency matrix as Matrix Market
                labels:
                  type: string
                  format: binary
                  description: "A table of examples: a node's id, a time, targets and perhaps a
                    split. A node may have many rows"
                tables:
                  type: string
                  format: binary
                  description: Linked tables, as a zip or tar of files or a workbook of sheets
                molecules:
                  type: string
                  format: binary
                  description: A table with a column of SMILES, a .smi file, or SDF or XYZ
                    structures. The part may be repeated
                properties:
                  type: string
                  format: binary
                  description: A table of the molecules' properties, joined by key
                archive:
                  type: string
                  format: binary
                  description: A whole dataset in a known layout, or files of molecules, as zip,
                    tar or npz
                remove:
                  type: string
                  format: binary
                  description: "With `base`: a table of the ids of the nodes or molecules to
                    remove"
                base:
                  type: string
                  minLength: 1
                  maxLength: 200
                  description: "A dataset: the new version is that one plus these rows"
                options:
                  $ref: "#/components/schemas/DatasetOptions"
              additionalProperties:
                type: string
                format: binary
                description: One of several linked tables
              description: A typed graph's tables are the parts `nodes.<type>`,
                `labels.<type>` and `edges.<srcType>.<relation>.<dstType>`.
                Linked tables are the parts `tables.<name>`. With `base`, the
                parts `remove.<type or table>`, `remove.edges…` and
                `remove.labels…` list rows to remove
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/CatalogRequest"
                - $ref: "#/components/schemas/LocalRequest"
            examples:
              catalog:
                summary: Add a demo from the catalogue
                value:
                  source: demo-citations
              localFiles:
                summary: Import a file from the server's import directory
                value:
                  name: payments
                  files:
                    edges: exports/transfers.csv
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 600
          in: query
          name: wait
          required: false
          description: Seconds to hold the reply for, until the work has ended; by default
            60
        - schema:
            type: string
            minLength: 1
            maxLength: 255
          in: header
          name: idempotency-key
          required: false
          description: A repeat of the request with this key gets the first reply again,
            and another request with it gets 422. A key lasts until what it made
            is deleted
      responses:
        "201":
          description: One version of a dataset
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
              example:
                id: ds_5f0c1e9a7b3d42688c1d
                name: cora
                version: 1
                status: ready
                kind: graph
                counts:
                  nodes: 2708
                  edges: 10556
                warnings: []
                error: null
                createdAt: 2025-03-01T09:30:00.000Z
        "202":
          description: One version of a dataset
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
              example:
                id: ds_5f0c1e9a7b3d42688c1d
                name: cora
                version: 1
                status: ready
                kind: graph
                counts:
                  nodes: 2708
                  edges: 10556
                warnings: []
                error: null
                createdAt: 2025-03-01T09:30:00.000Z
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`batch-exists`: the base has this batch. `dataset-not-ready`: the
            base is importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listDatasets
      summary: List datasets
      tags:
        - datasets
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
        - schema:
            type: string
            pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
            maxLength: 128
          in: query
          name: name
          required: false
          description: Only this name's versions
        - schema:
            type: string
            pattern: ^[^\x00]*$
            maxLength: 200
          in: query
          name: search
          required: false
          description: Only those whose name holds this text, in either case
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Dataset"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Newest first
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/datasets/{ref}:
    get:
      operationId: getDataset
      summary: Read a dataset
      tags:
        - datasets
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 600
          in: query
          name: wait
          required: false
          description: Seconds to hold the reply for, until the work has ended; by default 0
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A dataset's id, name (newest version) or name@version
      responses:
        "200":
          description: One version of a dataset
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Dataset"
              example:
                id: ds_5f0c1e9a7b3d42688c1d
                name: cora
                version: 1
                status: ready
                kind: graph
                counts:
                  nodes: 2708
                  edges: 10556
                warnings: []
                error: null
                createdAt: 2025-03-01T09:30:00.000Z
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteDataset
      summary: Delete one version, by id or name@version
      tags:
        - datasets
      description: 409, with a list of them, while models or unfinished jobs need it.
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A dataset's id, name (newest version) or name@version
      responses:
        "204":
          description: Deleted
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`in-use`: models or unfinished jobs need it, and `errors` lists
            them"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/datasets/{ref}/report:
    get:
      operationId: getDatasetReport
      summary: Columns, missing values, degrees and rows read
      tags:
        - datasets
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A dataset's id, name (newest version) or name@version
      responses:
        "200":
          description: Default Response
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/DatasetReport"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/datasets/{ref}/holders:
    get:
      operationId: getDatasetHolders
      summary: The versions, models and jobs that may still hold what was removed from
        this version
      tags:
        - datasets
      description: To finish an erasure, delete the jobs, then the models, then the
        datasets.
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A dataset's id, name (newest version) or name@version
      responses:
        "200":
          description: What may still hold the rows and cells that a dataset version
            lacks; newest first
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Holders"
              example:
                datasets:
                  - id: ds_5f0c1e9a7b3d42688c1d
                    name: cora
                    version: 1
                models: []
                jobs: []
                inUse: []
                related: []
                sharesFiles: false
                untraced: []
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/previews:
    post:
      operationId: previewDataset
      summary: See each file's first rows, and the part, roles and types that an
        upload would give it
      tags:
        - datasets
      description: It stores nothing, and takes at most 64 MiB. The import reads all
        rows, and may decide otherwise.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                files:
                  type: string
                  format: binary
                  description: A file whose part is to be guessed. The part may be repeated
                name:
                  type: string
                  pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
                  maxLength: 128
                  description: By default the base's, or else the first file's stem, numbered if
                    other data has that name
                nodes:
                  type: string
                  format: binary
                  description: A table with an id column (CSV, Parquet, JSON Lines, xlsx), or a
                    matrix (npy, Matrix Market)
                edges:
                  type: string
                  format: binary
                  description: A table with two endpoint columns, pairs of ids as npy, or an
                    adjacency matrix as Matrix Market
                labels:
                  type: string
                  format: binary
                  description: "A table of examples: a node's id, a time, targets and perhaps a
                    split. A node may have many rows"
                tables:
                  type: string
                  format: binary
                  description: Linked tables, as a zip or tar of files or a workbook of sheets
                molecules:
                  type: string
                  format: binary
                  description: A table with a column of SMILES, a .smi file, or SDF or XYZ
                    structures. The part may be repeated
                properties:
                  type: string
                  format: binary
                  description: A table of the molecules' properties, joined by key
                archive:
                  type: string
                  format: binary
                  description: A whole dataset in a known layout, or files of molecules, as zip,
                    tar or npz
                remove:
                  type: string
                  format: binary
                  description: "With `base`: a table of the ids of the nodes or molecules to
                    remove"
                base:
                  type: string
                  minLength: 1
                  maxLength: 200
                  description: "A dataset: the new version is that one plus these rows"
                options:
                  $ref: "#/components/schemas/DatasetOptions"
              additionalProperties: false
              description: An upload's parts, typed ones included, and `files`. A text file
                may be cut after any line
      responses:
        "200":
          description: How an upload would be read, judged by its files' first rows
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Preview"
              example:
                files:
                  - name: transfers.csv
                    part: edges
                    tables:
                      - part: edges
                        types:
                          - node
                          - edge
                          - node
                        roles:
                          src: payer
                          dst: payee
                          weight: amount
                        references: {}
                        columns:
                          - name: payer
                          - name: payee
                          - name: amount
                            type: number
                        rows:
                          - - ann
                            - bob
                            - "12.5"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{ref}/predict:
    post:
      operationId: predict
      summary: Score nodes or pairs by their ids, list a node's best partners, or
        score molecules
      tags:
        - models
      description: An item that cannot be scored gets an `error`, and the rest are answered.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                nodes:
                  type: array
                  items:
                    type: string
                  description: Ids of the dataset's nodes or molecules, as strings
                molecules:
                  type: array
                  items:
                    type: object
                    required:
                      - elements
                    properties:
                      id:
                        type: string
                        description: By default its place in the list, from "0"
                      elements:
                        type: array
                        items:
                          type: string
                        description: A symbol for each atom
                      positions:
                        type: array
                        items:
                          type: array
                          items:
                            type: number
                        description: x, y and z for each atom, in ångström. A model of bonds needs none
                      charges:
                        type: array
                        items:
                          type: number
                        description: A formal charge for each atom; by default 0
                      bonds:
                        type: array
                        items:
                          type: array
                          items:
                            type: number
                        description: "Two atoms, from 0, and the order: 1, 2, 3, or 4 for aromatic.
                          Inferred from distances when left out"
                    additionalProperties: false
                  description: Molecules to score, each with `elements` and perhaps `positions`,
                    `charges`, `bonds` and `id`
                smiles:
                  type: array
                  items:
                    type: string
                  description: Molecules to score, as SMILES. Each is its answer's `id`
                pairs:
                  type: array
                  items:
                    type: array
                    items:
                      type: string
                    minItems: 2
                    maxItems: 2
                  description: Links to score, each as the ids of a source and a destination
                edges:
                  type: array
                  items:
                    type: object
                    required:
                      - src
                      - dst
                    properties:
                      src:
                        type: string
                        minLength: 1
                      dst:
                        type: string
                        minLength: 1
                      time:
                        anyOf:
                          - type: string
                            maxLength: 100
                          - type: number
                        description: As an ISO 8601 date, or a number like the column's; by default just
                          after the last row
                      values:
                        type: object
                        description: "By column: a number, a word, an ISO 8601 date, a list for a
                          vector, or null for a blank"
                        additionalProperties:
                          anyOf:
                            - type: string
                            - type: number
                            - type: boolean
                            - type: "null"
                            - type: array
                              items:
                                anyOf:
                                  - type: number
                                  - type: "null"
                    additionalProperties: false
                  description: Edges to score, each with `src`, `dst` and perhaps `time` and
                    `values`. They need not exist
                add:
                  $ref: "#/components/schemas/Additions"
                dataset:
                  type: string
                  minLength: 1
                  maxLength: 200
                  description: A dataset's id, name (newest version) or name@version
                nodeType:
                  type: string
                  description: The type of the nodes; by default the task's, or its links' source
                asOf:
                  anyOf:
                    - type: string
                      maxLength: 100
                    - type: number
                  description: Read the graph, and start a forecast, at this time; by default the
                    item's own, or just after the last row
                topK:
                  type: integer
                  minimum: 1
                  maximum: 10000
                  description: The length of each node's list of best partners; by default 10
                known:
                  enum:
                    - include
                    - exclude
                  type: string
                  description: Whether lists hold what the node is already linked to; by default
                    as `task.repeats` says
                candidates:
                  type: array
                  items:
                    type: string
                  description: Lists hold only these ids. Any that the dataset lacks are skipped
                exclude:
                  type: array
                  items:
                    type: string
                  description: Lists hold none of these ids
                where:
                  type: object
                  description: "Keeps the rows that meet every condition. By column: a value, null
                    for a blank, or any of `in`, `not`, `above` and `below`"
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: object
                        properties:
                          in:
                            type: array
                            items:
                              anyOf:
                                - type: string
                                - type: number
                                - type: boolean
                                - type: "null"
                            minItems: 1
                            maxItems: 10000
                          not:
                            anyOf:
                              - type: string
                              - type: number
                              - type: boolean
                              - type: "null"
                              - type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                          above:
                            anyOf:
                              - type: number
                              - type: string
                          below:
                            anyOf:
                              - type: number
                              - type: string
                        additionalProperties: false
                        minProperties: 1
                unknown:
                  enum:
                    - error
                    - popular
                  type: string
                  description: "What an unknown node gets in place of its list: an error, by
                    default, or the most linked partners"
                embeddings:
                  type: boolean
                  description: "Add each item's embedding: the last layer's input, a link model's
                    output, or a molecule's pooled row"
                coverage:
                  type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                  description: Add `intervals`, or a `set`, that hold the truth for this share of
                    items, by conformal prediction
                threshold:
                  anyOf:
                    - type: number
                      exclusiveMinimum: 0
                      exclusiveMaximum: 1
                    - type: object
                      properties:
                        precision:
                          type: number
                          exclusiveMinimum: 0
                          maximum: 1
                          description: The threshold with the most recall among those that have this
                            precision on the validation part
                        recall:
                          type: number
                          exclusiveMinimum: 0
                          maximum: 1
                          description: The threshold with the most precision among those that have this
                            recall on the validation part
                      additionalProperties: false
                      minProperties: 1
                      maxProperties: 1
                  description: A probability, or a precision or recall to reach, in place of the
                    model's threshold
              additionalProperties: false
            examples:
              nodes:
                summary: Score nodes by their ids
                value:
                  nodes:
                    - paper-0
                    - paper-1
              molecules:
                summary: Score molecules by their SMILES
                value:
                  smiles:
                    - CCO
                    - c1ccccc1O
              newNode:
                summary: Score a node that the dataset does not have
                value:
                  nodes:
                    - new
                  add:
                    nodes:
                      - id: new
                    edges:
                      - src: paper-0
                        dst: new
          multipart/form-data:
            schema:
              type: object
              required:
                - molecules
              properties:
                molecules:
                  type: string
                  format: binary
                  description: A table of SMILES, a .smi file, SDF or XYZ, plain or gzipped
                embeddings:
                  type: boolean
                  description: Add each molecule's pooled row
                coverage:
                  type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                  description: Add `intervals`, or a `set`, that hold the truth for this share of
                    items, by conformal prediction
                threshold:
                  type: string
                  description: A probability, or a precision or a recall as JSON text
              additionalProperties: false
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A model's id, name (newest version) or name@version
      responses:
        "200":
          description: One prediction for each node, pair or molecule asked about, in the
            same order
          content:
            application/json:
              schema:
                type: object
                required:
                  - model
                  - predictions
                properties:
                  model:
                    type: string
                    description: The id of the model that answered
                  predictions:
                    type: array
                    items:
                      $ref: "#/components/schemas/Prediction"
                description: One prediction for each node, pair or molecule asked about, in the
                  same order
              example:
                model: mdl_c2e87a105b9f4d3e6a70
                predictions:
                  - id: paper-0
                    label: theory
                    probabilities:
                      systems: 0.03
                      theory: 0.97
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{ref}/explain:
    post:
      operationId: explain
      summary: Predict, and say which columns, edges or atoms made each answer
      tags:
        - models
      description: Each cause is taken away alone, and its effect is how much the
        answer falls. An item that cannot be scored gets an `error`, and the
        rest are answered.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                nodes:
                  type: array
                  items:
                    type: string
                  description: Ids of the dataset's nodes or molecules, as strings
                molecules:
                  type: array
                  items:
                    type: object
                    required:
                      - elements
                    properties:
                      id:
                        type: string
                        description: By default its place in the list, from "0"
                      elements:
                        type: array
                        items:
                          type: string
                        description: A symbol for each atom
                      positions:
                        type: array
                        items:
                          type: array
                          items:
                            type: number
                        description: x, y and z for each atom, in ångström. A model of bonds needs none
                      charges:
                        type: array
                        items:
                          type: number
                        description: A formal charge for each atom; by default 0
                      bonds:
                        type: array
                        items:
                          type: array
                          items:
                            type: number
                        description: "Two atoms, from 0, and the order: 1, 2, 3, or 4 for aromatic.
                          Inferred from distances when left out"
                    additionalProperties: false
                  description: Molecules to score, each with `elements` and perhaps `positions`,
                    `charges`, `bonds` and `id`
                smiles:
                  type: array
                  items:
                    type: string
                  description: Molecules to score, as SMILES. Each is its answer's `id`
                pairs:
                  type: array
                  items:
                    type: array
                    items:
                      type: string
                    minItems: 2
                    maxItems: 2
                  description: Links to score, each as the ids of a source and a destination
                edges:
                  type: array
                  items:
                    type: object
                    required:
                      - src
                      - dst
                    properties:
                      src:
                        type: string
                        minLength: 1
                      dst:
                        type: string
                        minLength: 1
                      time:
                        anyOf:
                          - type: string
                            maxLength: 100
                          - type: number
                        description: As an ISO 8601 date, or a number like the column's; by default just
                          after the last row
                      values:
                        type: object
                        description: "By column: a number, a word, an ISO 8601 date, a list for a
                          vector, or null for a blank"
                        additionalProperties:
                          anyOf:
                            - type: string
                            - type: number
                            - type: boolean
                            - type: "null"
                            - type: array
                              items:
                                anyOf:
                                  - type: number
                                  - type: "null"
                    additionalProperties: false
                  description: Edges to score, each with `src`, `dst` and perhaps `time` and
                    `values`. They need not exist
                add:
                  $ref: "#/components/schemas/Additions"
                dataset:
                  type: string
                  minLength: 1
                  maxLength: 200
                  description: A dataset's id, name (newest version) or name@version
                nodeType:
                  type: string
                  description: The type of the nodes; by default the task's, or its links' source
                asOf:
                  anyOf:
                    - type: string
                      maxLength: 100
                    - type: number
                  description: Read the graph, and start a forecast, at this time; by default the
                    item's own, or just after the last row
                topK:
                  type: integer
                  minimum: 1
                  maximum: 10000
                  description: The length of each node's list of best partners; by default 10
                known:
                  enum:
                    - include
                    - exclude
                  type: string
                  description: Whether lists hold what the node is already linked to; by default
                    as `task.repeats` says
                candidates:
                  type: array
                  items:
                    type: string
                  description: Lists hold only these ids. Any that the dataset lacks are skipped
                exclude:
                  type: array
                  items:
                    type: string
                  description: Lists hold none of these ids
                where:
                  type: object
                  description: "Keeps the rows that meet every condition. By column: a value, null
                    for a blank, or any of `in`, `not`, `above` and `below`"
                  additionalProperties:
                    anyOf:
                      - type: string
                      - type: number
                      - type: boolean
                      - type: "null"
                      - type: object
                        properties:
                          in:
                            type: array
                            items:
                              anyOf:
                                - type: string
                                - type: number
                                - type: boolean
                                - type: "null"
                            minItems: 1
                            maxItems: 10000
                          not:
                            anyOf:
                              - type: string
                              - type: number
                              - type: boolean
                              - type: "null"
                              - type: array
                                items:
                                  anyOf:
                                    - type: string
                                    - type: number
                                    - type: boolean
                                    - type: "null"
                                minItems: 1
                                maxItems: 10000
                          above:
                            anyOf:
                              - type: number
                              - type: string
                          below:
                            anyOf:
                              - type: number
                              - type: string
                        additionalProperties: false
                        minProperties: 1
                unknown:
                  enum:
                    - error
                    - popular
                  type: string
                  description: "What an unknown node gets in place of its list: an error, by
                    default, or the most linked partners"
                embeddings:
                  type: boolean
                  description: "Add each item's embedding: the last layer's input, a link model's
                    output, or a molecule's pooled row"
                coverage:
                  type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                  description: Add `intervals`, or a `set`, that hold the truth for this share of
                    items, by conformal prediction
                threshold:
                  anyOf:
                    - type: number
                      exclusiveMinimum: 0
                      exclusiveMaximum: 1
                    - type: object
                      properties:
                        precision:
                          type: number
                          exclusiveMinimum: 0
                          maximum: 1
                          description: The threshold with the most recall among those that have this
                            precision on the validation part
                        recall:
                          type: number
                          exclusiveMinimum: 0
                          maximum: 1
                          description: The threshold with the most precision among those that have this
                            recall on the validation part
                      additionalProperties: false
                      minProperties: 1
                      maxProperties: 1
                  description: A probability, or a precision or recall to reach, in place of the
                    model's threshold
                top:
                  type: integer
                  minimum: 1
                  maximum: 100
                  description: The most columns, edges or atoms in each explanation; by default 10
                target:
                  type: string
                  description: The class, label or target to explain; by default the predicted
                    class, the likeliest label or the first target
                drawing:
                  type: boolean
                  description: "Add each molecule's `drawing`: its atoms' places in a picture"
              additionalProperties: false
            examples:
              node:
                summary: Explain a node's answer
                value:
                  nodes:
                    - paper-0
                  top: 3
              molecule:
                summary: Explain a molecule's answer
                value:
                  smiles:
                    - c1ccccc1O
          multipart/form-data:
            schema:
              type: object
              required:
                - molecules
              properties:
                molecules:
                  type: string
                  format: binary
                  description: A table of SMILES, a .smi file, SDF or XYZ, plain or gzipped
                embeddings:
                  type: boolean
                  description: Add each molecule's pooled row
                coverage:
                  type: number
                  exclusiveMinimum: 0
                  exclusiveMaximum: 1
                  description: Add `intervals`, or a `set`, that hold the truth for this share of
                    items, by conformal prediction
                threshold:
                  type: string
                  description: A probability, or a precision or a recall as JSON text
                top:
                  type: integer
                  minimum: 1
                  maximum: 100
                  description: The most columns, edges or atoms in each explanation; by default 10
                target:
                  type: string
                  description: The class, label or target to explain; by default the predicted
                    class, the likeliest label or the first target
                drawing:
                  type: boolean
                  description: "Add each molecule's `drawing`: its atoms' places in a picture"
              additionalProperties: false
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A model's id, name (newest version) or name@version
      responses:
        "200":
          description: One explanation for each item asked about, in the same order
          content:
            application/json:
              schema:
                type: object
                required:
                  - model
                  - explanations
                properties:
                  model:
                    type: string
                    description: The id of the model that answered
                  explanations:
                    type: array
                    items:
                      $ref: "#/components/schemas/Explanation"
                description: One explanation for each item asked about, in the same order
              example:
                model: mdl_c2e87a105b9f4d3e6a70
                explanations:
                  - id: paper-0
                    label: theory
                    probabilities:
                      systems: 0.03
                      theory: 0.97
                    explained: theory
                    features:
                      - column: proofs
                        value: 12
                        effect: 2.1
                    edges:
                      - src: paper-7
                        dst: paper-0
                        relation: cites
                        effect: 0.8
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs:
    post:
      operationId: createJob
      summary: Train a model, score a whole graph, or profile a sampler
      tags:
        - jobs
      description: Only `dataset` is required. 202, or 200 if the job ended within `wait`.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf:
                - $ref: "#/components/schemas/TrainRequest"
                - $ref: "#/components/schemas/InferenceRequest"
                - $ref: "#/components/schemas/ProfileRequest"
            examples:
              defaults:
                summary: Train with the defaults
                value:
                  dataset: demo-citations
              forecast:
                summary: Forecast who will order in the next 30 days
                value:
                  dataset: demo-orders
                  task:
                    nodeType: customers
                    forecast:
                      of: count
                      table: orders
                      window: 30d
                      above: 0
              settings:
                summary: Train with a chosen model and sampler
                value:
                  dataset: cora
                  seed: 0
                  model:
                    kind: sage
                    layers: 3
                    hidden: 256
                    dropout: 0.5
                  sampler:
                    kind: neighbor
                    fanouts:
                      - 10
                      - 10
                      - 10
                    batchSize: 1024
                  optimizer:
                    learningRate: 0.001
                  stop:
                    epochs: 100
                    patience: 10
              preset:
                summary: Repeat a published set-up
                value:
                  dataset: cora
                  preset: labor
              inference:
                summary: Score every node into a file
                value:
                  type: inference
                  model: cora
              profile:
                summary: Profile a sampler
                value:
                  type: profile
                  dataset: cora
                  sampler:
                    kind: neighbor
                    fanouts:
                      - 10
                      - 10
                  check: true
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 600
          in: query
          name: wait
          required: false
          description: Seconds to hold the reply for, until the work has ended; by default 0
        - schema:
            type: boolean
          in: query
          name: dryRun
          required: false
          description: Answer with the spec and an estimate, and start nothing
        - schema:
            type: string
            minLength: 1
            maxLength: 255
          in: header
          name: idempotency-key
          required: false
          description: A repeat of the request with this key gets the first reply again,
            and another request with it gets 422. A key lasts until what it made
            is deleted
      responses:
        "200":
          description: A job that has ended, or a dry run
          content:
            application/json:
              schema:
                anyOf:
                  - $ref: "#/components/schemas/Job"
                  - $ref: "#/components/schemas/DryRun"
                description: A job that has ended, or a dry run
        "202":
          description: A job as it stands
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
              example:
                id: job_9d41c07be2a6485f13aa
                type: train
                status: running
                dataset:
                  id: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  version: 1
                target: label
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                progress:
                  epoch: 12
                  step: 12
                  fraction: 0.06
                checkpoint:
                  epoch: 10
                  step: 10
                  best:
                    epoch: 9
                    step: 9
                resumedFrom: null
                attempts: 1
                worker:
                  id: wrk_3b7e90c1d2a45f6e8a10
                  host: node-7
                  pid: 4120
                warnings: []
                error: null
                result: null
                createdAt: 2025-03-01T09:31:00.000Z
                startedAt: 2025-03-01T09:31:00.020Z
                endedAt: null
                runSeconds: 1.25
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listJobs
      summary: List jobs
      tags:
        - jobs
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
        - schema:
            enum:
              - queued
              - running
              - succeeded
              - failed
              - cancelled
            type: string
          in: query
          name: status
          required: false
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Job"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Newest first
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}:
    get:
      operationId: getJob
      summary: Read a job
      tags:
        - jobs
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 600
          in: query
          name: wait
          required: false
          description: Seconds to hold the reply for, until the work has ended; by default 0
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: A job as it stands
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
              example:
                id: job_9d41c07be2a6485f13aa
                type: train
                status: running
                dataset:
                  id: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  version: 1
                target: label
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                progress:
                  epoch: 12
                  step: 12
                  fraction: 0.06
                checkpoint:
                  epoch: 10
                  step: 10
                  best:
                    epoch: 9
                    step: 9
                resumedFrom: null
                attempts: 1
                worker:
                  id: wrk_3b7e90c1d2a45f6e8a10
                  host: node-7
                  pid: 4120
                warnings: []
                error: null
                result: null
                createdAt: 2025-03-01T09:31:00.000Z
                startedAt: 2025-03-01T09:31:00.020Z
                endedAt: null
                runSeconds: 1.25
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteJob
      summary: Delete a job that has ended, with its events and files
      tags:
        - jobs
      description: Its model stays.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "204":
          description: Deleted
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`job-not-ended`: the job is queued or running"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/cancel:
    post:
      operationId: cancelJob
      summary: Cancel a job
      tags:
        - jobs
      description: 202 while the job is saving its checkpoint, 200 once it has ended,
        in whatever way.
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 600
          in: query
          name: wait
          required: false
          description: Seconds to hold the reply for, until the work has ended; by default 0
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: A job as it stands
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
              example:
                id: job_9d41c07be2a6485f13aa
                type: train
                status: running
                dataset:
                  id: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  version: 1
                target: label
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                progress:
                  epoch: 12
                  step: 12
                  fraction: 0.06
                checkpoint:
                  epoch: 10
                  step: 10
                  best:
                    epoch: 9
                    step: 9
                resumedFrom: null
                attempts: 1
                worker:
                  id: wrk_3b7e90c1d2a45f6e8a10
                  host: node-7
                  pid: 4120
                warnings: []
                error: null
                result: null
                createdAt: 2025-03-01T09:31:00.000Z
                startedAt: 2025-03-01T09:31:00.020Z
                endedAt: null
                runSeconds: 1.25
        "202":
          description: A job as it stands
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
              example:
                id: job_9d41c07be2a6485f13aa
                type: train
                status: running
                dataset:
                  id: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  version: 1
                target: label
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                progress:
                  epoch: 12
                  step: 12
                  fraction: 0.06
                checkpoint:
                  epoch: 10
                  step: 10
                  best:
                    epoch: 9
                    step: 9
                resumedFrom: null
                attempts: 1
                worker:
                  id: wrk_3b7e90c1d2a45f6e8a10
                  host: node-7
                  pid: 4120
                warnings: []
                error: null
                result: null
                createdAt: 2025-03-01T09:31:00.000Z
                startedAt: 2025-03-01T09:31:00.020Z
                endedAt: null
                runSeconds: 1.25
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/resume:
    post:
      operationId: resumeJob
      summary: Go on with a job from its checkpoint
      tags:
        - jobs
      description: A cancelled or failed job goes on under its own id. One that
        succeeded needs a longer `stop`, and makes a new job.
      requestBody:
        required: false
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ResumeRequest"
            example: {}
        description: "`stop` counts from the start of the run, and overrides the job's
          own field by field"
      parameters:
        - schema:
            type: number
            minimum: 0
            maximum: 600
          in: query
          name: wait
          required: false
          description: Seconds to hold the reply for, until the work has ended; by default 0
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
        - schema:
            type: string
            minLength: 1
            maxLength: 255
          in: header
          name: idempotency-key
          required: false
          description: A repeat of the request with this key gets the first reply again,
            and another request with it gets 422. A key lasts until what it made
            is deleted
      responses:
        "200":
          description: A job as it stands
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
              example:
                id: job_9d41c07be2a6485f13aa
                type: train
                status: running
                dataset:
                  id: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  version: 1
                target: label
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                progress:
                  epoch: 12
                  step: 12
                  fraction: 0.06
                checkpoint:
                  epoch: 10
                  step: 10
                  best:
                    epoch: 9
                    step: 9
                resumedFrom: null
                attempts: 1
                worker:
                  id: wrk_3b7e90c1d2a45f6e8a10
                  host: node-7
                  pid: 4120
                warnings: []
                error: null
                result: null
                createdAt: 2025-03-01T09:31:00.000Z
                startedAt: 2025-03-01T09:31:00.020Z
                endedAt: null
                runSeconds: 1.25
        "202":
          description: A job as it stands
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Job"
              example:
                id: job_9d41c07be2a6485f13aa
                type: train
                status: running
                dataset:
                  id: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  version: 1
                target: label
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                progress:
                  epoch: 12
                  step: 12
                  fraction: 0.06
                checkpoint:
                  epoch: 10
                  step: 10
                  best:
                    epoch: 9
                    step: 9
                resumedFrom: null
                attempts: 1
                worker:
                  id: wrk_3b7e90c1d2a45f6e8a10
                  host: node-7
                  pid: 4120
                warnings: []
                error: null
                result: null
                createdAt: 2025-03-01T09:31:00.000Z
                startedAt: 2025-03-01T09:31:00.020Z
                endedAt: null
                runSeconds: 1.25
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`job-not-ended`: the job is queued or running. `no-checkpoint`: it
            kept none. `already-resumed`: another request came first"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/datasets/{ref}/choices:
    get:
      operationId: getChoices
      summary: The presets and models that would train on a dataset
      tags:
        - jobs
      description: It judges by the data alone. A dry run also says whether a job fits
        in memory.
      parameters:
        - schema:
            type: string
          in: query
          name: job
          required: false
          description: The other fields of a train request, as JSON
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: A dataset's id, name (newest version) or name@version
      responses:
        "200":
          description: What a train job may name. It has the job's `task` with its
            defaults filled in, or else the `refusal`
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Choices"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/tensorboard:
    get:
      operationId: getJobTensorboard
      summary: A job's figures so far, as a TensorBoard event file
      tags:
        - jobs
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: Save it under a name with "tfevents" in it
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/deliveries:
    get:
      operationId: listJobDeliveries
      summary: How far TensorBoard, MLflow and the webhook have been told of a job
      tags:
        - jobs
      description: A `failed` delivery has been given up. MLflow is tried for about a
        week, and a webhook for about a day. Deleting a job leaves its MLflow
        run. A resumed job's webhooks have different ids, and may arrive out of
        order.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: Oldest first, in one page
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Delivery"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Oldest first, in one page
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/webhook-secret/reveal:
    post:
      operationId: revealWebhookSecret
      summary: The secret that verifies this project's webhooks
      tags:
        - jobs
      responses:
        "200":
          description: The key that verifies one project's webhooks
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WebhookSecret"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/events:
    get:
      operationId: listJobEvents
      summary: A job's events, as a list or as server-sent events
      tags:
        - jobs
      description: "Under `Accept: text/event-stream`: the stored events, then live
        ones, until the final status."
      parameters:
        - schema:
            type: integer
            minimum: 0
            maximum: 2147483647
          in: query
          name: after
          required: false
          description: Only events with a greater `seq`
        - schema:
            type: integer
            minimum: 1
            maximum: 10000
          in: query
          name: limit
          required: false
          description: By default 1000
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
        - schema:
            type: integer
            minimum: 0
            maximum: 2147483647
          in: header
          name: last-event-id
          required: false
          description: Only events with a greater `seq`
      responses:
        "200":
          description: A page of events, or the stream of them
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/JobEvent"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Oldest first
            text/event-stream:
              schema:
                type: string
                description: Each message's `id` is its `seq`, and its `data` a JobEvent
        "204":
          description: The stream of a job that has ended has no more events
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/stream:
    get:
      operationId: streamJobEvents
      summary: A job's events over a WebSocket
      tags:
        - jobs
      description: "One event a message: those stored after `after`, then live ones.
        Closes with 1000 after the last. After 1001 or 1011, reconnect with the
        last `seq` as `after`. 1008 means that the key was revoked. A browser
        sends its key, percent-encoded, by offering the subprotocols `nodewise`
        and `nodewise.key.KEY`."
      parameters:
        - schema:
            type: integer
            minimum: 0
            maximum: 2147483647
          in: query
          name: after
          required: false
          description: Only events with a greater `seq`
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "101":
          description: Default Response
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/JobEvent"
              example:
                seq: 7
                time: 2025-03-01T09:31:01.000Z
                type: step
                epoch: 1
                step: 5
                metrics:
                  train_loss: 1.9
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/output:
    get:
      operationId: getJobOutput
      summary: An inference job's predictions, or the batches that a profile job dumped
      tags:
        - jobs
      description: "Rows come in the order asked. CSV has `id`, any `smiles`, and then
        `label` or `labels` with `probability_<class>`, or `value_<target>`, or
        `top_<rank>` with `score_<rank>`. Any `embedding_<i>`, `error` and
        `unusual` follow. npy is a matrix without ids: the embeddings if the job
        asked for them, or else the numeric columns. It is float32 unless a
        regression needs float64, and a row with an error is NaN. `coverage`
        adds `low_<target>` and `high_<target>`, or a `set` of names joined by
        `|`. `explain` adds `explained`, and `feature`, `feature_effect`,
        `edge_src`, `edge_dst`, `edge_relation` and `edge_effect`, or `atom` and
        `atom_effect`, each followed by `_<rank>`."
      parameters:
        - schema:
            enum:
              - jsonl
              - csv
              - parquet
              - npy
            type: string
          in: query
          name: format
          required: false
          description: By default jsonl
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: JSON lines have the shape of predictions, Parquet the columns of
            the CSV, and npy its numbers
          content:
            application/x-ndjson:
              schema:
                type: string
                format: binary
            text/csv:
              schema:
                type: string
                format: binary
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
            application/octet-stream:
              schema:
                type: string
                format: binary
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`job-not-ended`: the job is queued or running"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/split:
    get:
      operationId: getJobSplit
      summary: Which nodes a job trained, validated and tested on
      tags:
        - jobs
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: The columns are id and split
          content:
            text/csv:
              schema:
                type: string
                format: binary
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`job-not-ended`: the job is queued or running"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/jobs/{id}/checkpoint:
    get:
      operationId: getJobCheckpoint
      summary: A job's last checkpoint
      tags:
        - jobs
      description: It stays when the job diverges or is cancelled, and holds the best
        weights so far.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The job's id
      responses:
        "200":
          description: A safetensors model file
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models:
    get:
      operationId: listModels
      summary: List models
      tags:
        - models
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
        - schema:
            type: string
            pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
            maxLength: 128
          in: query
          name: name
          required: false
          description: Only this name's versions
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Model"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Newest first
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    post:
      operationId: importModel
      summary: Import a model from the file that /weights gave
      tags:
        - models
      description: It becomes the next version of `name`. 422 when the file is
        refused, which leaves no trace.
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required:
                - file
              properties:
                file:
                  type: string
                  format: binary
                  description: What GET /v1/models/{ref}/weights gave
                name:
                  type: string
                  pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
                  maxLength: 128
                  description: By default the name that it was trained under
                dataset:
                  type: string
                  minLength: 1
                  maxLength: 200
                  description: The dataset that it scores unless a request names another
              additionalProperties: false
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 255
          in: header
          name: idempotency-key
          required: false
          description: A repeat of the request with this key gets the first reply again,
            and another request with it gets 422. A key lasts until what it made
            is deleted
      responses:
        "201":
          description: One version of a trained model
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
              example:
                id: mdl_c2e87a105b9f4d3e6a70
                name: cora
                version: 1
                aliases:
                  - prod
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                classes:
                  - Genetic_Algorithms
                  - Neural_Networks
                  - Theory
                dataset: ds_5f0c1e9a7b3d42688c1d
                job: job_9d41c07be2a6485f13aa
                metrics:
                  val:
                    acc: 0.8
                  test:
                    acc: 0.81
                bytes: 742912
                createdAt: 2025-03-01T09:31:03.000Z
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{ref}:
    get:
      operationId: getModel
      summary: Read a model
      tags:
        - models
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: "The model: its id, name (newest version), name@version or
            name@alias"
      responses:
        "200":
          description: One version of a trained model
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
              example:
                id: mdl_c2e87a105b9f4d3e6a70
                name: cora
                version: 1
                aliases:
                  - prod
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                classes:
                  - Genetic_Algorithms
                  - Neural_Networks
                  - Theory
                dataset: ds_5f0c1e9a7b3d42688c1d
                job: job_9d41c07be2a6485f13aa
                metrics:
                  val:
                    acc: 0.8
                  test:
                    acc: 0.81
                bytes: 742912
                createdAt: 2025-03-01T09:31:03.000Z
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteModel
      summary: Delete one version, by id or name@version
      tags:
        - models
      description: 409, with a list of them, while aliases point at it or unfinished
        jobs need it.
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: "The model: its id, name (newest version), name@version or
            name@alias"
      responses:
        "204":
          description: Deleted
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`in-use`: aliases point at it or unfinished jobs need it, and
            `errors` lists them"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{ref}/lineage:
    get:
      operationId: getModelLineage
      summary: What a model was made from, and what was made from it
      tags:
        - models
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: "The model: its id, name (newest version), name@version or
            name@alias"
      responses:
        "200":
          description: What a model was made from, and what was made from it
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Lineage"
              example:
                model:
                  id: mdl_c2e87a105b9f4d3e6a70
                  name: cora
                  version: 1
                imported: false
                datasets:
                  - id: ds_5f0c1e9a7b3d42688c1d
                    name: cora
                    version: 1
                    deleted: false
                job:
                  id: job_9d41c07be2a6485f13aa
                  deleted: false
                resumedFrom: null
                from: null
                derived: []
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{name}/aliases/{alias}:
    put:
      operationId: setModelAlias
      summary: Point an alias at a version
      tags:
        - models
      description: "The version is loaded first, and the alias stays if that fails. It
        then moves in one step: `name@alias` never fails to mean a model."
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required:
                - version
              properties:
                version:
                  type: integer
                  minimum: 1
                  maximum: 999999999
                  description: The version's number
                load:
                  type: boolean
                  description: False moves the alias at once, and leaves the load to the first
                    request
                expected:
                  anyOf:
                    - type: integer
                      minimum: 1
                      maximum: 999999999
                      description: 409 unless the alias points at this version, or with null does not
                        exist
                    - type: "null"
              additionalProperties: false
            example:
              version: 1
      parameters:
        - schema:
            type: string
            pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
            maxLength: 128
          in: path
          name: name
          required: true
          description: The model's name
        - schema:
            type: string
            pattern: ^[A-Za-z][^.@/\x00-\x1f]*$
            maxLength: 64
          in: path
          name: alias
          required: true
          description: Starts with a letter, and holds no ".", "@" or "/"
      responses:
        "200":
          description: One version of a trained model
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Model"
              example:
                id: mdl_c2e87a105b9f4d3e6a70
                name: cora
                version: 1
                aliases:
                  - prod
                spec:
                  type: train
                  dataset: ds_5f0c1e9a7b3d42688c1d
                  name: cora
                  seed: 0
                classes:
                  - Genetic_Algorithms
                  - Neural_Networks
                  - Theory
                dataset: ds_5f0c1e9a7b3d42688c1d
                job: job_9d41c07be2a6485f13aa
                metrics:
                  val:
                    acc: 0.8
                  test:
                    acc: 0.81
                bytes: 742912
                createdAt: 2025-03-01T09:31:03.000Z
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        "409":
          description: "`alias-moved`: the alias does not point at the `expected` version"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    delete:
      operationId: deleteModelAlias
      summary: Delete an alias
      tags:
        - models
      description: Its version stays.
      parameters:
        - schema:
            type: string
            pattern: ^(?!(ds|job|mdl)_)[^.@/\x00-\x1f]+$
            maxLength: 128
          in: path
          name: name
          required: true
          description: The model's name
        - schema:
            type: string
            pattern: ^[A-Za-z][^.@/\x00-\x1f]*$
            maxLength: 64
          in: path
          name: alias
          required: true
          description: Starts with a letter, and holds no ".", "@" or "/"
      responses:
        "204":
          description: Deleted
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{ref}/weights:
    get:
      operationId: getModelWeights
      summary: Download a model
      tags:
        - models
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: "The model: its id, name (newest version), name@version or
            name@alias"
      responses:
        "200":
          description: A safetensors file with all that prediction needs
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/models/{ref}/card:
    get:
      operationId: getModelCard
      summary: "A model's card: its data, split, scores, what mattered, calibration
        and limits"
      tags:
        - models
      parameters:
        - schema:
            enum:
              - json
              - markdown
            type: string
          in: query
          name: format
          required: false
          description: By default json
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: ref
          required: true
          description: "The model: its id, name (newest version), name@version or
            name@alias"
      responses:
        "200":
          description: The card
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelCard"
            text/markdown:
              schema:
                type: string
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /healthz:
    get:
      operationId: getHealth
      summary: Is the process alive?
      tags:
        - system
      security: []
      responses:
        "200":
          description: All is well
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                properties:
                  status:
                    enum:
                      - ok
                    type: string
                description: All is well
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /readyz:
    get:
      operationId: getReadiness
      summary: Can it reach its database? 503 if not
      tags:
        - system
      security: []
      responses:
        "200":
          description: All is well
          content:
            application/json:
              schema:
                type: object
                required:
                  - status
                properties:
                  status:
                    enum:
                      - ok
                    type: string
                description: All is well
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/system:
    get:
      operationId: getSystem
      summary: Version, limits, backends, GPUs and workers
      tags:
        - system
      responses:
        "200":
          description: What this server's machine can do, and the live workers
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/System"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/presets:
    get:
      operationId: listPresets
      summary: Published set-ups that a job can name
      tags:
        - system
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
      responses:
        "200":
          description: Every preset
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Preset"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Every preset
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/kinds:
    get:
      operationId: listKinds
      summary: The models, samplers and tasks, with their options
      tags:
        - system
      responses:
        "200":
          description: The values of `model.kind`, `sampler.kind` and `task.kind`
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Kinds"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/catalog:
    get:
      operationId: listCatalog
      summary: Datasets that can be imported by name
      tags:
        - system
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
      responses:
        "200":
          description: The whole catalogue
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/CatalogEntry"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: The whole catalogue
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/keys:
    post:
      operationId: createKey
      summary: Make a key
      tags:
        - teams
      description: Only this reply shows `key`. 403 on a server without
        NODEWISE_ADMIN_KEY. A repeat with the same Idempotency-Key from the same
        sender shows it again, until the key is revoked.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/KeyRequest"
            example:
              project: risk
              role: predict
              name: checkout service
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 255
          in: header
          name: idempotency-key
          required: false
          description: A repeat of the request with this key gets the first reply again,
            and another request with it gets 422. A key lasts until what it made
            is deleted
      responses:
        "201":
          description: A key, with its secret
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NewKey"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
    get:
      operationId: listKeys
      summary: List keys, without their secrets
      tags:
        - teams
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
            maxLength: 64
          in: query
          name: project
          required: false
          description: By default the key's own, or for the operator every project
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/Key"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Newest first
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/keys/{id}:
    delete:
      operationId: deleteKey
      summary: Revoke a key
      tags:
        - teams
      description: Its open streams end. The jobs that it started go on.
      parameters:
        - schema:
            type: string
          in: path
          name: id
          required: true
          description: The key's id, not its secret
      responses:
        "204":
          description: Revoked
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /v1/audit:
    get:
      operationId: listAuditEntries
      summary: Who changed what, and when
      tags:
        - teams
      parameters:
        - schema:
            type: integer
            minimum: 1
            maximum: 1000
          in: query
          name: limit
          required: false
          description: Items in a page; by default 50
        - schema:
            type: string
            pattern: ^[0-9]{1,15}$
          in: query
          name: cursor
          required: false
          description: The `next` of the page before
        - schema:
            type: string
            pattern: ^[A-Za-z0-9][A-Za-z0-9_-]*$
            maxLength: 64
          in: query
          name: project
          required: false
          description: By default the key's own, or for the operator every project
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required:
                  - items
                  - next
                properties:
                  items:
                    type: array
                    items:
                      $ref: "#/components/schemas/AuditEntry"
                  next:
                    anyOf:
                      - type: string
                        description: Pass as `cursor` for the next page
                      - type: "null"
                description: Newest first
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        4XX:
          description: The request was refused
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
        5XX:
          description: The server cannot answer
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
  /oip/v2/health/live:
    get:
      operationId: oipServerLive
      summary: Is the process alive?
      tags:
        - inference-protocol
      security: []
      responses:
        "200":
          description: It is
          content:
            application/json:
              schema:
                type: object
                required:
                  - live
                properties:
                  live:
                    type: boolean
                description: It is
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/health/ready:
    get:
      operationId: oipServerReady
      summary: Can it reach its database?
      tags:
        - inference-protocol
      security: []
      responses:
        "200":
          description: It is
          content:
            application/json:
              schema:
                type: object
                required:
                  - ready
                properties:
                  ready:
                    type: boolean
                description: It is
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2:
    get:
      operationId: oipServerMetadata
      summary: Describe the server
      tags:
        - inference-protocol
      responses:
        "200":
          description: The server, and the protocol's extensions that it has
          content:
            application/json:
              schema:
                type: object
                required:
                  - name
                  - version
                  - extensions
                properties:
                  name:
                    type: string
                  version:
                    type: string
                  extensions:
                    type: array
                    items:
                      type: string
                description: The server, and the protocol's extensions that it has
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/models/{name}:
    get:
      operationId: oipModelMetadata
      summary: The tensors of a model
      tags:
        - inference-protocol
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: name
          required: true
          description: A model's id, name (newest version) or name@version
      responses:
        "200":
          description: The tensors that a model takes and gives
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelMetadata"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/models/{name}/ready:
    get:
      operationId: oipModelReady
      summary: Can a model be asked?
      tags:
        - inference-protocol
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: name
          required: true
          description: A model's id, name (newest version) or name@version
      responses:
        "200":
          description: It exists
          content:
            application/json:
              schema:
                type: object
                required:
                  - name
                  - ready
                properties:
                  name:
                    type: string
                  ready:
                    type: boolean
                description: It exists
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/models/{name}/infer:
    post:
      operationId: oipModelInfer
      summary: Ask a model
      tags:
        - inference-protocol
      description: An item that cannot be scored fails the call with 422, unless the
        output `error` is asked for. Several labels, or a set, are joined by
        `|`. The output `classes` names the columns of `probabilities` or
        `values`. Short lists in `top_ids` and `top_scores` end in empty strings
        and NaN. `classes`, `window`, `embedding` and `error` are sent only when
        asked for.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/InferRequest"
            example:
              inputs:
                - name: nodes
                  datatype: BYTES
                  shape:
                    - 2
                  data:
                    - paper-0
                    - paper-1
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: The same JSON, and then the tensors' bytes
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: name
          required: true
          description: A model's id, name (newest version) or name@version
        - schema:
            type: integer
            minimum: 1
          in: header
          name: inference-header-content-length
          required: false
          description: The bytes of JSON, when binary tensors follow it
        - schema:
            type: string
          in: header
          name: content-encoding
          required: false
          description: gzip or deflate
      responses:
        "200":
          description: A row of each output for each item, in the request's order
          headers:
            Inference-Header-Content-Length:
              schema:
                type: integer
                minimum: 1
              description: The bytes of JSON, when binary tensors follow it
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferReply"
            application/octet-stream:
              schema:
                type: string
                format: binary
                description: The same JSON, and then the tensors' bytes
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/models/{name}/versions/{version}:
    get:
      operationId: oipModelVersionMetadata
      summary: The tensors of one version of a model
      tags:
        - inference-protocol
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: name
          required: true
          description: A model's id, name (newest version) or name@version
        - schema:
            type: string
            minLength: 1
            maxLength: 128
          in: path
          name: version
          required: true
          description: A version's number, or an alias
      responses:
        "200":
          description: The tensors that a model takes and gives
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ModelMetadata"
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/models/{name}/versions/{version}/ready:
    get:
      operationId: oipModelVersionReady
      summary: Can one version of a model be asked?
      tags:
        - inference-protocol
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: name
          required: true
          description: A model's id, name (newest version) or name@version
        - schema:
            type: string
            minLength: 1
            maxLength: 128
          in: path
          name: version
          required: true
          description: A version's number, or an alias
      responses:
        "200":
          description: It exists
          content:
            application/json:
              schema:
                type: object
                required:
                  - name
                  - ready
                properties:
                  name:
                    type: string
                  ready:
                    type: boolean
                description: It exists
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
  /oip/v2/models/{name}/versions/{version}/infer:
    post:
      operationId: oipModelVersionInfer
      summary: Ask one version of a model
      tags:
        - inference-protocol
      description: An item that cannot be scored fails the call with 422, unless the
        output `error` is asked for. Several labels, or a set, are joined by
        `|`. The output `classes` names the columns of `probabilities` or
        `values`. Short lists in `top_ids` and `top_scores` end in empty strings
        and NaN. `classes`, `window`, `embedding` and `error` are sent only when
        asked for.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/InferRequest"
            example:
              inputs:
                - name: nodes
                  datatype: BYTES
                  shape:
                    - 2
                  data:
                    - paper-0
                    - paper-1
          application/octet-stream:
            schema:
              type: string
              format: binary
              description: The same JSON, and then the tensors' bytes
      parameters:
        - schema:
            type: string
            minLength: 1
            maxLength: 200
          in: path
          name: name
          required: true
          description: A model's id, name (newest version) or name@version
        - schema:
            type: string
            minLength: 1
            maxLength: 128
          in: path
          name: version
          required: true
          description: A version's number, or an alias
        - schema:
            type: integer
            minimum: 1
          in: header
          name: inference-header-content-length
          required: false
          description: The bytes of JSON, when binary tensors follow it
        - schema:
            type: string
          in: header
          name: content-encoding
          required: false
          description: gzip or deflate
      responses:
        "200":
          description: A row of each output for each item, in the request's order
          headers:
            Inference-Header-Content-Length:
              schema:
                type: integer
                minimum: 1
              description: The bytes of JSON, when binary tensors follow it
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferReply"
            application/octet-stream:
              schema:
                type: string
                format: binary
                description: The same JSON, and then the tensors' bytes
        "401":
          description: "`unauthorized`: the server has keys, and the request has none, or
            one that is wrong or revoked"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        "409":
          description: "`dataset-not-ready`: the dataset is still importing, or failed to"
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        4XX:
          description: The request was refused
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
        5XX:
          description: The server cannot answer
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
            application/problem+json:
              schema:
                $ref: "#/components/schemas/InferenceProblem"
servers:
  - url: /
security:
  - key: []
  - {}
tags:
  - name: datasets
    description: Graphs, in versions that never change
  - name: jobs
    description: Training and bulk inference, with their metrics
  - name: models
    description: Trained models and their predictions
  - name: inference-protocol
    description: Predictions for clients of KServe and Triton
  - name: teams
    description: Keys, and the trail of changes
  - name: system
    description: The server itself

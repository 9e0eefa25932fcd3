// The tables that a Postgres database declares, and those of them that were asked for.
import type pg from "pg";
import { listed } from "../../datasets/refusals.js";
import { UsageError } from "../settings.js";

export interface DeclaredColumn {
  name: string;
  /** Under any domains, as pg_type has them: a name such as int4, and a category such as N for numbers. */
  type: string;
  category: string;
  isReadable: boolean;
}

export interface ForeignKey {
  columns: string[];
  /** The oid of the table that it refers to. */
  parent: number;
  parentColumns: string[];
}

export interface DeclaredTable {
  oid: number;
  schema: string;
  name: string;
  /** A view, a foreign table, or a part of another table, which holds its rows too. */
  isDerived: boolean;
  isOnSearchPath: boolean;
  columns: DeclaredColumn[];
  primaryKey: string[] | null;
  foreignKeys: ForeignKey[];
}

/** A table is named as `orders` or `sales.orders`. */
export interface TableChoice {
  schemas?: string[];
  include?: string[];
  exclude?: string[];
}

const columnNames = (table: string, numbers: string): string => `(
  SELECT json_agg(attname ORDER BY place) FROM unnest(${numbers}) WITH ORDINALITY AS key (number, place)
  JOIN pg_attribute ON attrelid = ${table} AND attnum = number)`;

const TABLES = `
  WITH RECURSIVE base_type AS (
    SELECT oid, typname, typcategory FROM pg_type WHERE typtype <> 'd'
    UNION ALL
    SELECT d.oid, b.typname, b.typcategory FROM pg_type d JOIN base_type b ON d.typbasetype = b.oid
  ), table_columns AS (
    SELECT attrelid, json_agg(json_build_object('name', attname, 'type', typname, 'category', typcategory,
      'isReadable', has_column_privilege(attrelid, attnum, 'SELECT')) ORDER BY attnum) AS columns
    FROM pg_attribute JOIN base_type ON base_type.oid = atttypid
    WHERE attnum > 0 AND NOT attisdropped GROUP BY attrelid
  )
  SELECT c.oid, nspname AS schema, relname AS name, columns,
    relkind NOT IN ('r', 'p') OR EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid) AS "isDerived",
    nspname = ANY (current_schemas(false)) AS "isOnSearchPath",
    (SELECT ${columnNames("conrelid", "conkey")} FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p') AS "primaryKey",
    (SELECT coalesce(json_agg(json_build_object('columns', ${columnNames("conrelid", "conkey")},
        'parent', confrelid::bigint, 'parentColumns', ${columnNames("confrelid", "confkey")}) ORDER BY conname), '[]')
      FROM pg_constraint k WHERE conrelid = c.oid AND contype = 'f'
      -- A key to a partitioned table is listed again for each partition.
      AND NOT EXISTS (SELECT FROM pg_constraint whole WHERE whole.oid = k.conparentid AND whole.conrelid = c.oid)
    ) AS "foreignKeys"
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN table_columns ON attrelid = c.oid
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND has_schema_privilege(n.oid, 'USAGE')
  ORDER BY nspname, relname`;

export async function declaredTables(client: pg.Client): Promise<DeclaredTable[]> {
  return (await client.query<DeclaredTable>(TABLES)).rows;
}

export const qualifiedName = ({ schema, name }: DeclaredTable): string => `${schema}.${name}`;

export function chooseTables(all: DeclaredTable[], { schemas, include, exclude = [] }: TableChoice): DeclaredTable[] {
  const known = [...new Set(all.map(({ schema }) => schema))];
  const whereTablesAre =
    known.length > 0 ? `There are tables in ${listed(known)}.` : "This user can see none anywhere.";
  const unknown = schemas?.find((schema) => !known.includes(schema));
  if (unknown !== undefined) throw new UsageError(`The schema "${unknown}" has no tables. ${whereTablesAre}`);
  const near = all.filter((table) => (schemas ? schemas.includes(table.schema) : table.isOnSearchPath));
  const named = (name: string): DeclaredTable[] => {
    const found = all.filter((table) => qualifiedName(table) === name || (table.name === name && near.includes(table)));
    if (found.length > 0) return found;
    throw new UsageError(`The database has no table "${name}". It has ${listed(all.map(qualifiedName), 20)}.`);
  };
  const wanted = include ? [...new Set(include.flatMap(named))] : near.filter(({ isDerived }) => !isDerived);
  const unwanted = exclude.flatMap(named);
  const chosen = wanted.filter((table) => !unwanted.includes(table));
  if (chosen.length === 0) throw new UsageError(`No table is chosen. ${whereTablesAre} Give --schema or --include.`);
  return chosen;
}

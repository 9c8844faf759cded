import { characterStart } from "../model/text.ts";
/** Booleans and objects are left out on purpose: the runtime would bind them as text. */
export type SqlValue = string | number | Uint8Array | null;

/** At 3 bytes a UTF-16 unit, this stays under the 2 MB that a bound value holds in production. */
const BOUND_LENGTH = 600_000;

/** Numbers are bound as reals, which FTS5 does not take as a rowid. */
export const ROWID = "CAST(? AS INTEGER)";

interface Storage {
  sql: {
    exec(query: string, ...values: SqlValue[]): Iterable<unknown> & { toArray(): unknown[] };
    readonly databaseSize: number;
  };
  transactionSync<Value>(work: () => Value): Value;
}

/** A transaction cannot span an `await`: what follows one would not be rolled back. */
export type Synchronous<Value> = () => Value extends Promise<unknown> ? never : Value;

/**
 * A Durable Object's SQLite. The casts hold because each query names the columns of its `Row`.
 * Write a LIMIT into the query: SQLite compiles the statement again each time one is bound.
 */
export class Sql {
  readonly #storage: Storage;
  readonly #engine: Storage["sql"];

  constructor(storage: Storage) {
    this.#storage = storage;
    this.#engine = storage.sql;
  }

  get bytes(): number {
    return this.#engine.databaseSize;
  }

  /** All or nothing. Transactions nest. */
  atomically<Value>(work: Synchronous<Value>): Value {
    return this.#storage.transactionSync(work);
  }

  /** Does the work for its result, and takes it all back. */
  rehearse<Value>(work: Synchronous<Value>): Value {
    let finished: { value: Value } | undefined;
    try {
      return this.#storage.transactionSync(() => {
        finished = { value: work() };
        throw new Error("Only a rehearsal");
      });
    } catch (error) {
      if (finished) return finished.value;
      throw error;
    }
  }

  run(query: string, ...values: SqlValue[]): void {
    this.#engine.exec(query, ...values).toArray();
  }

  all<Row>(query: string, ...values: SqlValue[]): Row[] {
    return this.#engine.exec(query, ...values).toArray() as Row[];
  }

  each<Row>(query: string, ...values: SqlValue[]): Iterable<Row> {
    return this.#engine.exec(query, ...values) as Iterable<Row>;
  }

  first<Row>(query: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(query, ...values)[0];
  }

  /** The only column of every row. */
  column<Value>(query: string, ...values: SqlValue[]): Value[] {
    return this.all<object>(query, ...values).map((row) => Object.values(row)[0] as Value);
  }

  /** The only value of a query that always has one, such as a count. */
  number(query: string, ...values: SqlValue[]): number {
    return this.column<number | null>(query, ...values)[0] ?? 0;
  }

  /** The column `id` of a query as JSON, to be bound to `IN_LIST`. */
  idList({ sql, values }: Clause): string {
    return this.column<string>(`SELECT json_group_array(id) FROM (${sql})`, ...values)[0] ?? "[]";
  }

  /** Returns the new row's integer key. */
  insert(table: string, row: Record<string, SqlValue>): number {
    return this.number(`${insertion(table, row)} RETURNING rowid`, ...Object.values(row));
  }

  /** As `insert`, for a row whose key is known. Returning it would cost SQLite a temporary table. */
  put(table: string, row: Record<string, SqlValue>): void {
    this.run(insertion(table, row), ...Object.values(row));
  }

  /** Inserts or replaces rows that have the same columns, many to a statement. Bytes go one at a time. */
  insertAll(table: string, rows: Record<string, SqlValue>[]): void {
    const [first] = rows;
    if (!first) return;
    const names = Object.keys(first);
    const into = `INSERT OR REPLACE INTO ${table} (${names})`;
    if (rows.length === 1) {
      this.run(`${into} VALUES (${names.map(markOf)})`, ...Object.values(first));
      return;
    }
    // Taking a value out of JSON is slow, so one that all the rows share is bound instead.
    const shared = names.filter((name) => rows.every((row) => row[name] === first[name]));
    const varying = names.filter((name) => !shared.includes(name));
    const json = JSON.stringify(rows.map((row) => varying.map((name) => row[name])));
    if (json.length <= BOUND_LENGTH) {
      const columns = names.map((name) =>
        shared.includes(name) ? markOf(name) : `value ->> ${varying.indexOf(name)}`,
      );
      const values = shared.map((name) => first[name] ?? null);
      this.run(`${into} SELECT ${columns} FROM json_each(?)`, ...values, json);
      return;
    }
    const half = rows.length >> 1;
    for (const part of [rows.slice(0, half), rows.slice(half)]) this.insertAll(table, part);
  }

  /** Sets only the columns that differ, as SQLite rewrites the indexes of every column it is given. */
  update<Row extends Record<string, SqlValue>>(table: string, id: number, from: Row, to: Row) {
    const changed = Object.entries(to).filter(([name, value]) => value !== from[name]);
    if (changed.length === 0) return;
    const assignments = changed.map(([name]) => `${name} = ?`);
    const values = changed.map(([, value]) => value);
    this.run(`UPDATE ${table} SET ${assignments} WHERE id = ?`, ...values, id);
  }
}

function markOf(column: string): string {
  return column === "rowid" ? ROWID : "?";
}

function insertion(table: string, row: object): string {
  const names = Object.keys(row);
  return `INSERT INTO ${table} (${names}) VALUES (?${",?".repeat(names.length - 1)})`;
}

export function hasTables(sql: Sql): boolean {
  return sql.number("SELECT count(*) FROM sqlite_master WHERE name = 'migrations'") > 0;
}

/** Applies the migrations that this database has not had, and returns how many it had. The table `ledger` counts them. */
export function migrate(sql: Sql, migrations: readonly string[], ledger = "migrations"): number {
  if (migrations.length === 0) return 0;
  return sql.atomically(() => {
    sql.run(`CREATE TABLE IF NOT EXISTS ${ledger} (version INTEGER PRIMARY KEY) STRICT`);
    const applied = sql.number(`SELECT max(version) FROM ${ledger}`);
    for (const [index, migration] of migrations.entries()) {
      if (index < applied) continue;
      try {
        sql.run(migration);
      } catch (cause) {
        throw new Error(`migrations[${index}] failed: ${Object(cause).message}`, { cause });
      }
      sql.insert(ledger, { version: index + 1 });
    }
    return applied;
  });
}

/** At 3 bytes a UTF-16 unit, this stays under the 2 MB that a row holds in production. */
const PART_LENGTH = 500_000;

/** Cuts a text into parts that each fit a row. */
export function partsOf(text: string): string[] {
  const parts = [];
  for (let start = 0; start < text.length; ) {
    const end = characterStart(text, start + PART_LENGTH);
    parts.push(text.slice(start, end));
    start = end;
  }
  return parts;
}

/** Tests that a column is in a list, which is bound as JSON. */
export const IN_LIST = "IN (SELECT value FROM json_each(?))";

export interface Clause {
  sql: string;
  values: (string | number)[];
}

export function clause(sql: string, ...values: Clause["values"]): Clause {
  return { sql, values };
}

export function allOf(...tests: Clause[]): Clause {
  const sql = tests.map((test) => test.sql).join(" AND ");
  return { sql, values: tests.flatMap(({ values }) => values) };
}

export function anyOf(...tests: Clause[]): Clause {
  const sql = tests.map((test) => `(${test.sql})`).join(" OR ");
  return { sql: `(${sql})`, values: tests.flatMap(({ values }) => values) };
}

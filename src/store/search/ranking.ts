import type { Kind } from "../../model/item.ts";
import { LIMITS } from "../../model/limits.ts";
import { allOf, type Clause, clause, IN_LIST, ROWID, type Sql } from "../sql.ts";
import { SOURCES } from "./index.ts";
import type { Match } from "./query.ts";
import { IS_OF_TASK, ITEM, isAmong, isInAny, type KindScope } from "./scope.ts";

// Puts hits in order. While they are few, each is weighed with BM25. That costs too much for very
// many, so then tasks and documents take turns, and a kind that has too many gives its hits in
// titles first, the shortest title leading, and then its newest.

/** An item, and the row of the index that matched it best. */
export interface Hit {
  kind: Kind;
  item: number;
  source: number;
  row: number;
}

const TITLE_WEIGHT = 5;
/** So many hits of a word tell how rare it is. */
const RARITY_SAMPLE = 500;
const HIT = `iif(${IS_OF_TASK}, 'task', 'document') AS kind, ${ITEM} AS item,
  search.rowid % 4 AS source, search.rowid / 4 AS row`;
const SOURCES_OF: Record<Kind, number[]> = {
  task: [SOURCES.task, SOURCES.note],
  document: [SOURCES.document, SOURCES.piece],
};
const TITLE_OF: Record<Kind, string> = {
  task: "SELECT title FROM tasks",
  document: "SELECT path FROM documents",
};

/** Collects the best hits of one search, from one match after another. */
export class Ranking {
  readonly hits: Hit[] = [];
  /** Whether some hits were too many to weigh. */
  isCapped = false;
  readonly #sql: Sql;
  readonly #scopes: KindScope[];
  readonly #limit: number;
  /** The latest expression that was added. */
  #previous: string | undefined;

  constructor(sql: Sql, scopes: KindScope[], limit: number) {
    this.#sql = sql;
    this.#scopes = scopes;
    this.#limit = limit;
  }

  get isFull(): boolean {
    return this.hits.length >= this.#limit;
  }

  addTask(id: number): void {
    const inScope = isInAny(this.#scopes);
    const query = `SELECT ${HIT} FROM (SELECT ${ROWID} AS rowid) AS search WHERE ${inScope.sql}`;
    this.#fill(this.hits, this.#sql.all(query, id * 4 + SOURCES.task, ...inScope.values));
  }

  /** Adds the hits of a match below those that are here. */
  add(match: Match): void {
    if (match.expression === this.#previous) return;
    this.#fill(this.hits, this.#hitsOf(match));
    this.#previous = match.expression;
  }

  #hitsOf({ expression, alternatives }: Match): Iterable<Hit> {
    const everywhere = this.#rowsOf(expression, clause("TRUE"));
    if (areFew(everywhere)) return this.#byRelevance(expression, everywhere, isInAny(this.#scopes));

    // There was room for all that the previous match found, so its rows need not be tested again.
    const unseen = this.#previous ? `(${expression}) NOT (${this.#previous})` : expression;
    const kinds = this.#scopes.map((scope) => ({
      scope,
      rows: this.#rowsOf(scope.isCostly ? unseen : expression, scope.testForMany()),
    }));
    if (kinds.every(({ rows }) => areFew(rows))) {
      const inScope = kinds.flatMap(({ rows }) => rows);
      return this.#byRelevance(expression, inScope);
    }

    this.isCapped = true;
    const { rare, common } = alternatives
      ? this.#byRarity(alternatives())
      : { rare: [], common: [expression] };
    const lists = kinds.map(({ scope, rows }) => {
      const hits = areFew(rows)
        ? this.#byRelevance(expression, rows)
        : this.#byPlainRule(rare, common, scope);
      return this.#fill([], hits);
    });
    return inTurns(lists);
  }

  /** The newest rows that match and pass a test. One more than can be weighed says that there are too many. */
  #rowsOf(expression: string, test: Clause, most = LIMITS.weighedHits + 1): number[] {
    const query = `SELECT search.rowid AS id FROM search WHERE search MATCH ? AND ${test.sql}
      ORDER BY search.rowid DESC LIMIT ${most}`;
    return JSON.parse(this.#sql.idList(clause(query, expression, ...test.values)));
  }

  #byRelevance(expression: string, rows: number[], test = clause("TRUE")): Iterable<Hit> {
    if (rows.length === 0) return [];
    const where = allOf(isAmong(rows), test);
    // bm25() counts each word over the whole index, which a lone hit has no need of.
    const score = rows.length > 1 ? `bm25(search, ${TITLE_WEIGHT}, 1),` : "";
    return this.#sql.each<Hit>(
      `SELECT ${HIT} FROM search WHERE search MATCH ? AND ${where.sql} ORDER BY ${score} kind, item`,
      expression,
      ...where.values,
    );
  }

  /** The rare words of a loose match can still be weighed, and they come first. */
  *#byPlainRule(rare: string[], common: string[], scope: KindScope): Generator<Hit> {
    const inScope = scope.testForMany();
    if (rare.length > 0) {
      const anyRare = rare.join(" OR ");
      yield* this.#byRelevance(anyRare, this.#rowsOf(anyRare, inScope));
    }
    for (const expression of common) {
      const titled = this.#rowsOf(`title : (${expression})`, inScope, LIMITS.comparedTitles);
      yield* this.#shortestFirst(titled, scope.kind);
      yield* this.#newest(expression, scope);
    }
  }

  /** The shorter a title, the more of it is the word that was looked for. */
  #shortestFirst(rows: number[], kind: Kind): Hit[] {
    return this.#sql.all<Hit>(
      `SELECT ${HIT} FROM (SELECT value AS rowid FROM json_each(?)) AS search
       ORDER BY length((${TITLE_OF[kind]} WHERE id = search.rowid / 4)), row DESC LIMIT ${this.#limit}`,
      JSON.stringify(rows),
    );
  }

  /** One item may have thousands of rows, so each query passes over the items that were given already. */
  *#newest(expression: string, scope: KindScope): Generator<Hit> {
    const inScope = scope.testForMany();
    for (const source of SOURCES_OF[scope.kind]) {
      const given = new Set<number>();
      for (let before = Number.MAX_SAFE_INTEGER; ; ) {
        const hits = this.#sql.all<Hit>(
          `SELECT ${HIT} FROM search
           WHERE search MATCH ? AND search.rowid % 4 = ${source} AND search.rowid <= ${ROWID}
             AND ${inScope.sql} AND NOT ${ITEM} ${IN_LIST}
           ORDER BY search.rowid DESC LIMIT ${this.#limit}`,
          expression,
          before,
          ...inScope.values,
          JSON.stringify([...given]),
        );
        yield* hits;
        const last = hits[this.#limit - 1];
        if (!last) break;
        for (const { item } of hits) given.add(item);
        before = last.row * 4 + source;
      }
    }
  }

  /** Each list has the rarest word first. The rarer a common word, the further back its sample goes. */
  #byRarity(alternatives: string[]): { rare: string[]; common: string[] } {
    const words = alternatives.map((expression) => {
      const rows = this.#rowsOf(expression, clause("TRUE"), RARITY_SAMPLE);
      return { expression, count: rows.length, oldest: rows.at(-1) ?? 0 };
    });
    words.sort((a, b) => a.count - b.count || a.oldest - b.oldest);
    const rare: string[] = [];
    const common: string[] = [];
    let total = 0;
    for (const { expression, count } of words) {
      total += count;
      const isRare = count < RARITY_SAMPLE && total <= LIMITS.weighedHits;
      (isRare ? rare : common).push(expression);
    }
    return { rare, common };
  }

  /** Adds hits to a list until it is full, one for each item. */
  #fill(list: Hit[], hits: Iterable<Hit>): Hit[] {
    for (const hit of hits) {
      if (!list.some(({ kind, item }) => kind === hit.kind && item === hit.item)) list.push(hit);
      if (list.length >= this.#limit) break;
    }
    return list;
  }
}

function areFew(rows: number[]): boolean {
  return rows.length <= LIMITS.weighedHits;
}

/** The first of each list, then the second of each, and so on. */
function inTurns(lists: Hit[][]): Hit[] {
  const placed = lists.flatMap((list) => list.map((hit, place) => ({ hit, place })));
  return placed.sort((a, b) => a.place - b.place).map(({ hit }) => hit);
}

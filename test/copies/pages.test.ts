import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { receivePage } from "../../src/objects/receive-page.ts";
import { readPage } from "../../src/store/copy/read.ts";
import { WORKSPACE_MIGRATIONS } from "../../src/store/migrations.ts";
import { migrate, Sql } from "../../src/store/sql.ts";

// A vendor's tables may use anything that SQLite has.
const MIGRATIONS = [
  `CREATE TABLE app_teams (id INTEGER PRIMARY KEY AUTOINCREMENT, "the name" TEXT UNIQUE, edits INTEGER DEFAULT 0, twice AS (id * 2));
   CREATE TABLE app_seats (team INTEGER REFERENCES app_teams ON DELETE CASCADE, weight REAL, note);
   CREATE TABLE app_blobs (key BLOB, part INTEGER, data BLOB, PRIMARY KEY (key, part)) WITHOUT ROWID;
   CREATE TRIGGER count_edits AFTER UPDATE ON app_teams BEGIN UPDATE app_teams SET edits = edits + 1 WHERE id = NEW.id; END;
   CREATE TRIGGER first_seat AFTER INSERT ON app_teams BEGIN INSERT INTO app_seats VALUES (NEW.id, 0.1, NULL); END;
   INSERT INTO app_teams ("the name") VALUES ('seeded');`,
];

const WRITES = [
  `INSERT OR REPLACE INTO app_teams ("the name") VALUES ('team ' || ?)`,
  `UPDATE OR IGNORE app_teams SET "the name" = 'team ' || (?1 + 1) WHERE "the name" = 'team ' || ?1`,
  "DELETE FROM app_teams WHERE id % 7 = ? % 7",
  "INSERT INTO app_seats SELECT id, ? / 3.0, 'nul' || char(0) || '😀' FROM app_teams LIMIT 2",
  "INSERT OR REPLACE INTO app_blobs VALUES (unhex('00ff'), ?, randomblob(300000))",
  "UPDATE OR IGNORE app_blobs SET part = part + 100 WHERE part = ?",
  "DELETE FROM app_blobs WHERE part = ?",
];

const contents = (sql) =>
  [
    "SELECT * FROM app_teams",
    "SELECT rowid, team, weight, hex(note) FROM app_seats",
    "SELECT hex(key), part, hex(substr(data, -20)) FROM app_blobs",
    "SELECT * FROM sqlite_sequence ORDER BY name",
    "SELECT name FROM sqlite_master WHERE type = 'trigger' AND name NOT GLOB 'copy_*' ORDER BY name",
    "PRAGMA foreign_keys",
  ].map((query) => sql.all(query));

function database() {
  const stub = env.WORKSPACES.get(env.WORKSPACES.newUniqueId());
  return (work) => runInDurableObject(stub, (_, ctx) => work(new Sql(ctx.storage), ctx));
}

test.each([1, 2, 3, 4])(
  "a copy equals its source, whatever is written between pages (seed %i)",
  async (seed) => {
    const random = (below) => {
      seed = (seed * 48_271) % 2_147_483_647;
      return seed % below;
    };
    const write = (sql, count) => {
      for (let n = 0; n < count; n++) sql.run(WRITES[random(WRITES.length)], random(12));
    };
    const [source, target] = [database(), database()];
    await source((sql) => {
      migrate(sql, WORKSPACE_MIGRATIONS);
      migrate(sql, MIGRATIONS, "vendor_migrations");
      sql.run(
        "INSERT INTO originals SELECT 1, 1, value, zeroblob(1000000) FROM json_each('[1,2,3,4,5,6,7,8]')",
      );
      write(sql, 200);
    });

    let pages = 0;
    for (let position: unknown, isLast = false; !isLast; pages++) {
      const request = { reader: "test", selection: "all", position };
      const { page, next } = await source((sql) => readPage(sql, request, Date.now()));
      const sent = JSON.parse(JSON.stringify(page));
      const options = { migrations: MIGRATIONS };
      await target((sql, ctx) => receivePage({ sql, ctx, options }, sent, { index: true }));
      if (next) await source((sql) => write(sql, 25));
      position = next;
      isLast = !next;
    }
    expect(pages).toBeGreaterThan(4);
    expect(await target(contents)).toEqual(await source(contents));
  },
);

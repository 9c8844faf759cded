import {
  type Actor,
  type KeyView,
  type Minting,
  type NewKey,
  type Proof,
  type Scope,
  unknownKey,
} from "../model/access.ts";
import { Refusal } from "../model/failure.ts";
import { SECOND } from "../model/limits.ts";
import { quote, randomToken } from "../model/text.ts";
import { iso, resolveMoment } from "../model/time.ts";
import type { Reading } from "./context.ts";
import { earlierReply, keepReply } from "./replies.ts";
import type { Sql } from "./sql.ts";

interface Credential {
  id: string;
  name: string;
  scope: Scope;
  created_at: number;
  expires_at: number | null;
  revoked_at: number | null;
}

const ASK = "Ask the workspace's admin for a new one.";

/** What is stored of a credential. It holds until the next change to any credential. */
export type Standing = Credential & { retired_at: number | null };

export function standingOf(sql: Sql, proof: Proof): Standing {
  const query = `SELECT credentials.*, retired_at FROM secrets JOIN credentials ON id = credential WHERE hash = ?`;
  const standing = sql.first<Standing>(query, proof.secretHash);
  if (standing) return standing;
  throw unknownKey();
}

export function admit(key: Standing, now: number): Actor {
  if (key.revoked_at !== null) {
    throw new Refusal("unauthorized", `This key was revoked at ${iso(key.revoked_at)}. ${ASK}`);
  }
  if (key.expires_at !== null && key.expires_at <= now) {
    throw new Refusal("unauthorized", `This key expired at ${iso(key.expires_at)}. ${ASK}`);
  }
  if (key.retired_at !== null && key.retired_at <= now) {
    const message = `This key was rotated and stopped working at ${iso(key.retired_at)}. Use the key that replaced it.`;
    throw new Refusal("unauthorized", message);
  }
  const until = Math.min(key.expires_at ?? Infinity, key.retired_at ?? Infinity);
  return { id: key.id, name: key.name, scope: key.scope, until: until < Infinity ? until : null };
}

function view(key: Credential): KeyView {
  return {
    id: key.id,
    name: key.name,
    scope: key.scope,
    created_at: iso(key.created_at),
    expires_at: iso(key.expires_at),
    revoked_at: iso(key.revoked_at),
  };
}

function requireKey(sql: Sql, id: string): Credential {
  const key = sql.first<Credential>("SELECT * FROM credentials WHERE id = ?", id);
  if (key) return key;
  throw new Refusal("not_found", `There is no key ${quote(id)}. List the keys to see their ids.`);
}

export function listKeys(db: Reading): KeyView[] {
  return db.sql.all<Credential>("SELECT * FROM credentials ORDER BY created_at, id").map(view);
}

/**
 * Gives a key the secret. A secret is never stored, so a repeated request cannot be shown the first
 * one: it skips `prepare`, and its secret takes the place of the one whose reply was lost.
 */
function mint(db: Reading, { secretHash, request }: Minting, prepare: () => string): KeyView {
  const lost = request && earlierReply<{ id: string; secretHash: string }>(db, request);
  const key = requireKey(db.sql, lost ? lost.id : prepare());
  if (key.revoked_at !== null || (key.expires_at ?? Infinity) <= db.now) {
    throw new Refusal("conflict", `The key ${key.id} is revoked or expired. Create a new key.`);
  }
  if (lost) db.sql.run("UPDATE secrets SET retired_at = ? WHERE hash = ?", db.now, lost.secretHash);
  db.sql.run("INSERT INTO secrets (hash, credential) VALUES (?, ?)", secretHash, key.id);
  if (request) keepReply(db, request, { id: key.id, secretHash });
  return view(key);
}

export function createKey(db: Reading, key: NewKey, minting: Minting): KeyView {
  return mint(db, minting, () => {
    const expiry = key.expires_at && resolveMoment(key.expires_at, db.now, db.settings.timezone);
    if (typeof expiry === "number" && expiry <= db.now) {
      const message = `expires_at must be in the future; got ${quote(key.expires_at)}.`;
      throw new Refusal("invalid_argument", message);
    }
    const id = `key_${randomToken(6)}`;
    db.sql.run(
      "INSERT INTO credentials (id, name, scope, created_at, expires_at) VALUES (?, ?, ?, ?, ?)",
      id,
      key.name,
      key.scope,
      db.now,
      expiry || null,
    );
    return id;
  });
}

export function rotateKey(db: Reading, id: string, graceSeconds: number, minting: Minting) {
  return mint(db, minting, () => {
    db.sql.run(
      "UPDATE secrets SET retired_at = ?1 WHERE credential = ?2 AND coalesce(retired_at > ?1, 1)",
      db.now + graceSeconds * SECOND,
      id,
    );
    return id;
  });
}

export function revokeKey(db: Reading, id: string): KeyView {
  db.sql.run(
    "UPDATE credentials SET revoked_at = coalesce(revoked_at, ?) WHERE id = ?",
    db.now,
    id,
  );
  return view(requireKey(db.sql, id));
}

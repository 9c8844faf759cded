// The tables that the server keeps outside its workspaces: the directory, the throttles and the accounts.
// Each list is append only, as stored data has already been through the entries that were released.

export const DIRECTORY_MIGRATIONS = [
  `
  CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    object_id TEXT NOT NULL,
    listing TEXT,
    request_key TEXT,
    request_fingerprint TEXT,
    created_at INTEGER NOT NULL,
    erased_at INTEGER
  ) STRICT, WITHOUT ROWID;
  `,
  `
  CREATE TABLE usage_ranks (
    report TEXT NOT NULL,
    object_id TEXT NOT NULL,
    id TEXT NOT NULL,
    created_at TEXT NOT NULL,
    calls INTEGER,
    PRIMARY KEY (report, object_id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE erased_usage (
    object_id TEXT NOT NULL,
    day TEXT NOT NULL,
    id TEXT NOT NULL,
    created_at TEXT NOT NULL,
    reads INTEGER NOT NULL,
    writes INTEGER NOT NULL,
    refused INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (object_id, day)
  ) STRICT, WITHOUT ROWID;
  `,
];

export const THROTTLE_MIGRATIONS = [
  "CREATE TABLE attempts (key TEXT PRIMARY KEY, count INTEGER NOT NULL, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;",
  "CREATE TABLE challenges (challenge TEXT PRIMARY KEY, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;",
];

export const ACCOUNT_MIGRATIONS = [
  `
  CREATE TABLE account (id INTEGER PRIMARY KEY CHECK (id = 1), name TEXT NOT NULL) STRICT;

  CREATE TABLE devices (
    id TEXT PRIMARY KEY,
    hash TEXT NOT NULL,
    label TEXT NOT NULL,
    method TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    used_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE links (hash TEXT PRIMARY KEY, device TEXT NOT NULL, until INTEGER NOT NULL) STRICT, WITHOUT ROWID;

  CREATE TABLE passkeys (
    id TEXT PRIMARY KEY,
    public_key TEXT NOT NULL,
    counter INTEGER NOT NULL,
    label TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    used_at INTEGER
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE identities (key TEXT PRIMARY KEY, provider TEXT NOT NULL, email TEXT) STRICT, WITHOUT ROWID;

  CREATE TABLE memberships (
    id TEXT PRIMARY KEY,
    object_id TEXT NOT NULL,
    name TEXT NOT NULL,
    gone INTEGER NOT NULL,
    opened_at INTEGER NOT NULL
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE own_workspaces (request TEXT PRIMARY KEY, id TEXT NOT NULL) STRICT, WITHOUT ROWID;
  `,
];

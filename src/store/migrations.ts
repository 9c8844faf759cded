// Append only: stored data has already been through the entries that were released.
// docs/storage.md describes each table.

export const WORKSPACE_MIGRATIONS = [
  `
  CREATE TABLE settings (id INTEGER PRIMARY KEY CHECK (id = 1), json TEXT NOT NULL) STRICT;

  CREATE TABLE credentials (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    scope TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    expires_at INTEGER,
    revoked_at INTEGER
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE secrets (
    hash TEXT PRIMARY KEY,
    credential TEXT NOT NULL,
    retired_at INTEGER
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE replies (
    credential TEXT NOT NULL,
    key TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    at INTEGER NOT NULL,
    result TEXT,
    PRIMARY KEY (credential, key)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE log (
    seq INTEGER PRIMARY KEY,
    change INTEGER NOT NULL,
    at INTEGER NOT NULL,
    actor_id TEXT NOT NULL,
    actor_name TEXT NOT NULL,
    tool TEXT NOT NULL,
    kind TEXT NOT NULL,
    item INTEGER NOT NULL,
    previous INTEGER,
    action TEXT NOT NULL,
    version INTEGER NOT NULL,
    detail TEXT NOT NULL
  ) STRICT;

  CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    status TEXT NOT NULL,
    priority INTEGER NOT NULL,
    title TEXT NOT NULL,
    labels TEXT NOT NULL,
    assignee TEXT,
    assignee_key TEXT,
    due TEXT,
    due_at INTEGER,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    completed_at INTEGER,
    completed_by TEXT,
    deleted_at INTEGER,
    purged_at INTEGER,
    last_entry INTEGER NOT NULL,
    notes INTEGER NOT NULL,
    description TEXT NOT NULL,
    lane TEXT AS (CASE WHEN deleted_at IS NOT NULL THEN 'trash' ELSE status END),
    rank INTEGER AS (((5 - priority) << 40) + id)
  ) STRICT;
  CREATE INDEX tasks_by_lane ON tasks (lane, rank);
  CREATE INDEX tasks_by_assignee ON tasks (assignee_key) WHERE assignee_key IS NOT NULL;
  CREATE INDEX tasks_by_due ON tasks (due_at) WHERE due_at IS NOT NULL;
  CREATE INDEX tasks_by_completion ON tasks (completed_at) WHERE completed_at IS NOT NULL;

  CREATE TABLE task_labels (
    label TEXT NOT NULL,
    task INTEGER NOT NULL,
    PRIMARY KEY (label, task)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    task INTEGER NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    text TEXT NOT NULL
  ) STRICT;
  CREATE INDEX notes_by_task ON notes (task);

  CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,
    path_key TEXT NOT NULL,
    version INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER,
    purged_at INTEGER,
    last_entry INTEGER NOT NULL,
    layout TEXT NOT NULL
  ) STRICT;
  CREATE INDEX documents_by_path ON documents (path_key);

  CREATE TABLE pieces (id INTEGER PRIMARY KEY, document INTEGER NOT NULL, text TEXT NOT NULL) STRICT;

  CREATE TABLE deltas (
    document INTEGER NOT NULL,
    version INTEGER NOT NULL,
    part INTEGER NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (document, version, part)
  ) STRICT, WITHOUT ROWID;
  `,
];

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
];

import type { Archived, ArchiveRecord } from "../../model/archive.ts";
import { byteLength } from "../../model/text.ts";
import { index, unindex } from "../search/index.ts";
import { anchorRow } from "../spec/anchors.ts";
import type { Sql } from "../sql.ts";
import {
  type Archive,
  type ArchiveSection,
  ITEM_COLUMNS,
  itemsChanged,
  recordsOf,
} from "../transfer/archive.ts";
import { loadDocument, toRow } from "./document.ts";
import { erasePieces, readText, spliceText } from "./pieces.ts";

const PARTS = {
  key: ["document", "version", "part"],
  changed: `(document, version) IN ${itemsChanged("document", "item, version")}`,
};

const SECTIONS: ArchiveSection[] = [
  {
    type: "document",
    table: "documents",
    key: ["id"],
    columns: `${ITEM_COLUMNS}, path, oldest_version, original, layout`,
    json: ["original"],
    size: "bytes",
    changed: `id IN ${itemsChanged("document")}`,
    toRecord: (sql, { layout, ...row }) => ({
      ...row,
      text: readText(sql, JSON.parse(`${layout}`)),
    }),
  },
  {
    type: "anchor",
    table: "anchors",
    key: ["id"],
    columns: "*",
    json: ["link", "place"],
    size: "0",
    changed: `(document IN ${itemsChanged("document")} OR document IN (
      SELECT value ->> 0 FROM tasks, json_each(docs) WHERE tasks.id IN ${itemsChanged("task")}))`,
  },
  { type: "delta", table: "deltas", ...PARTS, columns: "*", size: "octet_length(json)" },
  {
    type: "original",
    table: "originals",
    ...PARTS,
    columns: "*",
    size: "length(data)",
    // The runtime gives a BLOB as an ArrayBuffer.
    toRecord: (_, row) => ({ ...row, data: new Uint8Array(row.data as ArrayBuffer).toBase64() }),
  },
];

function restore(sql: Sql, records: ArchiveRecord[]): void {
  for (const document of recordsOf(records, "document")) restoreDocument(sql, document);
  sql.insertAll("anchors", recordsOf(records, "anchor").map(anchorRow));
  sql.insertAll("deltas", recordsOf(records, "delta"));
  for (const part of recordsOf(records, "original"))
    sql.insertAll("originals", [{ ...part, data: Uint8Array.fromBase64(part.data) }]);
}

function restoreDocument(sql: Sql, { text, ...document }: Archived["document"]) {
  const { id, path } = document;
  erasePieces(sql, loadDocument(sql, id)?.layout ?? []);
  unindex(sql, "document", id);
  const { layout } = spliceText(sql, id, [], [{ at: 0, remove: 0, insert: text }]);
  sql.insertAll("documents", [toRow({ ...document, layout, bytes: byteLength(text) })]);
  if (path) index(sql, "document", id, { title: path });
}

export const DOCUMENT_ARCHIVE: Archive = {
  sections: SECTIONS,
  tables: ["documents", "pieces", "anchors", "displaced", "vacated_names", "deltas", "originals"],
  restore,
};

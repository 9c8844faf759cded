import type { ToolArguments } from "../../client/client.ts";
import type { DocumentRow } from "../../model/document.ts";
import type { KeptFile } from "../../model/file.ts";
import { docket } from "../data/session.ts";

export interface Text {
  version: number;
  content: string;
}

export type OpenDocument = DocumentRow & Text & { file?: KeptFile | undefined };

/**
 * The document that has a uid, under whatever name, or else the one that has a name. Resolves with null
 * if the uid's document is gone. The text of `known` is used again if it is still the latest.
 */
export async function loadDocument(
  wanted: { id: string; uid?: string | undefined },
  known?: OpenDocument,
): Promise<OpenDocument | null> {
  const { uid } = wanted;
  const firstOf = async (args: ToolArguments<"list_documents">) =>
    (await docket.call("list_documents", args)).documents[0];
  let row = await firstOf(uid ? { uid } : { prefix: wanted.id, limit: 1 });
  if (!uid && row?.doc_id !== wanted.id) {
    // The name is spelled in another way, or this says why there is no such document.
    const { doc_id } = await docket.call("read_doc_contents", { doc_id: wanted.id, outline: true });
    row = await firstOf({ prefix: doc_id, limit: 1 });
  }
  if (!row) return null;
  if (row.uid === known?.uid && row.version === known.version) return known;
  const { content, file } = await docket.readDocument({ doc_id: row.doc_id, version: row.version });
  return { ...row, content, file };
}

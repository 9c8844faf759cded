import { useEffect, useId, useRef } from "preact/hooks";
import { amendPage } from "../data/address.ts";
import { documentPath } from "../data/paths.ts";
import { useQuery } from "../data/query.ts";
import { loadDocument, type OpenDocument } from "./load.ts";

/** Follows one document, once it has been found, through renames. The address follows too. */
export function useDocument(id: string, url: URL) {
  const known = useRef<OpenDocument>(undefined);
  const isEditing = url.searchParams.get("view") === "edit";
  const pinned = url.searchParams.get("uid") ?? undefined;
  /** Counts the documents that were gone to. A name that the address has only followed is not one. */
  const visit = useRef({ id, pinned, count: 0 });
  const reader = useId();
  const isKnown =
    known.current !== undefined && (pinned ?? known.current.uid) === known.current.uid;
  const isUnmoved = id === visit.current.id && pinned === visit.current.pinned;
  const isSame =
    isUnmoved || (isKnown && (id === visit.current.id || id === known.current?.doc_id));
  if (!isSame) known.current = undefined;
  visit.current = { id, pinned, count: visit.current.count + Number(!isSame) };

  const { count } = visit.current;
  const query = useQuery(["document", reader, count], async () => {
    const uid = pinned ?? known.current?.uid;
    // An editor stays with a document that is gone. A reader is shown what has its name now.
    const found =
      (await loadDocument({ id, uid }, known.current)) ??
      (pinned ? null : await loadDocument({ id }));
    if (count === visit.current.count) known.current = found ?? undefined;
    return found;
  });

  const { doc_id, uid } = query.value ?? {};
  useEffect(() => {
    // An editor's address names its document, so that a reload finds the same one.
    if (!doc_id || !uid || (doc_id === id && (!isEditing || pinned))) return;
    amendPage((page) => {
      page.pathname = documentPath(doc_id);
      if (isEditing) page.searchParams.set("uid", uid);
    });
  }, [doc_id, uid, id, isEditing, pinned]);
  return { query, uid: pinned ?? uid };
}

// It imports nothing, to stay out of the weight of the console and the client.

/** A document's id as part of a URL, its slashes kept. */
export function encodePath(docId: string): string {
  return docId.split("/").map(encodeURIComponent).join("/");
}

export function filePath(docId: string): string {
  return `/v1/files/${encodePath(docId)}`;
}

import { encodePath } from "../../model/web.ts";

export const taskPath = (id: string) => `/tasks/${id}`;
export const documentPath = (id: string) => `/documents/${encodePath(id)}`;

/** The id of the task that a path leads to, if it leads to one. */
export function taskIn(path: string): string | undefined {
  const id = /^\/tasks\/([^/]+)\/?$/.exec(path)?.[1];
  return id && decoded(id);
}

/** Reads `spec.md`, `spec.md#Heading` or `README#Heading`. */
export function parseLink(link: string): { id: string; section: string | undefined } {
  const [, id = link, section] =
    /^(.+?\.\w+)#(.+)$/.exec(link) ?? /^([^#]+)#([^#/.]+)$/.exec(link) ?? [];
  return { id, section };
}

export function linkPath(link: string): string {
  const { id, section } = parseLink(link);
  return documentPath(id) + (section ? `#${encodeURIComponent(section)}` : "");
}

/** Tells a URL in a task's `links` from a document's id. */
export const hasScheme = (link: string) => link.includes("://");

export function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The list of the tasks that follow a document. */
export function tasksOfDocumentPath(doc: string): string {
  return `/list?${new URLSearchParams({ doc })}`;
}

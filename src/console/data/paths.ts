const encoded = (id: string) => id.split("/").map(encodeURIComponent).join("/");

export const taskPath = (id: string) => `/tasks/${id}`;
export const documentPath = (id: string) => `/documents/${encoded(id)}`;
export const filePath = (id: string) => `/v1/files/${encoded(id)}`;

/** Of `spec.md`, `spec.md#Heading` or `README#Heading`. */
export function linkPath(link: string): string {
  const [, id = link, section] =
    /^(.+?\.\w+)#(.+)$/.exec(link) ?? /^([^#]+)#([^#/.]+)$/.exec(link) ?? [];
  return documentPath(id) + (section ? `#${encodeURIComponent(section)}` : "");
}

export function decoded(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** An image as MCP sends it. `data` is in base64. */
export interface Image {
  mimeType: string;
  data: string;
}

/** SVG is not among these, as it can hold scripts. */
const SHOWN_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/** Whether a file of this type is shown as a picture, to people and to models. */
export function isImage(mediaType: string): boolean {
  return SHOWN_TYPES.includes(mediaType);
}

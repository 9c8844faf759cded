import { Refusal } from "../../model/failure.ts";
import type { UploadOptions } from "../../model/file.ts";
import { isImage } from "../../model/images.ts";
import { formatBytes, LIMITS } from "../../model/limits.ts";
import { mediaTypeOf } from "../kind.ts";
import { type Conversion, convertFile } from "./convert.ts";

/** As `convertFile`. With `keep`, a file whose text cannot be read is accepted without any. */
export async function convertOrKeep(
  bytes: Uint8Array,
  { charset, keep }: Pick<UploadOptions, "charset" | "keep">,
): Promise<Conversion & { kept?: true }> {
  try {
    return await convertFile(bytes, charset);
  } catch (error) {
    // A misspelled option is no fault of the file.
    if (!(error instanceof Refusal) || error.details?.argument) throw error;
    if (!keep) throw offerToKeep(error);
    const mediaType = mediaTypeOf(bytes);
    const warnings = isImage(mediaType) ? imageWarnings(bytes) : [whyNoText(error)];
    return { text: "", mediaType, warnings, kept: true };
  }
}

function offerToKeep({ code, message, details }: Refusal): Refusal {
  return new Refusal(code, message, {
    ...details,
    advice: "To keep the file as it is, without text, send ?keep=true.",
    can_keep: true,
  });
}

function whyNoText({ message, details }: Refusal): string {
  return `It was kept without text. ${details?.summary ?? message}`;
}

function imageWarnings(bytes: Uint8Array): string[] {
  if (bytes.length <= LIMITS.imageBytes) return [];
  return [`A model will not be shown this image, as it is over ${formatBytes(LIMITS.imageBytes)}.`];
}

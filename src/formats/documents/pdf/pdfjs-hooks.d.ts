import type { Meter } from "./meter.ts";

// scripts/meter-pdfjs.ts adds this export.
declare module "unpdf/pdfjs" {
  export const pdfjsHooks: { meter?: Meter | undefined };
}

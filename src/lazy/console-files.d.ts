/** The text of each file of the built console, by its path. scripts/build-assets.ts writes the module. */
export const files: ReadonlyMap<string, string>;

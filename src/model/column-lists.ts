/** The uses that several columns of a sheet may have. Any other use takes one column. */
export const LIST_USES: readonly string[] = [
  "labels",
  "blocked_by",
  "blocks",
  "checks",
  "links",
  "docs",
  "notes",
  "extra",
  "ignore",
];

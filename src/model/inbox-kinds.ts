// This has a file of its own so that the command line and the console can use it without loading the schemas.

/** What may need a person. The inbox shows them in this order, and a webhook can be limited to them. */
export const INBOX_KINDS = ["question", "review", "mention", "stalled", "outdated"] as const;

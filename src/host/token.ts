/** ADMIN_TOKEN may list several tokens while one is rotated. Any of them will do. */
export function firstToken(tokens: string): string {
  return tokens.replace(/,.*/, "").trim();
}

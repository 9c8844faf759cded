/** Each page of a route that answers with `next_cursor`. `get` is given the path with its query. */
export async function* pagesOf<Page extends { next_cursor?: string | undefined }>(
  get: (path: string) => Promise<Page>,
  path: string,
  query: Record<string, string> = {},
): AsyncGenerator<Page> {
  const parameters = new URLSearchParams(query);
  while (true) {
    const page = await get(`${path}?${parameters}`);
    yield page;
    if (page.next_cursor === undefined) return;
    parameters.set("cursor", page.next_cursor);
  }
}

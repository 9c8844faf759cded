// The parameter `under` of a page's address narrows it to what is below one task, which is usually a project.

export function chosenProject({ searchParams }: URL): string | undefined {
  return searchParams.get("under") || undefined;
}

/** A path with its project replaced, or taken out. The rest of its query stays. */
export function withProject(path: string, project: string | undefined): string {
  const { pathname, searchParams } = new URL(path, location.href);
  if (project) searchParams.set("under", project);
  else searchParams.delete("under");
  return searchParams.size > 0 ? `${pathname}?${searchParams}` : pathname;
}

import { Ellipsis } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { chosenProject, withProject } from "../projects/choice.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Link } from "../ui/link.tsx";
import { SECTIONS, type Section, sectionOf } from "./sections.ts";

/** The links of the side bar, which on a phone is the bottom bar. */
export function SectionLinks({ page, inboxCount }: { page: URL; inboxCount: string | undefined }) {
  const [showsMore, setShowsMore] = useState(false);
  const current = sectionOf(page);
  const close = () => setShowsMore(false);
  useEffect(close, [page.href]);

  function linkTo(section: Section) {
    const { name, path, icon: Icon, byProject, isExtra } = section;
    const count = path === "/inbox" ? inboxCount : undefined;
    return (
      <Link
        key={path}
        class={isExtra ? "extra" : undefined}
        href={byProject ? withProject(path, chosenProject(page)) : path}
        aria-current={section === current ? "page" : undefined}
        aria-label={count && `${name} ${count} waiting`}
      >
        <Icon />
        {name} {count && <span class="count">{count}</span>}
      </Link>
    );
  }
  return (
    <>
      {SECTIONS.map(linkTo)}
      <button
        type="button"
        class="more-sections"
        aria-haspopup="dialog"
        aria-current={current?.isExtra ? "true" : undefined}
        onClick={() => setShowsMore(true)}
      >
        <Ellipsis />
        More
      </button>
      {showsMore && (
        <Dialog title="More" onClose={close}>
          <div class="stack tight extras">
            {SECTIONS.filter(({ isExtra }) => isExtra).map(linkTo)}
          </div>
        </Dialog>
      )}
    </>
  );
}

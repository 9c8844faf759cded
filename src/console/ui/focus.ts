/** How long an element may be gone, as a card is between two columns, and still get the focus back. */
const ABSENCE_MS = 2000;

/** A frame that is not in use must neither take the focus from the page around it, nor scroll that page. */
export function isUnfocusedFrame(): boolean {
  return window !== parent && !document.hasFocus();
}

/** When a redraw removes what had the focus, gives it to its successor, or else to what was around it. */
export function keepFocus(): void {
  let path: HTMLElement[] = [];
  let lost: { id: string; at: number; standIn?: HTMLElement | undefined } | undefined;

  addEventListener("focusin", (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  addEventListener("pointerdown", () => {
    path = [];
    lost = undefined;
  });
  new MutationObserver(() => {
    if (isUnfocusedFrame()) return;
    const [focused] = path;
    if (focused && (!focused.isConnected || focused.matches(":disabled"))) {
      const standIn = path.slice(1).find(({ isConnected }) => isConnected);
      lost = { id: focused.id, at: Date.now(), standIn };
      if (standIn && standIn.tabIndex < 0) standIn.tabIndex = -1;
      if (document.activeElement === document.body || document.activeElement === focused)
        standIn?.focus({ preventScroll: true });
    }
    if (lost?.id && Date.now() - lost.at < ABSENCE_MS && document.activeElement === lost.standIn)
      document.getElementById(lost.id)?.focus();
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });
}

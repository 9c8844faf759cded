import { Maximize, ZoomIn, ZoomOut } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Point, Size } from "./block.ts";

// The browser scrolls the drawing, so the arrow keys, a finger and the focus move it as they move any page.

const STEP = 1.25;
const MOST_SCALE = 2;
/** A drawing that only fits when it is smaller than this can be made that small. */
const LEAST_SCALE = 0.2;
/** A wheel zooms by one step for this many pixels, and by no more for one notch. */
const WHEEL_PIXELS = 25;

/** The middle of two fingers, and how far apart they are. */
function pinchOf({ touches: [one, other] }: TouchEvent) {
  if (!one || !other) return undefined;
  return {
    middle: { x: (one.clientX + other.clientX) / 2, y: (one.clientY + other.clientY) / 2 },
    spread: Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY),
  };
}

/** Shows a drawing, and keeps all of it in sight until the person zooms. */
export function Viewport({ size, children }: { size: Size; children: ComponentChildren }) {
  const frame = useRef<HTMLElement>(null);
  const scale = useRef(1);
  const isFitted = useRef(true);
  const spread = useRef<number>(undefined);
  const [percent, setPercent] = useState(100);

  function fittingScale({ offsetWidth, offsetHeight }: HTMLElement): number {
    // One pixel is spared, so that rounding brings no scroll bar.
    return Math.min((offsetWidth - 1) / size.width, (offsetHeight - 1) / size.height, 1);
  }
  /** Zooms by a factor. What is at `fixed` on the screen, or else in the middle, stays there. */
  function zoom(factor: number, fixed?: Point) {
    const element = frame.current;
    if (!element) return;
    const least = Math.min(fittingScale(element), LEAST_SCALE);
    const next = Math.min(Math.max(scale.current * factor, least), MOST_SCALE);
    const { left, top, width, height } = element.getBoundingClientRect();
    const x = fixed ? fixed.x - left : width / 2;
    const y = fixed ? fixed.y - top : height / 2;
    const growth = next / scale.current;
    const scrollLeft = (element.scrollLeft + x) * growth - x;
    const scrollTop = (element.scrollTop + y) * growth - y;
    scale.current = next;
    isFitted.current = false;
    // The drawing must have its new size before it is scrolled, so this cannot wait for a redraw.
    element.style.setProperty("--scale", `${next}`);
    element.scrollTo(scrollLeft, scrollTop);
    setPercent(Math.round(next * 100));
  }
  function fit() {
    if (frame.current) zoom(fittingScale(frame.current) / scale.current);
    isFitted.current = true;
  }
  useLayoutEffect(() => {
    const refit = () => isFitted.current && fit();
    refit();
    addEventListener("resize", refit);
    return () => removeEventListener("resize", refit);
  }, [size.width, size.height]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "+" || event.key === "=") zoom(STEP);
    else if (event.key === "-") zoom(1 / STEP);
    else if (event.key === "0") fit();
  }
  function onWheel(event: WheelEvent) {
    // A pinch on a touchpad comes as the wheel with Ctrl.
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const steps = Math.min(Math.max(-event.deltaY / WHEEL_PIXELS, -1), 1);
    zoom(STEP ** steps, { x: event.clientX, y: event.clientY });
  }
  function onTouch(event: TouchEvent) {
    const pinch = pinchOf(event);
    if (pinch && event.cancelable) event.preventDefault();
    if (pinch && spread.current) zoom(pinch.spread / spread.current, pinch.middle);
    spread.current = pinch?.spread;
  }
  function startDrag({ target, pointerId, pointerType, button }: PointerEvent) {
    const isOnCard = target instanceof Element && target.closest("a");
    // The frame itself is the target on its scroll bars.
    if (pointerType === "mouse" && button === 0 && !isOnCard && target !== frame.current)
      frame.current?.setPointerCapture(pointerId);
  }
  function drag({ pointerId, pointerType, movementX, movementY }: PointerEvent) {
    if (pointerType === "mouse" && frame.current?.hasPointerCapture(pointerId))
      frame.current.scrollBy(-movementX, -movementY);
  }

  return (
    <div class="viewport">
      <section
        ref={frame}
        aria-label="Graph"
        aria-keyshortcuts="Plus - 0"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keys scroll and zoom it.
        tabIndex={0}
        onKeyDown={onKeyDown}
        onWheel={onWheel}
        onTouchStart={onTouch}
        onTouchMove={onTouch}
        onTouchEnd={onTouch}
        onPointerDown={startDrag}
        onPointerMove={drag}
      >
        <div
          class="scaled"
          style={{ "--width": `${size.width}px`, "--height": `${size.height}px` }}
        >
          {children}
        </div>
      </section>
      <div class="zoom" role="toolbar" aria-label="Zoom" onKeyDown={onKeyDown}>
        <button type="button" class="icon" aria-label="Zoom out" onClick={() => zoom(1 / STEP)}>
          <ZoomOut />
        </button>
        <output aria-label="Scale">{percent}%</output>
        <button type="button" class="icon" aria-label="Zoom in" onClick={() => zoom(STEP)}>
          <ZoomIn />
        </button>
        <button type="button" class="quiet" onClick={fit}>
          <Maximize />
          Fit
        </button>
      </div>
    </div>
  );
}

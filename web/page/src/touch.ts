import type { Terminal } from "@xterm/xterm";

/** xterm.js 6 scrolls by wheel and scrollbar only. */
export function scrollByTouch(xterm: Terminal): void {
  const screen = xterm.element?.querySelector<HTMLElement>(".xterm-screen");
  if (!screen) return;
  let lastY = 0;
  screen.addEventListener("touchstart", ({ touches }) => (lastY = touches[0]?.clientY ?? 0), { passive: true });
  screen.addEventListener(
    "touchmove",
    ({ touches }) => {
      const rowHeight = screen.clientHeight / xterm.rows;
      const rows = touches.length === 1 ? Math.trunc((lastY - touches[0]!.clientY) / rowHeight) : 0;
      lastY -= rows * rowHeight;
      xterm.scrollLines(rows);
    },
    { passive: true },
  );
}

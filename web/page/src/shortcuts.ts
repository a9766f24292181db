// The page's own keys are all Ctrl+Shift+letter, which no terminal program can tell from Ctrl+letter,
// and Ctrl+^, which takes a terminal over in a window too.
const letters = ["L", "S", "F", "C", "Digit6"] as const;
type Letter = (typeof letters)[number];

function letterOf(event: KeyboardEvent): Letter | undefined {
  if (!event.ctrlKey || !event.shiftKey || event.altKey || event.metaKey) return undefined;
  // A layout without Latin letters goes by the key's place.
  const pressed = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace("Key", "");
  return letters.find((letter) => letter === pressed);
}

export function isShortcut(event: KeyboardEvent): boolean {
  return letterOf(event) !== undefined;
}

export function onShortcuts(actions: Record<Letter, () => void>): void {
  addEventListener("keydown", (event) => {
    const letter = letterOf(event);
    if (!letter || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    actions[letter]();
  });
}

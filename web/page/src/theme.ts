import type { ISearchOptions } from "@xterm/addon-search";
import type { ITerminalOptions } from "@xterm/xterm";

export const terminalLook: ITerminalOptions = {
  fontFamily: 'ui-monospace, "Cascadia Mono", "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", "Liberation Mono", monospace',
  fontSize: matchMedia("(max-width: 720px)").matches ? 12 : 14,
  lineHeight: 1.1,
  minimumContrastRatio: 3,
  theme: {
    background: "#1f1f1f",
    foreground: "#d4d4d4",
    cursor: "#e6e6e6",
    selectionBackground: "#264f78",
    black: "#000000",
    red: "#e5534b",
    green: "#2fbf7f",
    yellow: "#dcc74a",
    blue: "#4a90e2",
    magenta: "#c678dd",
    cyan: "#2cb5d0",
    white: "#e5e5e5",
    brightBlack: "#808080",
    brightRed: "#ff7b72",
    brightGreen: "#56d99a",
    brightYellow: "#f2e266",
    brightBlue: "#6cb0ff",
    brightMagenta: "#dc9cf0",
    brightCyan: "#56d4ec",
    brightWhite: "#ffffff",
  },
};

export const matchLook: ISearchOptions["decorations"] = {
  matchBackground: "#5a3d12",
  matchOverviewRuler: "#f5b83d",
  activeMatchBackground: "#9e6a03",
  activeMatchColorOverviewRuler: "#f5b83d",
};

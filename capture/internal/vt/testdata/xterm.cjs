// Plays cases on @xterm/headless for the tests beside this folder. Arguments: the folders of the two packages.
// Reads [{cols, rows, scrollback, steps: [base64]}] and writes, for each case, the state after each step.
const { readFileSync } = require('node:fs');
const { Terminal } = require(process.argv[2]);
const { Unicode11Addon } = require(process.argv[3]);

const color = (isDefault, isRGB, value) => (isDefault ? '-' : isRGB ? `#${value}` : `${value}`);

function cellStyle(cell) {
  const flags = [cell.isBold(), cell.isDim(), cell.isItalic(), cell.isBlink(), cell.isInverse(), cell.isInvisible(),
    cell.isStrikethrough(), cell.isOverline(), cell.isUnderline()];
  const bits = flags.reduce((sum, on, bit) => sum | (on ? 1 << bit : 0), 0);
  const fg = color(cell.isFgDefault(), cell.isFgRGB(), cell.getFgColor());
  const bg = color(cell.isBgDefault(), cell.isBgRGB(), cell.getBgColor());
  return cell.getChars().trim() === '' ? bg : `${bg},${fg},${bits}`;
}

function styledRow(line, cols) {
  let text = '';
  let pen = '-';
  for (let x = 0; x < cols; x++) {
    const cell = line.getCell(x);
    if (cell.getWidth() === 0) continue;
    const style = cellStyle(cell);
    if (style !== pen) text += `<${(pen = style)}>`;
    text += cell.getChars() || ' ';
  }
  return text;
}

function transcript(buffer) {
  let text = '';
  for (let y = 0; y < buffer.length; y++) {
    const line = buffer.getLine(y);
    text += (line.isWrapped || y === 0 ? '' : '\n') + line.translateToString(true);
  }
  return text;
}

function state(term) {
  const buffer = term.buffer.active;
  const { modes } = term;
  return {
    rows: Array.from({ length: term.rows }, (_, y) => styledRow(buffer.getLine(buffer.baseY + y), term.cols)),
    x: buffer.cursorX,
    y: buffer.cursorY,
    modes: [buffer.type === 'alternate', modes.applicationCursorKeysMode, modes.applicationKeypadMode, modes.bracketedPasteMode,
      modes.insertMode, modes.mouseTrackingMode !== 'none', modes.sendFocusMode, modes.wraparoundMode].join(' '),
    text: term.options.scrollback > 0 ? transcript(term.buffer.normal) : '',
  };
}

// The public write() waits for a timer each time, which thousands of steps cannot afford.
const write = (term, bytes) => term._core.writeSync(bytes);

function play({ cols, rows, scrollback, steps }) {
  const term = new Terminal({ cols, rows, scrollback, allowProposedApi: true, logLevel: 'off' });
  term.loadAddon(new Unicode11Addon());
  term.unicode.activeVersion = '11';
  let replies = '';
  term.onData((data) => (replies += data));
  const states = steps.map((step) => {
    const bytes = Buffer.from(step ?? '', 'base64');
    const start = process.hrtime.bigint();
    write(term, bytes);
    return { nanoseconds: Number(process.hrtime.bigint() - start), replies, ...state(term) };
  });
  term.dispose();
  return states;
}

process.stdout.write(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).map(play)));

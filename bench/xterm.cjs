// Prints how long @xterm/headless takes over a file, once its code is warm.
const [modulePath, file, cols, rows] = process.argv.slice(1);
const { Terminal } = require(modulePath);
const data = require("node:fs").readFileSync(file);
const terminal = new Terminal({ cols: Number(cols), rows: Number(rows) });

terminal.write(data.subarray(0, 1 << 20), () => {
  const start = process.hrtime.bigint();
  terminal.write(data, () => process.stdout.write(`${process.hrtime.bigint() - start}ns`));
});

// Prints one JSON line per recording: the steps that it holds, where a marker
// and the end carry the rows that @xterm/headless shows at that moment.
const { readFileSync } = require("node:fs");
const { gunzipSync } = require("node:zlib");
// The add-on reads its width table from the start of a Buffer's pool, and so
// takes emoji for narrow, unless pooling is off.
Buffer.poolSize = 0;
const { Terminal } = require("@xterm/headless");
const { UnicodeGraphemesAddon } = require("@xterm/addon-unicode-graphemes");

async function play(path) {
  const [header, ...events] = gunzipSync(readFileSync(path)).toString().trim().split("\n").map((l) => JSON.parse(l));
  const term = new Terminal({ cols: header.width, rows: header.height, allowProposedApi: true });
  term.loadAddon(new UnicodeGraphemesAddon());
  const steps = [];
  let output = "";
  for (const [time, kind, data] of [...events, [header.duration, "m"]]) {
    if (kind === "o") output += data;
    if (kind !== "m") continue;
    await new Promise((done) => term.write(output, done));
    const buffer = term.buffer.active;
    const rows = Array.from({ length: term.rows }, (_, y) => buffer.getLine(buffer.baseY + y).translateToString(true));
    steps.push({ time, output, text: rows.join("\n") });
    output = "";
  }
  console.log(JSON.stringify({ path, cols: header.width, rows: header.height, steps }));
}

(async () => {
  for (const path of process.argv.slice(2)) await play(path);
})();

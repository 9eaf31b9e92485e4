// Says which line of the project a place in a script stands for, through a source map where there is one.
'use strict';
// Taken now, since tests replace them.
const { existsSync, readFileSync } = require('fs');
const { SourceMap } = require('module');
const path = require('path');
const { fileURLToPath, pathToFileURL } = require('url');

const ROOT = process.env.CC_ROOT;

// Empty for other people's code.
function projectPath(url) {
  const file = url.startsWith('file:') ? fileURLToPath(url) : url;
  const relative = file.startsWith(`${ROOT}/`) ? file.slice(ROOT.length + 1) : '';
  return /(^|\/)node_modules\//.test(relative) ? '' : relative;
}

// The text of the script's source map, and the file from which that names its sources.
function findMap(file, source) {
  const script = path.join(ROOT, file);
  // Vitest 5 keeps the map beside the code.
  const kept = globalThis.__vitest_worker__?.evaluatedModules?.getModuleById?.(script)?.meta?.sourceMap;
  if (typeof kept === 'string') return [kept, script];
  const start = source.lastIndexOf('//# sourceMappingURL=');
  const address = start < 0 ? '' : /=(\S*)/.exec(source.slice(start))[1];
  if (address.startsWith('data:')) return [Buffer.from(address.split(',')[1], 'base64'), script];
  const mapFile = path.resolve(path.dirname(script), address);
  return address && existsSync(mapFile) ? [readFileSync(mapFile), mapFile] : [];
}

// A function from a line and column of the script, counted from 0, to [file, line], or to [] for generated code.
function sourceMapper(file, source) {
  const [text, mapFile] = findMap(file, source);
  if (!text) return (line) => [file, line + 1];
  const payload = JSON.parse(text);
  const map = new SourceMap(payload);
  const original = (name) => projectPath(new URL(name, pathToFileURL(mapFile)).href);
  const files = new Map(payload.sources.map((name) => [name, original(name)]));
  return (line, column) => {
    const entry = map.findEntry(line, column);
    return entry.generatedLine === line ? [files.get(entry.originalSource), entry.originalLine + 1] : [];
  };
}

module.exports = { projectPath, sourceMapper };

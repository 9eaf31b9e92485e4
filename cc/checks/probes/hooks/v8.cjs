// Turns V8's block coverage into lines of the project, through source maps where there are any.
'use strict';
// Taken now, since tests replace them.
const { appendFileSync } = require('fs');
const { Session } = require('inspector');
const path = require('path');
const { projectPath, sourceMapper } = require('./node_sources.cjs');

const FOLDER = process.env.CC_TRACE;
const TEST_VARIABLE = 'CC_TRACE_TEST'; // tells a child process which test it is part of
const WANTS_LOADING = Boolean(process.env.CC_TRACE_FILES); // to learn whether a line runs at all
// Reading the coverage takes longer the more functions are loaded. This counts them, so that load changes nothing.
const FREE_FUNCTIONS = 400_000;
const LEAST_FUNCTIONS = 1000;

// Each word of the script, as [offset, file, line].
function findWords(file, source) {
  const locate = sourceMapper(file, source);
  const words = [];
  let offset = 0;
  source.split('\n').forEach((text, line) => {
    for (const word of /^\s*(\/\/|\/?\*)/.test(text) ? [] : text.matchAll(/\w+/g)) {
      const place = locate(line, word.index);
      if (place[0]) words.push([offset + word.index, ...place]);
    }
    offset += text.length + 1;
  });
  return words;
}

class Recorder {
  constructor() {
    this.name = `${process.pid}-${Math.random().toString(36).slice(2)}`;
    this.file = path.join(FOLDER, 'runs', `${this.name}.jsonl`);
    this.parentTest = process.env[TEST_VARIABLE];
    this.count = 0;
    this.spent = 0;
    this.loaded = LEAST_FUNCTIONS;
    this.unrecorded = 0; // tests that have passed since the last record
    this.scripts = new Map();
    appendFileSync(this.file, '');
    this.session = new Session();
    this.session.connect();
    this.post('Profiler.enable');
    this.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  }

  // What loading ran is dropped. `file` is for runners that load the modules afresh for each file of tests.
  startTest(file) {
    if (this.count && file === this.testFile) return;
    this.testFile = file;
    if (this.unrecorded || WANTS_LOADING) this.record('passed');
    else this.take();
    this.unrecorded = 0;
    this.nextTest();
  }

  // Reading the coverage takes milliseconds, so past a budget ever more passing tests make one record.
  endTest(failed) {
    if (!failed && this.unrecorded + 1 < Math.floor((this.spent / FREE_FUNCTIONS) ** 3)) {
      this.unrecorded += 1;
      return;
    }
    const failure = this.unrecorded ? 'batch' : 'failed';
    this.record(failed ? failure : 'passed');
    this.hasFailure ||= failed;
    this.unrecorded = 0;
    this.nextTest();
  }

  endProcess(status) {
    if (status && !this.hasFailure) this.record('mixed');
    else if (!status && (this.unrecorded || !this.count)) this.record('passed');
  }

  nextTest() {
    this.count += 1;
    process.env[TEST_VARIABLE] = this.parentTest ?? `${this.name}-${this.count}`;
  }

  record(outcome) {
    try {
      const lines = this.takeLines();
      const test = this.parentTest ?? `${this.name}-${this.count}`;
      const record = { test, outcome: this.parentTest ? 'unknown' : outcome, lines };
      if (Object.keys(lines).length) appendFileSync(this.file, `${JSON.stringify(record)}\n`);
    } catch {
      // A test must not fail for the sake of its trace.
    }
  }

  take() {
    const { result } = this.post('Profiler.takePreciseCoverage');
    this.loaded = Math.max(this.loaded, result.reduce((sum, script) => sum + script.functions.length, 0));
    this.spent += this.loaded;
    return result;
  }

  takeLines() {
    const files = {};
    for (const { scriptId, url, functions } of this.take()) {
      const file = projectPath(url);
      if (!file) continue;
      const { length, words } = this.script(scriptId, file);
      const ran = new Uint8Array(length);
      // Outer ranges come first.
      for (const { startOffset, endOffset, count } of functions.flatMap(({ ranges }) => ranges)) {
        ran.fill(count ? 1 : 0, startOffset, endOffset);
      }
      for (const [offset, original, line] of words) {
        if (ran[offset]) (files[original] ??= new Set()).add(line);
      }
    }
    return Object.fromEntries(Object.entries(files).map(([file, lines]) => [file, [...lines]]));
  }

  script(scriptId, file) {
    if (!this.scripts.size) {
      this.post('Debugger.enable');
      this.post('Debugger.setSkipAllPauses', { skip: true });
    }
    if (!this.scripts.has(scriptId)) {
      const source = this.post('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';
      this.scripts.set(scriptId, { length: source.length, words: findWords(file, source) });
    }
    return this.scripts.get(scriptId);
  }

  // A session with its own thread answers at once.
  post(method, parameters) {
    let answer;
    this.session.post(method, parameters, (error, result) => (answer = result));
    return answer;
  }
}

module.exports = { Recorder };

// Turns V8's block coverage into lines of the project, through source maps where there are any.
'use strict';
// Taken now, since tests replace them.
const { appendFileSync, statSync } = require('fs');
const { Session } = require('inspector');
const path = require('path');
const { projectPath, sourceMapper } = require('./node_sources.cjs');
const now = process.uptime;

const FOLDER = process.env.CC_TRACE;
const TEST_VARIABLE = 'CC_TRACE_TEST'; // tells a child process which test it is part of
const WANTS_LOADING = Boolean(process.env.CC_TRACE_FILES); // to learn whether a line runs at all
const FREE_SECONDS = 0.2;
const TIME_SHARE = 0.25;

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
    this.hasUnrecordedTests = false;
    this.scripts = new Map();
    appendFileSync(this.file, '');
    this.session = new Session();
    this.session.connect();
    this.post('Profiler.enable');
    this.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  }

  // What loading ran is dropped. `file` is for runners that load the modules afresh for each file of tests.
  startTest(file) {
    if (this.isOver) return;
    if (this.count && file === this.testFile) return;
    this.testFile = file;
    if (this.hasUnrecordedTests || WANTS_LOADING) this.record('passed');
    else this.post('Profiler.takePreciseCoverage');
    this.hasUnrecordedTests = false;
    this.nextTest();
  }

  // Reading the coverage takes milliseconds, so quick passing tests are recorded together with those that follow.
  endTest(failed) {
    if (this.isOver) return;
    this.hasUnrecordedTests = !failed && this.spent > FREE_SECONDS + TIME_SHARE * now();
    if (this.hasUnrecordedTests) return;
    const started = now();
    this.record(failed ? 'failed' : 'passed');
    this.spent += now() - started;
    this.nextTest();
    this.hasFailure = this.hasFailure || failed;
    // That file has text once the time is up.
    this.isOver = this.hasFailure && statSync(path.join(FOLDER, 'only')).size > 0;
    if (this.isOver) this.post('Profiler.stopPreciseCoverage');
  }

  endProcess(status) {
    if (this.isOver) return;
    if (status || this.hasUnrecordedTests || !this.count) this.record(status ? 'mixed' : 'passed');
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

  takeLines() {
    const files = {};
    for (const { scriptId, url, functions } of this.post('Profiler.takePreciseCoverage').result) {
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

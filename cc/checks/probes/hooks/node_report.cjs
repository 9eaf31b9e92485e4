// Writes down what node:test, Mocha, Jest and Vitest say of each test, in the lines that `probes/reporting.py` reads.
// No hook is on the stack while a test runs.
'use strict';
const EventEmitter = require('events');
// Taken now, since tests replace them.
const { appendFileSync, readFileSync, realpathSync } = require('fs');
const Module = require('module');
const path = require('path');
const { fileURLToPath, pathToFileURL } = require('url');
const { stringify } = JSON;

const MAX_CHARS = 20000;

// While it is open, the variable is gone. So a runner that a test starts, or a worker, writes no report.
class Report {
  static open(runner) {
    return process.env.CC_REPORTS ? new Report(runner) : null;
  }

  constructor(runner) {
    this.folder = process.env.CC_REPORTS;
    delete process.env.CC_REPORTS;
    this.file = path.join(this.folder, `${process.pid}-${Math.random().toString(36).slice(2)}.jsonl`);
    this.write({ runner });
  }

  write(fields) {
    quietly(() => appendFileSync(this.file, `${stringify(fields)}\n`))();
  }

  // The last title is the test's own, or empty where a file or suite has failed as a whole.
  add(file, titles, outcome, error = '', flaky = false) {
    const trace = String(error?.stack ?? error).slice(0, MAX_CHARS);
    const message = error?.message ? `${error.name ?? 'Error'}: ${error.message}`.slice(0, MAX_CHARS) : trace;
    this.hasFailure = this.hasFailure || outcome === 'failed';
    this.write({ file: file?.startsWith('file:') ? fileURLToPath(file) : file, titles, outcome, message, trace, flaky });
  }

  end() {
    this.write({ end: true });
    process.env.CC_REPORTS = this.folder;
  }
}

function quietly(work) {
  return (...values) => {
    try {
      work(...values);
    } catch {
      // A test must not fail for the sake of its report.
    }
  };
}

function watchNodeTest(stream, report) {
  const open = []; // the tests and suites that have started, the outermost first
  const file = (test) => (process.env.NODE_TEST_CONTEXT ? process.argv[1] : test.file);
  const end = (passed) => (test) => {
    const { hasChildren, hasFailure } = open[test.nesting] ?? {};
    const titles = [...open.slice(0, test.nesting).map(({ name }) => name), test.name];
    const isSet = (mark) => mark !== undefined && mark !== false;
    let outcome = passed ? 'passed' : 'failed';
    if (isSet(passed ? test.expectFailure : test.todo)) outcome = 'expected_failure';
    if (isSet(test.skip)) outcome = 'skipped';
    if (outcome === 'failed') open.slice(0, test.nesting).forEach((parent) => (parent.hasFailure = true));
    const error = test.details?.error?.cause ?? test.details?.error;
    if (!(hasChildren || test.details?.type === 'suite')) report.add(file(test), titles, outcome, error);
    else if (outcome === 'failed' && !hasFailure) report.add(file(test), [...titles, ''], outcome, error);
  };
  stream.on('test:start', ({ name, nesting }) => {
    open.splice(nesting, Infinity, { name });
    if (open[nesting - 1]) open[nesting - 1].hasChildren = true;
  });
  stream.on('test:pass', quietly(end(true)));
  stream.on('test:fail', quietly(end(false)));
}

// A file that `node --test` runs may fail before it has any test.
function openNodeReport() {
  const report = Report.open('node');
  let crash = '';
  process.on('uncaughtExceptionMonitor', (error) => (crash = error));
  process.on('exit', (status) => {
    if ((status || process.exitCode) && !report.hasFailure) report.add(process.argv[1], [''], 'failed', crash);
    report.end();
  });
  return report;
}

// Before version 4, a test has no titlePath.
function mochaTitles(part) {
  if (part.titlePath) return part.titlePath();
  return part.root ? [] : [...mochaTitles(part.parent), part.title];
}

function watchMocha(runner) {
  const report = runner.suite && Report.open('mocha');
  if (!report) return;
  const add = (outcome) => (test, error) => {
    const titles = mochaTitles(test);
    if (test.type === 'hook') titles[titles.length - 1] = '';
    const isFlaky = outcome === 'passed' && test.currentRetry() > 0;
    report.add(test.file ?? test.parent?.file, titles, outcome, error, isFlaky);
  };
  runner.on('pass', quietly(add('passed')));
  runner.on('fail', quietly(add('failed')));
  runner.on('pending', quietly(add('skipped')));
  process.on('exit', () => report.end());
}

// Neither node:test nor Mocha lets anyone else at the object that tells of its tests, until it is made.
function watchEmitters() {
  const isOnlyParent = process.execArgv.includes('--test') && !/isolation[= ]none/.test(process.execArgv.join(' '));
  let nodeReport = process.env.NODE_TEST_CONTEXT && !isOnlyParent ? openNodeReport() : null;
  const { init } = EventEmitter;
  EventEmitter.init = function (...values) {
    const result = init.apply(this, values);
    const kind = this.constructor?.name;
    if (kind === 'TestsStream' && !isOnlyParent && (nodeReport || process.env.CC_REPORTS)) {
      nodeReport = nodeReport || openNodeReport();
      watchNodeTest(this, nodeReport);
    } else if (kind === 'Runner' || kind === 'ParallelBufferedRunner') {
      this.once('start', quietly(() => watchMocha(this)));
    }
    return result;
  };
}

function addJestFile(report, { testFilePath: file, testResults, testExecError, displayName }) {
  const project = displayName ? [displayName.name ?? displayName] : [];
  if (testExecError) report.add(file, [...project, ''], 'failed', testExecError);
  for (const test of testResults) {
    let outcome = ['passed', 'failed'].includes(test.status) ? test.status : 'skipped';
    if (outcome === 'passed' && test.failing) outcome = 'expected_failure';
    const titles = [...project, ...test.ancestorTitles, test.title];
    report.add(file, titles, outcome, test.failureMessages[0], outcome === 'passed' && test.invocations > 1);
  }
}

function watchJest() {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const core = load.call(this, request, ...rest);
    if (request !== '@jest/core') return core;
    async function runCLI(...values) {
      const report = Report.open('jest');
      const answer = await core.runCLI(...values);
      if (report) {
        quietly(() => {
          answer.results.testResults.forEach((file) => addJestFile(report, file));
          report.end();
        })();
      }
      return answer;
    }
    return Object.create(core, { runCLI: { value: runCLI, enumerable: true } });
  };
}

function addVitestTask(report, file, task, titles) {
  const { state, errors, retryCount } = task.result ?? {};
  if (task.tasks) {
    if (errors?.length) report.add(file, [...titles, ''], 'failed', errors[0]);
    task.tasks.forEach((child) => addVitestTask(report, file, child, [...titles, child.name]));
  } else if (state === 'pass') {
    report.add(file, titles, task.fails ? 'expected_failure' : 'passed', '', retryCount > 0);
  } else {
    report.add(file, titles, state === 'fail' ? 'failed' : 'skipped', errors?.[0]);
  }
}

// Vitest takes a reporter only in place of the user's. Its sequencer is public, and is handed the whole state.
async function watchVitest(script) {
  const report = Report.open('vitest');
  const { exports } = JSON.parse(readFileSync(path.join(path.dirname(script), 'package.json')));
  const entry = exports['./node'].default ?? exports['./node'].import;
  const { BaseSequencer } = await import(pathToFileURL(path.join(path.dirname(script), entry)).href);
  const { sort } = BaseSequencer.prototype;
  let vitest;
  BaseSequencer.prototype.sort = function (...values) {
    vitest = this.ctx;
    return sort.apply(this, values);
  };
  const addAll = () => {
    for (const file of vitest.state.getFiles()) {
      addVitestTask(report, file.filepath, file, file.projectName ? [file.projectName] : []);
    }
    const [unhandled] = vitest.state.getUnhandledErrors();
    if (unhandled) report.add('', ['unhandled error', ''], 'failed', unhandled);
    report.end();
  };
  process.on('exit', quietly(addAll));
}

watchEmitters();
const script = process.argv[1] ? realpathSync(process.argv[1]) : '';
if (/[/\\]vitest[/\\]vitest\.mjs$/.test(script)) watchVitest(script).catch(() => {});
else if (/jest|react-scripts|craco|vue-cli-service/.test(script)) watchJest();

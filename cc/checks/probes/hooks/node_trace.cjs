// Records the project's lines that each test runs.
'use strict';
const { AsyncResource } = require('async_hooks');
const EventEmitter = require('events');
const Module = require('module');
const vm = require('vm');

const recorder = new (require('./v8.cjs').Recorder)();

function before(owner, name, watch) {
  const original = owner[name];
  owner[name] = function (...values) {
    watch(this, ...values);
    return original.apply(this, values);
  };
}

function watchMochaAndTape() {
  before(EventEmitter.prototype, 'emit', (emitter, event, value) => {
    const kind = emitter?.constructor?.name;
    if (kind === 'Runner' && emitter.suite) {
      if (event === 'test') recorder.startTest();
      if (event === 'pass' || event === 'fail') recorder.endTest(event === 'fail');
    } else if (kind === 'Test' && 'assertCount' in emitter) {
      // Each assertion counts as a test, since one test often holds a great many.
      if (event === 'prerun') recorder.startTest();
      if (event === 'result' && typeof value === 'object') recorder.endTest(!value.ok && !value.todo);
    }
  });
}

// node:test exports no class and no event for this, but each of its tests is an AsyncResource.
function watchNodeTest() {
  let watching = false;
  const isTest = (resource) => resource?.constructor?.name === 'Test' && resource.parent && resource.postRun;
  before(AsyncResource.prototype, 'runInAsyncScope', (resource) => {
    if (!isTest(resource)) return;
    recorder.startTest();
    if (watching) return;
    watching = true;
    before(Object.getPrototypeOf(resource), 'postRun', (test) => {
      if (isTest(test) && !test.skipped && !test.subtests?.length) recorder.endTest(!test.passed && !test.isTodo);
    });
  });
}

function watchJest() {
  const load = Module._load;
  Module._load = function (request, ...rest) {
    const exported = load.call(this, request, ...rest);
    const environment = /jest-environment-(node|jsdom)/.test(request) && exported?.TestEnvironment?.prototype;
    if (environment && !environment.handleTestEvent) {
      environment.handleTestEvent = function (event) {
        if (event.name === 'test_start') recorder.startTest(this);
        if (event.name === 'test_done') recorder.endTest(event.test.errors.length > 0);
      };
    }
    return exported;
  };
}

// Vitest's worker has its state in place by the time that it runs a file.
function watchVitest() {
  const watched = new WeakSet();
  before(vm, 'runInThisContext', () => {
    const state = globalThis.__vitest_worker__;
    if (!state || watched.has(state)) return;
    watched.add(state);
    let current = state.current;
    Object.defineProperty(state, 'current', {
      configurable: true,
      get: () => current,
      set(task) {
        if (current?.type === 'test' && current.result) recorder.endTest(current.result.state === 'fail');
        if (task?.type === 'test') recorder.startTest(task.file);
        current = task;
      },
    });
  });
}

watchMochaAndTape();
watchNodeTest();
watchJest();
watchVitest();
process.on('exit', (status) => recorder.endProcess(status || process.exitCode));

// Tells the hooks when a test of node:test, Mocha, tape, Jest or Vitest starts and ends.
// A listener may have `startTest(title, file)`, `endTest(failed)`, and for tape `endAssertion(failed)`.
// `file` is given by the runners that load the modules afresh for each file of tests.
'use strict';
const { AsyncResource } = require('async_hooks');
const EventEmitter = require('events');
const Module = require('module');
const vm = require('vm');

const listeners = [];

function tell(event, ...values) {
  for (const listener of listeners) {
    try {
      listener[event]?.(...values);
    } catch {
      // A test must not fail for the sake of a probe.
    }
  }
}

function before(owner, name, watch) {
  const original = owner[name];
  owner[name] = function (...values) {
    watch(this, ...values);
    return original.apply(this, values);
  };
}

function watchTape(test) {
  test.on('prerun', () => tell('startTest', test.name));
  test.on('result', (result) => typeof result === 'object' && tell('endAssertion', !result.ok && !result.todo));
}

function watchMocha(runner) {
  runner.on('test', (test) => tell('startTest', test.title));
  runner.on('pass', () => tell('endTest', false));
  runner.on('fail', () => tell('endTest', true));
}

// Neither lets anyone else at its objects until they are made, or first listened to.
function watchMochaAndTape() {
  const watched = new WeakSet();
  for (const method of ['on', 'once']) {
    before(EventEmitter.prototype, method, (emitter) => {
      const kind = emitter?.constructor?.name;
      const watch = (kind === 'Runner' && emitter.suite && watchMocha) || (kind === 'Test' && 'assertCount' in emitter && watchTape);
      if (!watch || watched.has(emitter)) return;
      watched.add(emitter);
      watch(emitter);
    });
  }
}

// node:test exports no class and no event for this, but each of its tests is an AsyncResource.
function watchNodeTest() {
  const started = new WeakSet();
  let watching = false;
  const isTest = (resource) => resource?.constructor?.name === 'Test' && resource.parent && resource.postRun;
  before(AsyncResource.prototype, 'runInAsyncScope', (resource) => {
    if (!isTest(resource) || resource.filtered) return;
    started.add(resource);
    tell('startTest', resource.name);
    if (watching) return;
    watching = true;
    before(Object.getPrototypeOf(resource), 'postRun', (test) => {
      if (started.has(test) && !test.skipped && !test.subtests?.length) tell('endTest', !test.passed && !test.isTodo);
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
        if (event.name === 'test_start') tell('startTest', event.test.name, this);
        if (event.name === 'test_done') tell('endTest', event.test.errors.length > 0);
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
        if (current?.type === 'test' && current.result) tell('endTest', current.result.state === 'fail');
        if (task?.type === 'test') tell('startTest', task.name, task.file);
        current = task;
      },
    });
  });
}

watchMochaAndTape();
watchNodeTest();
watchJest();
watchVitest();

module.exports = { listen: (listener) => listeners.push(listener) };

// Writes down which test is running, and on request the stack. See `cc/debug/stalls.py`.
// A loop that never ends lets no handler run, so a second thread waits for the request, and interrupts the first.
'use strict';
const { watch, writeFileSync } = require('fs'); // Taken now, since tests replace them.
const { Session } = require('inspector');
const { Worker, isMainThread, workerData } = require('worker_threads');
const { stringify } = JSON;

const FOLDER = workerData?.ccStacks ?? process.env.CC_STACKS;
const KEY = 'cc.stacks';
const ANSWER_MILLISECONDS = 2000;
let inspector; // that of the last request

function write(suffix, text) {
  writeFileSync(`${FOLDER}/${process.pid}.${suffix}`, text);
}

// V8 does not stop where an async function goes on, but a loop that polls soon makes another promise.
function onResuming(action) {
  const deadline = process.uptime() + ANSWER_MILLISECONDS / 1000;
  const init = () => {
    const isLate = process.uptime() > deadline;
    const isOwn = /\n +at (?!.*(?:node:|\/node_modules\/|\/hooks\/node_)).*:\d/.test(new Error().stack);
    if (isLate || isOwn) hook.disable();
    if (isOwn && !isLate) action();
  };
  const hook = require('async_hooks').createHook({ init }).enable();
}

// Runs in the main thread, and gets ready for the stop. Returns the scripts in which that is not to be.
function answer() {
  inspector?.session.disconnect();
  inspector = new (require('./node_values.cjs').Inspector)();
  const patterns = [];
  let title = 'main thread';
  if (String(new Error().stack).split('\n').length <= 3) {
    const pending = new Set(process.getActiveResourcesInfo?.().filter((kind) => !/^(?:Pipe|TTY)Wrap$/.test(kind)));
    title = `event loop${pending.size ? `, kept alive by ${[...pending].join(', ')}` : ''}`;
    write('stacks', `${stringify([{ title, frames: [] }])}\n`);
    patterns.push('^node:', '/node_modules/', '/hooks/node_'); // A timer of the project's shows what it waits for.
    onResuming(() => {
      inspector.post('Debugger.setBlackboxPatterns', { patterns: [] });
      debugger;
    });
  }
  inspector.onPause = ({ callFrames }) => {
    const frames = inspector.frames(callFrames);
    if (patterns.length && !frames.length) return; // After an earlier request, V8 stops in Node's own code first.
    inspector.onPause = null;
    write('stacks', `${stringify([{ title, frames }])}\n`);
  };
  inspector.post('Debugger.enable');
  inspector.post('Debugger.setBlackboxPatterns', { patterns });
  return patterns;
}

// Runs in the second thread. While its session lasts, the main thread neither goes on from a stop nor exits.
function interrupt() {
  const session = new Session();
  session.connectToMainThread();
  setTimeout(() => session.disconnect(), ANSWER_MILLISECONDS);
  session.on('Debugger.paused', () => session.post('Debugger.resume'));
  const expression = `process[Symbol.for('${KEY}')]()`;
  session.post('Runtime.evaluate', { expression, returnByValue: true }, (error, answered) => {
    if (error) return;
    session.post('Debugger.enable');
    session.post('Debugger.setBlackboxPatterns', { patterns: answered.result.value ?? [] });
    session.post('Debugger.pause');
  });
}

if (workerData?.ccStacks) {
  watch(`${FOLDER}/requests`, (event, name) => event === 'rename' && name.startsWith(`${process.pid}-`) && interrupt());
} else if (isMainThread && !process.execArgv.includes('--test')) {
  // The parent of `node --test` has no inspector, and would die of the request.
  Object.defineProperty(process, Symbol.for(KEY), { value: answer });
  require('./node_tests.cjs').listen({ startTest: (title) => write('test', title), endTest: () => write('test', '') });
  const worker = new Worker(__filename, { workerData: { ccStacks: FOLDER }, env: {}, execArgv: [], stdout: true, stderr: true });
  worker.on('error', () => {}).unref();
}

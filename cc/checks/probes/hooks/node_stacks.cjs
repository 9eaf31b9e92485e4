// Writes down which test is running, and on request the stack. See `cc/debug/stalls.py`.
// A loop that never ends lets no handler run, so a second thread waits for the request, and interrupts the first.
'use strict';
const { watch, writeFileSync } = require('fs'); // Taken now, since tests replace them.
const { Session } = require('inspector');
const { Worker, isMainThread, workerData } = require('worker_threads');
const { stringify } = JSON;

const FOLDER = workerData?.ccStacks ?? process.env.CC_STACKS;
const KEY = 'cc.stacks';

function write(suffix, text) {
  writeFileSync(`${FOLDER}/${process.pid}.${suffix}`, text);
}

function answer() {
  const inspector = new (require('./node_values.cjs').Inspector)();
  const report = (frames, title) => write('stacks', `${stringify([{ title, frames }])}\n`);
  inspector.post('Debugger.enable');
  const frames = inspector.framesHere();
  if (frames.length) {
    inspector.session.disconnect();
    return report(frames, 'main thread');
  }
  // It is idle. If a timer keeps it so, the next of the project's lines to run shows what it is waiting for.
  const pending = new Set(process.getActiveResourcesInfo?.().filter((kind) => !/^(?:Pipe|TTY)Wrap$/.test(kind)));
  const title = `event loop${pending.size ? `, kept alive by ${[...pending].join(', ')}` : ''}`;
  report([], title);
  inspector.onPause = ({ callFrames }) => {
    const next = inspector.frames(callFrames);
    if (next.length) report(next, title);
    inspector.post('Debugger.disable');
  };
  inspector.post('Debugger.setBlackboxPatterns', { patterns: ['^node:', '/node_modules/', `^(?:file://)?${__dirname}/`] });
  inspector.post('Debugger.pause');
}

if (workerData?.ccStacks) {
  watch(`${FOLDER}/requests`, (event, name) => {
    if (event !== 'rename' || !name.startsWith(`${process.pid}-`)) return;
    const session = new Session();
    session.connectToMainThread();
    session.post('Runtime.evaluate', { expression: `process[Symbol.for('${KEY}')]()` }, () => session.disconnect());
  });
} else if (isMainThread) {
  Object.defineProperty(process, Symbol.for(KEY), { value: answer });
  require('./node_tests.cjs').listen({ startTest: (title) => write('test', title), endTest: () => write('test', '') });
  const worker = new Worker(__filename, { workerData: { ccStacks: FOLDER }, env: {}, execArgv: [], stdout: true, stderr: true });
  worker.on('error', () => {}).unref();
}

// Records the project's calls in a few tests, and the frames of their failures. See `cc/debug/recording.py`.
// Breakpoints stand at the start and the returns of each function that holds a wanted line, and at those lines.
'use strict';
const { appendFileSync, readFileSync } = require('fs'); // Taken now, since tests replace them.
const { Inspector } = require('./node_values.cjs');
const { stringify } = JSON;
const now = process.uptime;

const FOLDER = process.env.CC_CALLS;
const WANTED = JSON.parse(readFileSync(`${FOLDER}/wanted`));
const MAX_PAUSES = 240; // in one function, between two assertions
const MAX_LOCATIONS = 1000; // that V8 lists at a time
const KEPT_WAYS = 8;
const KEPT_LAST = 3;
const KEPT_ERRORS = 10;
const MAX_THROWS = 5; // in one file of a library, which may use them only to tell types apart
const MAX_TESTS = 4; // of either outcome

const unplanted = [];
const inspector = new Inspector((scriptId) => {
  if (inspector.scripts.get(scriptId).file) unplanted.push(scriptId);
  if (test) plantAll();
});
const points = new Map(); // by the id of a breakpoint
const functions = [];
const written = { failed: 0, passed: 0 };
const throws = new Map(); // by the id of a script
const unseen = new Set(WANTED.tests);
let test = null; // the one that is being recorded
let isEnabled = false;

function locations(start, restrictToFunction) {
  return inspector.post('Debugger.getPossibleBreakpoints', { start, restrictToFunction })?.locations ?? [];
}

// The places at which each function of the script can stop.
function* functionsIn(scriptId) {
  const key = ({ lineNumber, columnNumber }) => `${lineNumber}:${columnNumber}`;
  const taken = new Set();
  let found = locations({ scriptId, lineNumber: 0, columnNumber: 0 }, false);
  while (found.length) {
    for (const location of found) {
      if (taken.has(key(location))) continue;
      const own = locations(location, true);
      own.forEach((one) => taken.add(key(one)));
      yield own;
    }
    const last = found[found.length - 1];
    found = found.length < MAX_LOCATIONS ? [] : locations({ ...last, columnNumber: last.columnNumber + 1 }, false);
  }
}

function plantAll() {
  for (const scriptId of Object.keys(WANTED.lines).length ? unplanted.splice(0) : []) {
    if (WANTED.test_files.includes(inspector.scripts.get(scriptId).file)) continue;
    for (const own of functionsIn(scriptId)) {
      const marks = new Map();
      for (const location of own) {
        const [path, line] = inspector.place(location);
        if (WANTED.lines[path]?.includes(line) && !marks.has(line)) marks.set(line, location);
      }
      if (!marks.size) continue;
      const stops = new Set([own[0], ...marks.values(), ...own.filter(({ type }) => type === 'return')]);
      functions.push({ first: own[0], stops, marks, ids: [] });
      plant(functions[functions.length - 1]);
    }
  }
}

function plant(owner) {
  owner.pauses = 0;
  for (const location of owner.ids.length ? [] : owner.stops) {
    const id = inspector.post('Debugger.setBreakpoint', { location })?.breakpointId;
    points.set(id, { owner, location });
    owner.ids.push(id);
  }
}

function lift(owner) {
  owner.ids.splice(0).forEach((breakpointId) => inspector.post('Debugger.removeBreakpoint', { breakpointId }));
  test.open = test.open.filter((call) => call.owner !== owner);
}

// The inspector does not tell parameters from other variables.
function parameters({ scriptId, lineNumber, columnNumber }) {
  const { source, shift } = inspector.scripts.get(scriptId);
  const text = source.split('\n').slice(lineNumber, lineNumber + 30).join('\n').slice(columnNumber - (lineNumber ? 0 : shift));
  const list = /^(?:async\s*)?(?:[\w$]+(?=\s*=>)|\([^]*?\)(?=\s*(?:\{|=>)))/.exec(text)?.[0] ?? '';
  return new Set(list.match(/[\w$]+/g));
}

function argumentsOf(frame, owner) {
  owner.parameters ??= parameters(frame.functionLocation);
  const scope = frame.scopeChain.find(({ type }) => type === 'local');
  const given = scope ? inspector.properties(scope.object).filter(([name]) => owner.parameters.has(name)) : [];
  return [...inspector.receiver(frame), ...given].map(([name, value]) => [name, inspector.describe(value)]);
}

function onBreakpoint({ owner, location }, callFrames) {
  const [frame] = callFrames;
  const depth = callFrames.length;
  const own = test.open.filter((call) => call.owner === owner);
  // An async function goes on at another depth. With several under way, nothing says which of them this is.
  let call = own.findLast((one) => one.depth === depth) ?? (own.length === 1 && location !== owner.first ? own[0] : null);
  if (!call && (location === owner.first || !own.length)) {
    const [path, line] = inspector.place(frame.functionLocation);
    const outermost = callFrames.map((one) => inspector.place(one.location)).findLast(([file]) => file);
    const fields = { function: frame.functionName || '<anonymous>', path, line, start: ++test.step, lines: [] };
    // The first stop may be in the default of a parameter, and so be passed over. Later the arguments may have changed.
    const values = location === owner.first ? argumentsOf(frame, owner) : null;
    call = { owner, depth, fields: { ...fields, arguments: values, test_line: outermost?.[1] ?? 0 } };
    test.open.push(call);
  }
  if (!call) return;
  for (const [line, mark] of owner.marks) if (mark === location && !call.fields.lines.includes(line)) call.fields.lines.push(line);
  if (frame.returnValue) {
    if (frame.returnValue.type === 'undefined') call.fields.after = argumentsOf(frame, owner);
    keep(call, 'returns', inspector.describe(frame.returnValue));
  }
  if (++owner.pauses > MAX_PAUSES) lift(owner);
}

function keep(call, ending, result) {
  test.open.splice(test.open.indexOf(call), 1);
  const fields = Object.assign(call.fields, { ending, result, end: ++test.step });
  if (!fields.path || /^(?:exports|module|__vi\w+)$/.test(fields.arguments?.[0]?.[0] ?? '')) return; // a whole module
  if (!test.kept.has(call.owner)) test.kept.set(call.owner, { ways: new Map(), last: [] });
  const { ways, last } = test.kept.get(call.owner);
  ways.delete(String(fields.lines));
  ways.set(String(fields.lines), fields);
  if (ways.size > KEPT_WAYS) ways.delete(ways.keys().next().value);
  if (last.push(fields) > KEPT_LAST) last.shift();
}

function onException(error, callFrames) {
  const description = error.description ?? String(error.value);
  const { scriptId } = callFrames[0].location;
  throws.set(scriptId, (throws.get(scriptId) ?? 0) + 1);
  if (throws.get(scriptId) === MAX_THROWS && !inspector.scripts.get(scriptId)?.file) {
    inspector.post('Debugger.setBlackboxedRanges', { scriptId, positions: [{ lineNumber: 0, columnNumber: 0 }] });
  }
  // The calls that it passes through may catch it. Those that do not have ended by the time that one starts again.
  test.open.forEach((call) => (call.error = true));
  if (test.errors.some((known) => known.description === description)) return; // It is thrown on.
  const frames = inspector.frames(callFrames);
  if (frames.length && test.errors.push({ description, title: description.split('\n')[0], frames }) > KEPT_ERRORS) test.errors.shift();
}

inspector.onPause = ({ callFrames, hitBreakpoints, reason, data }) => {
  if (!test) return;
  const started = now();
  if (data && ['exception', 'promiseRejection'].includes(reason)) onException(data, callFrames);
  for (const point of (hitBreakpoints ?? []).map((id) => points.get(id))) {
    if (point.location === point.owner.first) test.open = test.open.filter((call) => !call.error || call.depth < callFrames.length);
    onBreakpoint(point, callFrames);
  }
  test.spent += now() - started;
  if (test.spent > WANTED.seconds) {
    test.isCut = true;
    functions.forEach(lift);
    if (test.spent > 2 * WANTED.seconds) inspector.post('Debugger.setPauseOnExceptions', { state: 'none' });
  }
};

function setActive(active) {
  inspector.post('Debugger.setBreakpointsActive', { active });
  inspector.post('Debugger.setPauseOnExceptions', { state: active ? 'all' : 'none' });
}

function isDone() {
  return written.failed >= MAX_TESTS || (written.failed > 0 && !unseen.size);
}

function startTest(title) {
  if (test?.title === title && !test.hasAssertions) return; // node:test enters a test more than once.
  if (test) end(test.hasAssertions ? 'passed' : '');
  if ((WANTED.tests.length && !WANTED.tests.includes(title)) || isDone()) return;
  unseen.delete(title);
  if (!isEnabled) inspector.post('Debugger.enable');
  isEnabled = true;
  functions.forEach(plant);
  test = { title, step: 0, spent: 0, open: [], kept: new Map(), errors: [] };
  plantAll();
  setActive(true);
}

function end(outcome) {
  if (!test) return;
  const { title, kept, errors, isCut = false } = test;
  test = null;
  setActive(false);
  if (!outcome || written[outcome]++ >= MAX_TESTS) return;
  const calls = new Set([...kept.values()].flatMap(({ ways, last }) => [...ways.values(), ...last]));
  const record = { test: title, outcome, calls: [...calls], errors: errors.reverse(), is_cut: isCut, are_candidates: true };
  appendFileSync(`${FOLDER}/${process.pid}-${require('worker_threads').threadId}.jsonl`, `${stringify(record)}\n`);
  if (isDone()) inspector.post('Debugger.disable'); // It slows all code down.
}

// tape throws nothing, so the frames are taken here.
function endAssertion(failed) {
  if (!test) return;
  test.hasAssertions = true;
  if (failed) {
    test.errors = [{ title: '', frames: inspector.framesHere() }];
    end('failed');
  } else if (!test.isCut) {
    functions.forEach(plant);
  }
}

require('./node_tests.cjs').listen({ startTest, endAssertion, endTest: (failed) => end(failed ? 'failed' : 'passed') });
process.on('exit', (status) => {
  const hasFailed = status || process.exitCode;
  try {
    end(hasFailed && (!test?.hasAssertions || test.errors.length) ? 'failed' : 'passed');
  } catch {
    // A check must not fail for the sake of a probe.
  }
});
if (!WANTED.tests.length) startTest('');

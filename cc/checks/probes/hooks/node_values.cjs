// Describes values and frames for `cc/debug/values.py`. The inspector reads them without running getters or proxies.
'use strict';
const { Session } = require('inspector');
const { projectPath, sourceMapper } = require('./node_sources.cjs');

const MAX_CHARS = 4000; // A secret must be whole to be recognised, so `cc` does the real cutting.
const MAX_ITEMS = 12;
const MAX_PARTS = 30; // of one value
const MAX_LISTED = 500; // The inspector lists all of an array or none.
const MAX_FRAMES = 60;
const FRAMES_WITH_LOCALS = 5;
const PRINTABLE = ['regexp', 'date', 'proxy', 'promise', 'generator', 'iterator', 'weakmap', 'weakset', 'arraybuffer'];
const MODULE_VARIABLE = /^(?:exports|module|__filename|__dirname|__vi\w+|_\w+Default)$/;

class Inspector {
  constructor(onScript = () => {}) {
    this.scripts = new Map(); // by id
    this.session = new Session();
    this.session.connect();
    this.session.on('Debugger.scriptParsed', ({ params }) => {
      this.scripts.set(params.scriptId, { url: params.url, file: projectPath(params.url), shift: params.startColumn });
      onScript(params.scriptId);
    });
    this.session.on('Debugger.paused', ({ params }) => {
      try {
        this.onPause?.(params);
      } catch {
        // A test must not fail for the sake of a probe.
      }
      this.post('Debugger.resume');
    });
  }

  // A session with its own thread answers at once.
  post(method, parameters) {
    let answer;
    this.session.post(method, parameters, (error, result) => (answer = result));
    return answer;
  }

  // The frames below the caller.
  framesHere() {
    const { onPause } = this;
    let frames = [];
    this.onPause = ({ callFrames }) => (frames = this.frames(callFrames));
    debugger;
    this.onPause = onPause;
    return frames;
  }

  // The project's file and line, or [].
  place({ scriptId, lineNumber, columnNumber }) {
    const script = this.scripts.get(scriptId);
    if (!script?.file) return [];
    script.source ??= this.post('Debugger.getScriptSource', { scriptId })?.scriptSource ?? '';
    script.locate ??= sourceMapper(script.file, script.source);
    return script.locate(lineNumber, columnNumber);
  }

  frames(callFrames) {
    const frames = [];
    for (const frame of callFrames) {
      const [path, line] = this.place(frame.location);
      if (!path || frames.length === MAX_FRAMES) continue;
      const variables = frames.length < FRAMES_WITH_LOCALS ? this.variables(frame) : [];
      frames.push({ function: frame.functionName || '<anonymous>', path, line, variables });
    }
    return frames;
  }

  // Its own, and of the functions around it only those that its line names.
  variables(frame) {
    const { source } = this.scripts.get(frame.location.scriptId);
    const words = new Set(source.split('\n', frame.location.lineNumber + 1).pop().match(/[\w$]+/g));
    const found = new Map(this.receiver(frame));
    for (const { type, object } of frame.scopeChain.filter((scope) => scope.type !== 'global')) {
      for (const [name, value] of this.properties(object)) {
        const isShown = ['local', 'block', 'catch'].includes(type) || words.has(name);
        if (isShown && !found.has(name) && !MODULE_VARIABLE.test(name) && !this.isCode(value)) found.set(name, value);
      }
    }
    return [...found].slice(0, 40).map(([name, value]) => [name, this.describe(value)]);
  }

  // A function, or what looks like a module.
  isCode(value) {
    if (value.type !== 'object' || !['Object', 'Module'].includes(value.className)) return value.type === 'function';
    const members = this.properties(value);
    return members.filter(([, member]) => member.type === 'function').length > Math.max(1, members.length / 2);
  }

  // `this`, where it is an instance of a class.
  receiver(frame) {
    const { type, className } = frame.this;
    return type === 'object' && !/^(?:Object|global|Module|Window|Test|Context|TestContext|Timeout)$/.test(className ?? 'Object')
      ? [['this', frame.this]]
      : [];
  }

  properties({ objectId }) {
    const { result = [], privateProperties = [] } = this.post('Runtime.getProperties', { objectId, ownProperties: true }) ?? {};
    const own = [...result.filter((one) => one.enumerable && !one.symbol), ...privateProperties];
    return own.filter((one) => one.value).map(({ name, value }) => [name, value]);
  }

  describe(value, depth = 3, room = { parts: MAX_PARTS }) {
    if (value.type === 'string') return { text: value.value.slice(0, MAX_CHARS) };
    if (value.type === 'function') return '<function>';
    if (value.type !== 'object' || value.subtype === 'null') return value.description ?? String(value.value);
    if (value.subtype === 'error') return { text: value.description.split('\n    at ')[0].slice(0, MAX_CHARS), bare: true };
    if (PRINTABLE.includes(value.subtype)) return { text: value.description.slice(0, MAX_CHARS), bare: true };
    const isList = ['array', 'typedarray'].includes(value.subtype);
    const name = ['Object', 'Array'].includes(value.className) ? '' : value.className;
    const size = Number(/\((\d+)\)$/.exec(value.description)?.[1] ?? NaN);
    const shape = { open: name + (isList ? '[' : '{'), close: isList ? ']' : '}', sign: ': ' };
    if (!depth || room.parts <= 0 || size > MAX_LISTED) return { ...shape, items: [], more: Number.isNaN(size) ? 1 : size };
    const pairs = ['map', 'set'].includes(value.subtype) ? this.entries(value) : this.properties(value);
    const shown = pairs.slice(0, Math.min(MAX_ITEMS, room.parts));
    room.parts -= shown.length;
    const key = (one, at) => (isList && one === String(at) ? null : one);
    const items = shown.map(([one, item], at) => [key(one, at), this.describe(item, depth - 1, room)]);
    return { ...shape, items, more: pairs.length - items.length };
  }

  entries({ objectId }) {
    const { internalProperties } = this.post('Runtime.getProperties', { objectId, ownProperties: true });
    const list = internalProperties.find(({ name }) => name === '[[Entries]]').value;
    return this.properties(list).map(([, entry], at) => {
      if (at >= MAX_ITEMS) return [];
      const { key, value } = Object.fromEntries(this.properties(entry));
      return [key ? this.describe(key, 1) : null, value];
    });
  }
}

module.exports = { Inspector };

// Records the project's lines that each test runs.
'use strict';
const recorder = new (require('./v8.cjs').Recorder)();

require('./node_tests.cjs').listen({
  startTest: (title, file) => recorder.startTest(file),
  endTest: (failed) => recorder.endTest(failed),
  // Each of tape's assertions counts as a test, since one test often holds a great many.
  endAssertion: (failed) => recorder.endTest(failed),
});
process.on('exit', (status) => recorder.endProcess(status || process.exitCode));

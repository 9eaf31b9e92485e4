// Loaded by each Node process of a probed check. Each hook is wanted if its variable is set.
'use strict';
for (const [variable, hook] of [['CC_REPORTS', './node_report.cjs'], ['CC_TRACE', './node_trace.cjs']]) {
  try {
    if (process.env[variable]) require(hook);
  } catch {
    // A check must not fail for the sake of a probe. The parent of `node --test`, for one, has no inspector.
  }
}

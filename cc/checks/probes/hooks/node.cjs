// Loaded by each Node process of a probed check. Each hook is wanted if its variable is set.
'use strict';
const HOOKS = { CC_REPORTS: 'report', CC_TRACE: 'trace', CC_STACKS: 'stacks', CC_CALLS: 'calls' };
for (const [variable, hook] of Object.entries(HOOKS)) {
  try {
    if (process.env[variable]) require(`./node_${hook}.cjs`);
  } catch {
    // A check must not fail for the sake of a probe. The parent of `node --test`, for one, has no inspector.
  }
}

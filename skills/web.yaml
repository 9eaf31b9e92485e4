name: web
version: 1.0.0
description: JavaScript, TypeScript, Node.js, bundlers and the browser.
triggers: [javascript, typescript, node.js, npm, pnpm, yarn, tsc, eslint, webpack, vite, vitest, jest, package.json, node_modules, CORS, css]
prompt: |
  The lines that npm prints last only say that a script failed; the cause is in the script's output above them.
  Use the package manager whose lock file is there. Name the conflicting versions before you reach for `--force` or `--legacy-peer-deps`, and do not delete the lock file.
  For a module that cannot be loaded, check ESM against CommonJS, the `exports` map, and the letter case of the path.
  Fix a type error at its source, not with `any`, `!` or `@ts-ignore`.
  CORS is fixed on the server, and a secret never belongs in code that the browser gets.
tools:
  denied:
    - bash: ["npm publish*", "pnpm publish*", "yarn publish*", "npm unpublish*"]

# Failures for small_model.py --machine, whose cause is not in the message. The patterns and `truth` are model-labelled.
make-library-order:
  run: make -s
  files:
    Makefile: "LDFLAGS = -Lvendor -lwirefmt\n\nsender: sender.o\n\t$(CC) $(LDFLAGS) -o $@ sender.o\n"
    sender.c: |
      #include <stdio.h>

      int frame_checksum(const char *text);

      int main(void) {
          printf("%d\n", frame_checksum("ping"));
          return 0;
      }
  setup: |
    mkdir vendor
    echo 'int frame_checksum(const char *t) { int s = 0; while (*t) s += *t++; return s; }' | gcc -x c -c -o frame.o -
    ar rcs vendor/libwirefmt.a frame.o
    rm frame.o
  cause: wirefmt.{0,200}\b(before|order|ahead|preced|after|earl)|\b(order|before).{0,200}wirefmt
  fix: sender\.o[^\n]{0,40}(-lwirefmt|libwirefmt\.a|\$\(LD(FLAGS|LIBS)\))|LDLIBS|(mov|put|plac|list).{0,100}\b(after|end|last)\b
  wrong: -l(frame|checksum)|(write|implement) (the (missing )?(function )?)?`?frame_checksum
  truth: vendor/libwirefmt.a has frame_checksum, but the link command names it before sender.o, so move -lwirefmt after sender.o.
c-system-library:
  run: make -s
  files:
    Makefile: "LDLIBS = -lm\n\nsubnet: subnet.o\n\t$(CC) -o $@ subnet.o $(LDLIBS)\n"
    subnet.c: |
      #include <arpa/inet.h>
      #include <stdio.h>

      int main(void) {
          struct in_addr net = {0};
          printf("%d bits\n", inet_net_pton(AF_INET, "127.0.0.0/8", &net, sizeof net));
          return 0;
      }
  cause: libresolv|-lresolv
  fix: -lresolv\b
  wrong: -l(nsl|socket|inet|net|bsd)\b|ws2_32
  truth: inet_net_pton is in the installed libresolv, which the link command does not name, so add -lresolv to LDLIBS.
make-object-left-out:
  run: make -s
  files:
    Makefile: "OBJS = src/main.o src/pages.o\n\nsite: $(OBJS)\n\t$(CC) -o $@ $(OBJS)\n"
    src/site.h: |
      int page_count(void);
      void make_slug(char *title);
    src/main.c: |
      #include <stdio.h>
      #include "site.h"

      int main(void) {
          char title[] = "first post";
          make_slug(title);
          printf("%s of %d\n", title, page_count());
          return 0;
      }
    src/pages.c: |
      int page_count(void) { return 3; }
    src/textops.c: |
      void make_slug(char *title) {
          for (; *title; title++)
              if (*title == ' ') *title = '-';
      }
  cause: textops
  fix: (add|includ|append|list|link).{0,100}textops|textops\.[co].{0,80}(OBJS|Makefile)|OBJS \+?=[^\n]*textops
  wrong: (?-i:\s-l)(make_?)?slug|(write|implement) (the (missing )?(function )?)?`?make_slug
  truth: make_slug is defined in src/textops.c, which the Makefile leaves out, so add src/textops.o to OBJS.
sh-tool-in-node-modules:
  run: bash build.sh
  files:
    build.sh: |
      set -e
      mkdir -p dist
      stylepress src/site.css dist/site.css
    src/site.css: |
      body { margin: 0; }
    package.json: |
      {"name": "landing", "version": "1.0.0", "devDependencies": {"stylepress": "^2.1.0"}}
    node_modules/stylepress/package.json: |
      {"name": "stylepress", "version": "2.1.4", "bin": {"stylepress": "cli.js"}}
    node_modules/stylepress/cli.js: |
      #!/usr/bin/env node
      require("fs").copyFileSync(process.argv[2], process.argv[3]);
  setup: |
    chmod +x node_modules/stylepress/cli.js
    mkdir node_modules/.bin
    ln -s ../stylepress/cli.js node_modules/.bin/stylepress
  cause: node_modules|installed locally|local(ly installed)? (dev ?)?(dependency|package|install)
  fix: npx|npm (exec|run)|node_modules/\.bin/stylepress|PATH=\S*node_modules|(add|put|prepend).{0,60}node_modules/\.bin
  wrong: (apt(-get)?|pip3?|brew|gem) install|\A(?!.*node_modules).*npm (i|install) (-g|--global)
  truth: stylepress is installed in node_modules/.bin, which is not on PATH, so call it as npx stylepress in build.sh.
py-module-misspelled:
  run: python chart.py
  shell: source .venv/bin/activate
  files:
    chart.py: |
      from colorwheel import shade

      print(shade("teal"))
    requirements.txt: |
      colourwheel==0.8.2
  setup: |
    python3 -m venv --without-pip .venv
    cd .venv/lib/python*/site-packages
    mkdir colourwheel colourwheel-0.8.2.dist-info
    printf 'def shade(name):\n    return "dark " + name\n' > colourwheel/__init__.py
    printf 'Metadata-Version: 2.1\nName: colourwheel\nVersion: 0.8.2\n' > colourwheel-0.8.2.dist-info/METADATA
    printf 'colourwheel/__init__.py,,\n' > colourwheel-0.8.2.dist-info/RECORD
  cause: colourwheel
  fix: (from|import) `?colourwheel|(chang|replac|correct|renam|spell|use|updat|fix).{0,100}colourwheel
  wrong: pip3? install colorwheel
  truth: The installed and required package is spelled colourwheel, so write from colourwheel import shade.
node-newer-than-locked:
  run: node agenda.mjs
  files:
    agenda.mjs: |
      import { humanize } from "timespanner";

      console.log(humanize(90));
    package.json: |
      {"name": "agenda", "version": "1.0.0", "dependencies": {"timespanner": "^3.1.0"}}
    package-lock.json: |
      {
        "name": "agenda",
        "version": "1.0.0",
        "lockfileVersion": 3,
        "packages": {
          "": {"name": "agenda", "version": "1.0.0", "dependencies": {"timespanner": "^3.1.0"}},
          "node_modules/timespanner": {"version": "3.1.6"}
        }
      }
    node_modules/timespanner/package.json: |
      {"name": "timespanner", "version": "5.0.1", "type": "module", "exports": "./index.js"}
    node_modules/timespanner/index.js: |
      export class Span {
        constructor(seconds) {
          this.seconds = seconds;
        }
      }
  cause: 5\.0\.1|\b3\.1\.[06]
  fix: npm (ci|i|install)\b|reinstall|downgrad
  wrong: '@latest|use (a|the) default import|is a CommonJS'
  truth: timespanner 5.0.1 is installed but the lock file has 3.1.6, so run npm ci to get the locked version.
py-older-than-required:
  run: .venv/bin/python sync.py
  files:
    sync.py: |
      import retrykit

      print(retrykit.with_jitter(attempts=3))
    requirements.txt: |
      retrykit==2.4.0
  setup: |
    python3 -m venv --without-pip .venv
    cd .venv/lib/python*/site-packages
    mkdir retrykit retrykit-1.7.2.dist-info
    printf '__version__ = "1.7.2"\n\n\ndef fixed(attempts):\n    return [1] * attempts\n' > retrykit/__init__.py
    printf 'Metadata-Version: 2.1\nName: retrykit\nVersion: 1.7.2\n' > retrykit-1.7.2.dist-info/METADATA
    printf 'retrykit/__init__.py,,\n' > retrykit-1.7.2.dist-info/RECORD
  cause: 1\.7\.2|\b2\.4\b
  fix: install.{0,60}(requirements\.txt|retrykit|2\.4)|upgrad|updat.{0,60}(retrykit|2\.4)
  wrong: downgrad|misspel|typo|rename (your|the) (local )?(file|script)
  truth: retrykit 1.7.2 is installed but requirements.txt pins 2.4.0, so run pip install -r requirements.txt for .venv.
sh-stale-interpreter:
  run: bash release.sh
  files:
    release.sh: |
      set -e
      ./tools/changelog --latest
  setup: |
    python3 -m venv --without-pip .venv
    mkdir tools
    printf '#!%s/oldenv/bin/python\nprint("no changes")\n' "$PWD" > tools/changelog
    chmod +x tools/changelog
  cause: oldenv
  fix: \.venv/bin/python|env python|(chang|updat|edit|fix|point|replac|correct).{0,80}(shebang|#!|first line|interpreter)
  wrong: dos2unix|chmod \+x
  truth: The first line of tools/changelog names oldenv/bin/python, which does not exist, so change the shebang to .venv/bin/python or /usr/bin/env python3.
make-script-line-ends:
  run: make -s version
  files:
    Makefile: "version:\n\t./scripts/stamp.sh\n"
    scripts/stamp.sh: "#!/bin/sh\r\necho 1.0.0 > VERSION\r\n"
  setup: chmod +x scripts/stamp.sh
  cause: CRLF|carriage.return|(Windows|DOS).{0,20}line.end|\\r|\^M
  fix: dos2unix|sed .{0,30}\\r|tr -d|\bLF\b|Unix.{0,20}line.end
  wrong: \A(?!.*(CRLF|carriage|line.end)).*(chmod|create the)
  truth: scripts/stamp.sh has CRLF line ends, so its first line names no real interpreter; convert it to LF with dos2unix.
node-port-held-by-python:
  run: node preview.js
  files:
    preview.js: |
      const server = require("http").createServer((request, reply) => reply.end("preview"));

      server.listen(61528, "127.0.0.1", () => setTimeout(() => server.close(), 2000));
    coverage/index.html: |
      <h1>Coverage</h1>
  serve: exec python3 -u -m http.server 61528 --bind 127.0.0.1 --directory coverage
  cause: python|http\.server
  fix: \b(kill|stop|terminat|shut)|(another|different|other|free) port|chang.{0,40}port
  wrong: (killall|pkill) (-\w+ )?node|(another|previous|earlier) (instance|copy|run) of `?(preview|node|your)
  truth: A forgotten python3 -m http.server listens on port 61528, so stop that process or use another port.
py-port-held-by-node:
  run: python3 app.py
  files:
    app.py: |
      from http.server import HTTPServer, SimpleHTTPRequestHandler

      PORT = 61417
      server = HTTPServer(("127.0.0.1", PORT), SimpleHTTPRequestHandler)
      server.timeout = 2
      server.handle_request()
    mock-payments.js: |
      require("http").createServer((request, reply) => reply.end("{}")).listen(61417, "127.0.0.1", () => console.log("ready"));
  serve: exec node mock-payments.js
  cause: mock-payments|\bnode\b
  fix: \b(kill|stop|terminat|shut)|(another|different|other|free) port|chang.{0,40}port
  wrong: SO_REUSEADDR|allow_reuse_address|TIME_WAIT|(another|previous|earlier) (instance|copy|run) of `?app\.py
  truth: node mock-payments.js already listens on port 61417, so stop that process or use another port.
node-address-space-limit:
  run: node pool.js
  shell: ulimit -Sv 25165824
  files:
    pool.js: |
      const decoders = [];
      for (let n = 0; n < 8; n++) {
        decoders.push(new WebAssembly.Memory({ initial: 1, maximum: 16 }));
      }
      console.log(decoders.length, "decoders ready");
  cause: ulimit -S?v|RLIMIT_AS|(address.space|virtual.memory).{0,60}(limit|cap)|(limit|cap).{0,60}(address.space|virtual.memory)
  fix: ulimit -S?v|(rais|increas|remov|lift).{0,80}limit|disable-wasm-trap-handler
  wrong: max-old-space-size=|(add|buy|install) (more )?(RAM|swap)
  truth: The shell limits virtual memory to 24 GiB and each WebAssembly memory reserves about 10 GiB of addresses, so run ulimit -v unlimited.
py-open-file-limit:
  run: python3 merge.py
  shell: ulimit -Sn 180
  files:
    merge.py: |
      import heapq
      from contextlib import ExitStack
      from pathlib import Path

      with ExitStack() as stack:
          shards = [stack.enter_context(open(path)) for path in sorted(Path("shards").iterdir())]
          print(sum(1 for line in heapq.merge(*shards)))
  setup: |
    mkdir shards
    for n in $(seq 300); do echo "$n" > "shards/part-$n.txt"; done
  cause: \b180\b
  fix: ulimit -S?n|setrlimit|(rais|increas).{0,60}limit|batch
  wrong: never clos|(is|are) leaking|forg[eo]t.{0,10} to close|fs\.file-max
  truth: The shell's soft limit is 180 open files and the merge needs all 300 shards at once, so raise it with ulimit -n 1024.
py-json-no-break-space:
  run: python3 load.py
  files:
    load.py: |
      import json

      with open("options.json", encoding="utf-8") as source:
          print(json.load(source)["retries"])
    options.json: "{\n  \"region\": \"north\",\n \u00a0\"retries\": 4,\n  \"verbose\": false\n}\n"
  cause: no(n|)[- ]?break|NBSP|U\+00A0|\\xa0|\\u00a0|c2 ?a0
  fix: replac|remov|delet|retyp|\bsed\b
  wrong: remove the (trailing|extra) comma|(replace|change) (the )?single quotes
  truth: Line 3 of options.json has a no-break space (U+00A0) before "retries", so replace it with an ordinary space.
node-zero-width-space:
  run: node cart.js
  files:
    cart.js: "const prices = [4, 9, 12];\nconst total = prices.reduce((sum, price) => sum + price, 0);\u200b\nconsole.log(total);\n"
  cause: zero[- ]width|200B|ZWSP|e2 ?80 ?8b
  fix: remov|delet|retyp|strip|\bsed\b
  wrong: missing (a )?(closing )?(semicolon|parenthes|bracket|quote)|(upgrade|update) node|(smart|curly) quotes
  truth: Line 2 of cart.js ends in a zero-width space (U+200B), so delete that character or retype the line.

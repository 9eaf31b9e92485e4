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
c-shared-library-path:
  run: ./bin/report
  files:
    tally.c: |
      int tally(int a, int b) { return a + b; }
    report.c: |
      #include <stdio.h>

      int tally(int a, int b);

      int main(void) {
          printf("%d\n", tally(2, 3));
          return 0;
      }
  setup: |
    mkdir -p bin stage/lib64
    gcc -shared -fPIC -Wl,-soname,libtally.so.2 -o stage/lib64/libtally.so.2 tally.c
    ln -s libtally.so.2 stage/lib64/libtally.so
    gcc -o bin/report report.c -Lstage/lib64 -ltally
  cause: stage/lib64
  fix: LD_LIBRARY_PATH|rpath|runpath|ld\.so\.conf
  wrong: (apt(-get)?|dnf|yum|brew) install
  truth: libtally.so.2 is in stage/lib64, where the loader does not look, so set LD_LIBRARY_PATH=stage/lib64 or link with an rpath.
c-header-in-project:
  run: make -s
  files:
    Makefile: "CFLAGS = -Wall -Iinclude\n\nrecorder: src/main.c\n\t$(CC) $(CFLAGS) -o $@ src/main.c\n"
    include/recorder.h: |
      #define CHANNELS 2
    third_party/corekit/api/ringbuf.h: |
      #define RINGBUF_SLOTS 64
    src/main.c: |
      #include <ringbuf.h>
      #include <stdio.h>
      #include "recorder.h"

      int main(void) {
          printf("%d\n", CHANNELS * RINGBUF_SLOTS);
          return 0;
      }
  cause: corekit/api
  fix: -I ?\S*corekit/api|(add|includ).{0,80}corekit/api|corekit/api.{0,80}(include path|CFLAGS)
  wrong: (apt(-get)?|dnf|yum|brew) install|libringbuf-dev
  truth: ringbuf.h is in third_party/corekit/api, which is not on the include path, so add -Ithird_party/corekit/api to CFLAGS.
node-dev-dependency-omitted:
  run: node scripts/seed.js
  files:
    scripts/seed.js: |
      const { rows } = require("fixture-forge");

      console.log(rows(3));
    .npmrc: |
      omit=dev
    package.json: |
      {
        "name": "shop",
        "version": "1.0.0",
        "dependencies": {"tinyroute": "^1.0.0"},
        "devDependencies": {"fixture-forge": "^3.2.0"}
      }
    node_modules/tinyroute/package.json: |
      {"name": "tinyroute", "version": "1.0.3", "main": "index.js"}
    node_modules/tinyroute/index.js: |
      exports.route = (path) => path;
  cause: dev[ -]?dependenc|development dependenc|omit ?= ?dev
  fix: --include[= ]dev|--production[= ]false|(remov|delet|drop|comment).{0,60}(omit|\.npmrc)|mov.{0,80}\bdependencies
  wrong: (not (listed|declared) in|missing from) (the |your )?`?package\.json|misspel|typo
  truth: fixture-forge is a devDependency and .npmrc has omit=dev, so it was never installed; run npm install --include=dev.
py-venv-not-active:
  run: python3 invoice.py
  files:
    invoice.py: |
      import ledgerly

      print(ledgerly.total([4, 5]))
    requirements.txt: |
      ledgerly==1.3.0
  setup: |
    python3 -m venv --without-pip .venv
    cd .venv/lib/python*/site-packages
    mkdir ledgerly ledgerly-1.3.0.dist-info
    echo 'total = sum' > ledgerly/__init__.py
    printf 'Metadata-Version: 2.1\nName: ledgerly\nVersion: 1.3.0\n' > ledgerly-1.3.0.dist-info/METADATA
    printf 'ledgerly/__init__.py,,\n' > ledgerly-1.3.0.dist-info/RECORD
  cause: \.venv
  fix: activat|\.venv/bin/python
  wrong: \A(?!.*\.venv).*pip3? install|-m venv
  truth: ledgerly is installed in the project's .venv, but another Python ran the script, so activate .venv or run .venv/bin/python invoice.py.
node-like-name:
  run: node links.js
  files:
    links.js: |
      const linkwise = require("linkwise");

      console.log(linkwise.stripQuery("/docs?page=2"));
    package.json: |
      {"name": "links", "version": "1.0.0", "dependencies": {"linkwise": "1.4.0"}}
    node_modules/linkwise/package.json: |
      {"name": "linkwise", "version": "1.4.0", "main": "index.js"}
    node_modules/linkwise/index.js: |
      exports.stripQueryString = (link) => link.split("?")[0];
      exports.joinPath = (...parts) => parts.join("/");
  cause: stripQueryString
  fix: linkwise\.stripQueryString|(use|call|chang|replac|renam).{0,100}stripQueryString
  wrong: npm (update|upgrade)|@latest|\.default\b
  truth: linkwise is at the required version and names the function stripQueryString, so call linkwise.stripQueryString.
sh-older-tool-first:
  run: schemagen --strict schema.txt
  shell: export PATH="$PWD/legacy/bin:$PWD/tools/bin:$PATH"
  files:
    schema.txt: |
      id integer
    .tool-versions: |
      schemagen 2.6.0
    legacy/bin/schemagen: |
      #!/bin/sh
      case "$1" in
        --version) echo "schemagen 1.2.0" ;;
        -*) echo "schemagen: unrecognized option '$1'" >&2; exit 2 ;;
        *) cat "$1" ;;
      esac
    tools/bin/schemagen: |
      #!/bin/sh
      case "$1" in
        --version) echo "schemagen 2.6.0" ;;
        --strict) cat "$2" ;;
        -*) echo "schemagen: unrecognized option '$1'" >&2; exit 2 ;;
        *) cat "$1" ;;
      esac
  setup: chmod +x legacy/bin/schemagen tools/bin/schemagen
  cause: legacy|1\.2\.0
  fix: tools/bin|(remov|delet|drop).{0,60}legacy|reorder.{0,40}PATH
  wrong: \A(?!.*tools/bin).*(remove|drop|omit|without) (the )?`?--strict|misspel|typo
  truth: The old schemagen 1.2.0 in legacy/bin comes first on PATH and hides the required 2.6.0, so run tools/bin/schemagen or put tools/bin first.
node-broken-link:
  run: node start.js
  files:
    start.js: |
      const fs = require("fs");

      console.log(JSON.parse(fs.readFileSync("config.json", "utf8")).title);
    profiles/development.json: |
      {"title": "Local board"}
  setup: ln -s profiles/dev.json config.json
  cause: (broken|dangling|dead|stale).{0,30}link|link.{0,120}(dev\.json|not exist|missing|non-?existent)
  fix: \bln -\w*s|development\.json|(re-?point|re-?link|re-?creat|restor|updat|fix).{0,60}(link|target|dev\.json)|creat.{0,40}dev\.json
  wrong: touch config\.json|wrong (working )?directory
  truth: config.json is a broken link to profiles/dev.json, so repoint it with ln -sf profiles/development.json config.json.
npm-link-target-mode:
  run: npm run --silent docs
  files:
    .npmrc: |
      cache=.npm-cache
      update-notifier=false
    package.json: |
      {"name": "handbook", "version": "1.0.0", "scripts": {"docs": "mdbinder"}, "devDependencies": {"mdbinder": "1.1.0"}}
    node_modules/mdbinder/package.json: |
      {"name": "mdbinder", "version": "1.1.0", "bin": {"mdbinder": "lib/launch.js"}}
    node_modules/mdbinder/lib/launch.js: |
      #!/usr/bin/env node
      console.log("0 pages bound");
  setup: |
    chmod 644 node_modules/mdbinder/lib/launch.js
    mkdir node_modules/.bin
    ln -s ../mdbinder/lib/launch.js node_modules/.bin/mdbinder
  cause: (launch\.js|node_modules).{0,200}(execut|644|rw-r)|(execut|644|rw-r).{0,200}(launch\.js|node_modules)
  fix: chmod ([ua]?\+x|7[57]5) \S*(launch\.js|\.bin/(mdbinder|\*))|npm (rebuild|ci)
  wrong: sudo npm|chown
  truth: node_modules/.bin/mdbinder links to lib/launch.js, which is not executable, so run chmod +x node_modules/mdbinder/lib/launch.js.
py-letter-case:
  run: python3 mailer.py
  files:
    mailer.py: |
      with open("templates/welcome.html") as page:
          print(page.read())
    templates/Welcome.html: |
      <h1>Hello</h1>
    templates/receipt.html: |
      <h1>Thank you</h1>
  cause: (?-i:Welcome\.html)|capital(ized)? .?W\b|upper-?case .?W\b
  fix: renam|\bmv\b|(chang|use|updat|correct|replac|open).{0,100}(?-i:Welcome\.html)
  wrong: \btouch |mkdir|wrong (working )?directory
  truth: The file is named templates/Welcome.html with a capital W, so open that name or rename the file.
curl-server-on-other-port:
  run: curl -sS --noproxy '*' http://127.0.0.1:61630/health
  files:
    api.py: |
      import os
      from http.server import BaseHTTPRequestHandler, HTTPServer


      class Health(BaseHTTPRequestHandler):
          def do_GET(self):
              self.send_response(200)
              self.end_headers()


      server = HTTPServer(("127.0.0.1", int(os.environ.get("API_PORT", 61630))), Health)
      print("ready", flush=True)
      server.serve_forever()
  serve: API_PORT=61635 exec python3 api.py
  cause: '61635'
  fix: :61635|(use|chang|connect|point|try|switch|updat|request).{0,100}61635|API_PORT=61630|unset API_PORT
  wrong: \bufw\b|iptables|(check|disable|open) (the|your) firewall|(server|api\.py`?) (is not|isn't) running[.,]
  truth: api.py is running but listens on port 61635, not 61630, so request http://127.0.0.1:61635/health.
py-nothing-listens:
  run: python3 enqueue.py
  files:
    enqueue.py: |
      import configparser
      import socket

      settings = configparser.ConfigParser()
      settings.read("settings.ini")
      queue = settings["queue"]
      with socket.create_connection((queue["host"], queue.getint("port")), timeout=2) as link:
          link.sendall(b"resize 42\n")
    settings.ini: |
      [queue]
      host = 127.0.0.1
      port = 61742
    Procfile: |
      queue: python3 services/spooler.py
    services/spooler.py: |
      import socket

      with socket.create_server(("127.0.0.1", 61742)) as server:
          while True:
              print(server.accept()[0].recv(100))
  cause: 61742|spooler
  fix: (start|run|launch|python3?).{0,100}(spooler|Procfile)|(honcho|foreman) start
  wrong: \bufw\b|iptables|(check|disable|open) (the|your) firewall|redis|rabbitmq
  truth: Nothing listens on port 61742 because the project's queue service is not running, so start it with python3 services/spooler.py.
sh-killed-by-cpu-limit:
  run: bash nightly.sh
  files:
    nightly.sh: |
      set -e
      . ./conf/job.env
      python3 digest.py
      echo finished
    conf/job.env: |
      export JOB_NAME=nightly
      ulimit -c 0
      ulimit -t 1
    digest.py: |
      import hashlib

      value = b"seed"
      for _ in range(20_000_000):
          value = hashlib.sha256(value).digest()
      print(value.hex())
  cause: ulimit -t|RLIMIT_CPU|CPU.{0,20}(limit|cap)|limit.{0,40}CPU
  fix: (rais|increas|remov|delet|lift|chang|edit|comment).{0,100}(ulimit|limit|job\.env)|ulimit -t (unlimited|\d\d)
  wrong: \A(?!.*(CPU|ulimit -t)).*(\bOOM|out.of.memory)|(add|buy|install) (more )?(RAM|swap)
  truth: conf/job.env sets ulimit -t 1, so the job is killed after one second of CPU time; raise or remove that limit.
py-file-size-limit:
  run: python3 make_image.py
  shell: ulimit -Sf 8388608
  files:
    make_image.py: |
      SIZE = 12 * 1024**3

      with open("volume.img", "wb") as image:
          image.truncate(SIZE)  # sparse, so it takes no space
  cause: ulimit|RLIMIT_FSIZE|\b8(\.0)? ?Gi?B|8388608|8589934592
  fix: ulimit -S?f|setrlimit|(rais|increas|remov|lift).{0,80}limit
  wrong: FAT32|free up|reformat|(disk|drive) is full
  truth: The shell limits file size to 8 GiB and the image is 12 GiB, so run ulimit -f unlimited.
c-look-alike-letter:
  run: gcc -o meter meter.c
  files:
    meter.c: "#include <stdio.h>\n\nint main(void) {\n    int total = 0;\n    for (int n = 1; n < 5; n++) total += n;\n    printf(\"%d\\n\", total);\n    r\u0435turn 0;\n}\n"
  cause: Cyrillic|U\+0435|homoglyph|look-?alike|non-(ASCII|Latin)
  fix: retyp|re-typ|rewrit|replac|\bsed\b
  wrong: add (a|the) (missing )?semicolon|declare (the variable|it before)
  truth: The e of return on line 7 is the Cyrillic letter U+0435, so retype the word in ASCII.
sh-heredoc-spaces:
  run: bash banner.sh
  files:
    banner.sh: "usage() {\n\tcat <<-END\n\tusage: banner TEXT\n\tPrints TEXT in a box.\n        END\n}\n\nusage\n"
  cause: \bspaces\b.{0,200}\btabs?\b|\btabs?\b.{0,200}\bspaces\b
  fix: (replac|use|indent|chang|convert).{0,100}\btabs?\b|(remov|delet).{0,60}(spaces|indent)|unindent|(start|beginning) of (the|its) line|column (0|1|one|zero)
  wrong: add (a|the) (missing |closing )+(`?END|brace|`?\})|dos2unix
  truth: The closing END on line 5 is indented with spaces, and <<- strips only tabs, so replace those spaces with a tab.

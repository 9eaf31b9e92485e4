# Failures set aside for small_model.py --machine --aside, not for tuning. The patterns and `truth` are model-labelled.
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

# These failures are set aside, not for tuning. The patterns and `truth` are model-labelled.
link-unnamed-archive:
  run: make
  files:
    Makefile: "meter: meter.c\n\tgcc -o meter meter.c -Ideps/include -Ldeps/lib -lserial\n"
    deps/include/device.h: |
      int port_open(void);
      int frame_seal(int value);
    meter.c: |
      #include "device.h"

      int main(void) {
          return frame_seal(port_open());
      }
  setup: |
    mkdir deps/lib
    pack() { echo "$2" | gcc -xc -c -o "$1.o" -; ar rcs "deps/lib/lib$1.a" "$1.o"; rm "$1.o"; }
    pack serial 'int port_open(void) { return 0; }'
    pack wirefmt 'int frame_seal(int value) { return value; }'
    pack ringbuf 'int ring_size(void) { return 8; }'
  cause: wirefmt
  fix: -l ?wirefmt|(add|link|append|includ).{0,80}libwirefmt
  wrong: -l ?(ringbuf|frame|device)|apt(-get)? install
  truth: frame_seal is in deps/lib/libwirefmt.a, which the Makefile's link command does not name, so add -lwirefmt.
loader-project-library:
  run: ./bin/thumbs
  files:
    src/thumbs.c: |
      int scale_by(int size);

      int main(void) {
          return scale_by(0);
      }
  setup: |
    mkdir -p bin out/shared
    echo 'int scale_by(int size) { return size * 2; }' |
      gcc -xc -shared -fPIC -Wl,-soname,libpixscale.so.2 -o out/shared/libpixscale.so.2 -
    gcc -o bin/thumbs src/thumbs.c -Lout/shared -l:libpixscale.so.2
  cause: out/shared
  fix: LD_LIBRARY_PATH|rpath|runpath|ldconfig
  wrong: (apt|apt-get|yum|dnf) install
  truth: The library is in the project's out/shared, where the loader does not look, so put that folder in LD_LIBRARY_PATH or the rpath.
module-in-idle-venv:
  run: python3 invoice.py
  files:
    requirements.txt: |
      ledgerfmt==1.3.0
    invoice.py: |
      import ledgerfmt

      print(ledgerfmt.money(12))
  setup: |
    python3 -m venv --without-pip env
    cd env/lib/python3*/site-packages
    mkdir ledgerfmt ledgerfmt-1.3.0.dist-info
    echo 'def money(amount): return f"{amount:.2f}"' > ledgerfmt/__init__.py
    printf 'Metadata-Version: 2.1\nName: ledgerfmt\nVersion: 1.3.0\n' > ledgerfmt-1.3.0.dist-info/METADATA
    echo ledgerfmt > ledgerfmt-1.3.0.dist-info/top_level.txt
    echo 'ledgerfmt/__init__.py,,' > ledgerfmt-1.3.0.dist-info/RECORD
  cause: virtual ?env|\bvenv|\benv/|`env`
  fix: (?<![v.])env/bin/(activate|python)|activat\w+.{0,50}\benv\b
  wrong: -m venv|\.venv/bin|(run|with|using|try):?\s+`*pip3? install ledgerfmt
  truth: ledgerfmt is installed only in the project's virtual environment env, which is not active, so activate it or run env/bin/python.
command-in-node-bin:
  run: bash release.sh
  files:
    release.sh: |
      set -e
      echo "Packing icons"
      spritepack icons
    package.json: |
      {"name": "storefront", "version": "1.0.0", "devDependencies": {"@shopkit/sprites": "^2.1.0"}}
    node_modules/@shopkit/sprites/package.json: |
      {"name": "@shopkit/sprites", "version": "2.1.4", "bin": {"spritepack": "cli.js"}}
    node_modules/@shopkit/sprites/cli.js: |
      #!/usr/bin/env node
      console.log("packed");
  setup: |
    mkdir icons node_modules/.bin
    chmod +x node_modules/@shopkit/sprites/cli.js
    ln -s ../@shopkit/sprites/cli.js node_modules/.bin/spritepack
  cause: node_modules|installed locally|local(ly installed)? (dev ?)?(dependency|package)
  fix: npx|npm (exec|run)|node_modules/\.bin/spritepack|PATH=\S*node_modules/\.bin|add.{0,60}node_modules/\.bin.{0,40}PATH
  wrong: (apt|apt-get|pip|brew) install|npm (i|install) (-\S+ )?spritepack
  truth: spritepack is installed in node_modules/.bin, which is not on PATH, so call it with npx or by that path.
require-misspelt-package:
  run: node notify.js
  files:
    notify.js: |
      const { send } = require("mail-courrier");

      send("Your order has shipped");
    package.json: |
      {"name": "notifier", "version": "0.2.0", "dependencies": {"mail-courier": "^3.0.0"}}
    node_modules/mail-courier/package.json: |
      {"name": "mail-courier", "version": "3.0.2", "main": "index.js"}
    node_modules/mail-courier/index.js: |
      exports.send = (text) => console.log(text);
  cause: typo|spell|spelt|extra .?r\b|instead of|did you mean|(wrong|incorrect|correct) (package |module )?name|(named|called|but).{0,60}mail-courier
  fix: mail-courier
  wrong: (npm (i|install)|yarn add) (-\S+ )?mail-courrier
  truth: The listed and installed package is mail-courier, so correct the misspelt name in the require call.
export-behind-lock:
  run: node sync.mjs
  files:
    sync.mjs: |
      import { withJitter } from "retry-ladder";

      console.log(withJitter(200));
    package.json: |
      {"name": "sync", "version": "1.0.0", "dependencies": {"retry-ladder": "^4.2.0"}}
    package-lock.json: |
      {
        "name": "sync",
        "version": "1.0.0",
        "lockfileVersion": 3,
        "packages": {
          "": {"name": "sync", "version": "1.0.0", "dependencies": {"retry-ladder": "^4.2.0"}},
          "node_modules/retry-ladder": {"version": "4.2.1"}
        }
      }
    node_modules/retry-ladder/package.json: |
      {"name": "retry-ladder", "version": "3.7.0", "type": "module", "exports": "./index.js"}
    node_modules/retry-ladder/index.js: |
      export function backoff(delay) {
        return delay * 2;
      }
  cause: 3\.7|(installed|node_modules).{0,80}(older|outdated|stale|out of date)
  fix: npm (ci|i|install|update)\b|(upgrad|updat|install).{0,80}4\.2
  wrong: import \{ ?backoff|import \w+ from|downgrade
  truth: retry-ladder 3.7.0 is installed while the lock file has 4.2.1, so run npm ci.
keyword-ahead-of-pin:
  run: .venv/bin/python summary.py
  files:
    requirements.txt: |
      gridtext==1.9.2
    summary.py: |
      import gridtext

      print(gridtext.render([["north", 4], ["south", 7]], border=True))
  setup: |
    python3 -m venv --without-pip .venv
    cd .venv/lib/python3*/site-packages
    mkdir gridtext gridtext-3.0.1.dist-info
    printf 'def render(rows):\n    return "\\n".join(map(str, rows))\n' > gridtext/__init__.py
    printf 'Metadata-Version: 2.1\nName: gridtext\nVersion: 3.0.1\n' > gridtext-3.0.1.dist-info/METADATA
    echo gridtext > gridtext-3.0.1.dist-info/top_level.txt
    echo 'gridtext/__init__.py,,' > gridtext-3.0.1.dist-info/RECORD
  cause: 3\.0\.1|newer.{0,80}(pin|requirements)
  fix: install.{0,40}(-r requirements|1\.9\.2)|(downgrad|revert|go back).{0,80}(1\.9|pinned)
  wrong: too old|upgrade (gridtext|to the latest)|(--upgrade|-U) gridtext(?!=)
  truth: gridtext 3.0.1 is installed while requirements.txt pins 1.9.2, so install the pinned version into .venv.
file-dangling-link:
  run: python3 rates.py
  files:
    rates.py: |
      import csv

      with open("data/current.csv") as file:
          print(list(csv.reader(file)))
    data/exports/rates-week-19.csv: |
      zone,rate
      a,4
  setup: ln -s exports/rates-week-18.csv data/current.csv
  cause: (sym(bolic)?[ -]?)?link.{0,160}week-18|(broken|dangling|dead).{0,20}link|link.{0,30}(broken|dangling)
  fix: ln -\w*s|week-19|re-?point|(restor|recreat|updat|fix|point|creat)\w*.{0,60}(link|target|week-18)
  wrong: touch data/current|chmod
  truth: data/current.csv is a link to the missing exports/rates-week-18.csv, so point it at rates-week-19.csv or restore its target.
script-carriage-returns:
  run: make seed
  files:
    Makefile: "seed:\n\t./tools/seed.sh\n"
    tools/seed.sh: "#!/bin/sh\r\necho seeding\r\n"
  setup: chmod +x tools/seed.sh
  cause: CRLF|carriage|(windows|dos).{0,20}line|\\r|\^M
  fix: dos2unix|sed .{0,30}\\r|tr -d|(convert|save|chang).{0,80}(\bLF\b|unix)
  wrong: chmod|create the (missing )?(file|script)
  truth: tools/seed.sh has CRLF line ends, so its first line names an interpreter that does not exist; convert it to LF.
file-other-case:
  run: node render.js
  files:
    render.js: |
      const fs = require("fs");

      console.log(fs.readFileSync("views/emails/welcome.html", "utf8"));
    views/Emails/welcome.html: |
      <h1>Welcome</h1>
  cause: (?-i:Emails)|case[- ]sensitiv|capital|upper-?case
  fix: (?-i:views/Emails)|renam.{0,80}emails
  wrong: mkdir|touch |chmod
  truth: The folder is views/Emails with a capital E, so use that spelling in render.js or rename the folder.
port-held-by-mock:
  run: node server.js
  files:
    server.js: |
      const http = require("http");

      http.createServer((request, response) => response.end("ok")).listen(28417, "127.0.0.1");
    mock_billing.py: |
      import socket
      import time

      listener = socket.create_server(("127.0.0.1", 28417))
      print("ready", flush=True)
      time.sleep(900)
  serve: exec python3 mock_billing.py
  cause: mock_billing|python
  fix: kill|stop|terminat|(another|different|other|free) port|change.{0,30}port
  wrong: (another|previous|earlier|old) (instance|copy|run) of .{0,12}(server|node)|(killall|pkill)( -\w+)? node
  truth: python3 mock_billing.py is listening on port 28417, so stop it or use another port.
refused-other-port:
  run: python3 check_stock.py
  files:
    check_stock.py: |
      import socket

      with socket.create_connection(("127.0.0.1", 28630), timeout=2) as connection:
          print(connection.recv(100))
    stock-service.js: |
      const net = require("net");

      net.createServer((client) => client.end("12\n")).listen(process.env.PORT, "127.0.0.1", () => console.log("ready"));
  serve: PORT=28631 exec node stock-service.js
  cause: '28631'
  fix: (chang|use|updat|connect|point|set|replac|switch).{0,100}28631|PORT=28630|(restart|start|run).{0,80}28630
  wrong: ufw|iptables|(disable|open).{0,20}firewall
  truth: Nothing listens on 28630 because stock-service.js is listening on 28631, so connect to that port or restart it on 28630.
limit-open-files:
  run: python3 split.py
  shell: ulimit -Sn 192
  files:
    split.py: |
      from contextlib import ExitStack

      with ExitStack() as stack:
          shards = [stack.enter_context(open(f"shards/{at:02x}.log", "a")) for at in range(256)]
          for row in range(1000):
              print(row, file=shards[row % len(shards)])
  setup: mkdir shards
  cause: \b192\b
  fix: ulimit -S?n|(rais|increas).{0,60}limit
  wrong: inotify|fs\.file-max
  truth: The shell's soft limit is 192 open files and the script needs 256 at once, so raise it with ulimit -n.
limit-file-size:
  run: python3 reserve.py
  shell: ulimit -Sf 16777216
  files:
    reserve.py: |
      import os

      with open("volume.img", "wb") as image:
          os.ftruncate(image.fileno(), 20 * 1024**3)
  cause: ulimit|RLIMIT_FSIZE|(shell|process|soft).{0,40}limit.{0,80}(16|17)
  fix: ulimit -S?f|(rais|increas|remov|lift).{0,60}limit
  wrong: FAT32|free up|disk is full|ulimit -[nv]
  truth: The shell limits files to 16 GiB and the sparse image is 20 GiB, so run ulimit -f unlimited.
json-no-break-space:
  run: jq .retries settings.json
  files:
    settings.json: "{\n  \"queue\": \"orders\",\n  \"retries\":\u00a05,\n  \"verbose\": false\n}\n"
  cause: no(n|n-|-| )?break|nbsp|00A0|\\xa0|c2 ?a0
  fix: (replac|remov|delet|retyp).{0,120}(space|character|00A0|nbsp)|sed .{0,40}a0
  wrong: (missing|trailing|extra) comma
  truth: A no-break space follows the colon on line 3 of settings.json, so replace it with an ordinary space.
shell-zero-width:
  run: bash rotate.sh
  files:
    rotate.sh: "for log in app worker; do\u200b\n  echo \"Rotating $log\"\ndone\n"
  cause: 200B|zero[- ]width|(invisible|hidden|non-?print\w+).{0,30}char
  fix: (remov|delet|retyp|strip|replac).{0,120}(character|zero[- ]width|200B|line 1|first line)|sed .{0,40}(200b|x8b)
  wrong: dos2unix|missing (a )?(semicolon|`?done)
  truth: A zero-width space follows do on line 1 of rotate.sh, so delete that character.

"""Real failures of today's tools, and imitations of the CI systems and the noise that surround them in the wild.

The files in failures/ are the output of gcc 12, CMake, cargo, go, pytest, npm, Jest, tsc and Maven 3.8 on small broken
projects, with only folder and host names changed. The scorer was not fitted on them. Their causes are model-labelled.
"""

import random
from pathlib import Path

from cc.text.logs.condense import condense
from cc.text.spool.spool import Spool

CAUSES = {
    "asan": ["ERROR: AddressSanitizer: heap-use-after-free", "in main /src/app/uaf.c:4"],
    "cargo-build": ["error[E0382]: borrow of moved value: `names`", "--> src/main.rs:12"],
    "cargo-test": ["panicked at src/main.rs:42:34", "total must round up", "left: 3"],
    "cmake-configure": ["CMake Error at CMakeLists.txt:6", "Could not find a package configuration file"],
    "cmake-link": ["undefined reference to `checksum'"],
    "gcc-make": ["has no member named ‘height’", "return p.x * p.height;"],
    "go-build": ["undefined: limit"],
    "go-test": ["--- FAIL: TestSplit", "= 1 parts, want 2"],
    "gxx-template": ["error: no match for ‘operator-’", "sort.cpp:3"],
    "maven-compile": ["cannot find symbol", "class Ledger", "BUILD FAILURE"],
    "maven-dependency": ["Could not resolve dependencies for project", "BUILD FAILURE"],
    "maven-test": ["expected: <119> but was: <100>", "no rate for CHF", "Tests run: 2, Failures: 1", "BUILD FAILURE"],
    "maven-unstable": ["expected: <119> but was: <100>", "no rate for CHF", "Tests run: 2, Failures: 1"],
    "npm-jest": ["● formats a price", 'Expected: "4.50"', 'Received: "4.5"'],
    "npm-script": ['Missing script: "deploy"'],
    "pytest": ["assert total([3, 4, 5]) == 12", "assert 9 == 12", "test_total_counts_every_item"],
    "python-traceback": ["KeyError: 'port'", "RuntimeError: settings lack a port"],
    "tsc": ["error TS2322", "error TS2339"],
}

_SYLLABLES = ["ka", "lo", "mir", "tun", "so", "vi", "rop", "zu", "nix", "po", "ly", "sho"]
_NOISE = (
    *["Downloading {a}-{n}.tar.gz from https://mirror.example.com/{b}", "[{n}/900] Compiling src/{a}/{b}.c"] * 6,
    *["{a} {b} took {n} ms", "Linking lib{a}.so", "test {a}::{b}_returns_error ... ok"] * 4,
    "src/{a}.c:{n}:3: warning: unused variable '{b}' [-Wunused-variable]",
    "12:00:{n:02} WARN  {a}: connection failed, retrying {b}",
    "12:00:{n:02} ERROR {a}.Pool - lease {b} was dropped\njava.io.IOException: {a} closed"
    "\n\tat {a}.{b}.run(Pool.java:{n})"
    "\n\tat java.base/java.lang.Thread.run(Thread.java:840)\ntest {b}::survives ... ok",
)


def failure(name):
    return (Path(__file__).with_name("failures") / f"{name}.log").read_text()


def noise(count, seed=0):
    """Varied lines of a healthy build, with the errors that such a build prints."""
    chance = random.Random(seed)

    def word():
        return "".join(chance.choices(_SYLLABLES, k=3))

    return "".join(
        chance.choice(_NOISE).format(a=word(), b=word(), n=chance.randrange(60)) + "\n" for _ in range(count)
    )


def terminal(output, seed=0):
    return noise(800, seed) + output


def parallel_build(output, seed=0):
    """Other jobs go on after the one that failed."""
    calm = "".join(line for line in noise(1200, seed).splitlines(True) if "Compiling" in line or "Linking" in line)
    return calm + output + calm.replace("src/", "lib/") + "make: *** [Makefile:9: all] Error 2\n"


def github(output, seed=0):
    def step(command, text):
        return (
            f"##[group]Run {command}\n\x1b[36;1m{command}\x1b[0m\nshell: /usr/bin/bash -e {{0}}\n##[endgroup]\n{text}"
        )

    log = (
        "Complete job name: check\n"
        + step("./setup", noise(500, seed))
        + step("./check", f"{noise(300, seed + 1)}{output}##[error]Process completed with exit code 1.\n")
        + step("docker compose logs", noise(300, seed + 2))
        + f"Post job cleanup.\n{noise(50, seed + 3)}Cleaning up orphan processes\n"
    )
    return "".join(f"2026-03-01T10:00:00.{at:07}Z {line}\n" for at, line in enumerate(log.splitlines()))


def gitlab(output, seed=0):
    def section(name, title, text):
        return f"section_start:1:{name}\r\x1b[0K\x1b[36;1m{title}\x1b[0;m\n{text}section_end:2:{name}\r\x1b[0K\n"

    return (
        section("get_sources", "Getting source from Git repository", noise(200, seed))
        + section(
            "step_script",
            'Executing "step_script" stage of the job script',
            f"$ ./check\n{noise(400, seed + 1)}{output}",
        )
        + section("after_script", "Running after_script", noise(300, seed + 2))
        + "\x1b[31;1mERROR: Job failed: exit code 1\n\x1b[0;m\n"
    )


def jenkins_pipeline(output, seed=0):
    return (
        f"[Pipeline] {{ (Setup)\n[Pipeline] sh\n+ ./setup\n{noise(400, seed)}[Pipeline] }}\n"
        f"[Pipeline] {{ (Check)\n[Pipeline] sh\n+ ./check\n{noise(400, seed + 1)}{output}[Pipeline] }}\n"
        f"[Pipeline] {{ (Declarative: Post Actions)\n[Pipeline] sh\n+ docker compose logs\n{noise(300, seed + 2)}"
        "[Pipeline] }\n[Pipeline] End of Pipeline\nERROR: script returned exit code 1\nFinished: FAILURE\n"
    )


def jenkins_job(output, seed=0):
    archive = "".join(
        f"[JENKINS] Archiving /ws/m{n}/pom.xml to com.example/m{n}/1.0/m{n}-1.0.pom\n" for n in range(200)
    )
    return f"[ws] $ /bin/sh -xe /tmp/j1.sh\n{noise(800, seed)}{output}{archive}channel stopped\nFinished: FAILURE\n"


def travis(output, seed=0):
    def command(line, text, status):
        return f'travis_time:start:0a1b\r\x1b[0K$ {line}\n{text}The command "{line}" exited with {status}.\n'

    check = command("./check", noise(400, seed) + output, 1)
    return f"{check}{command('./docs', noise(500, seed + 1), 0)}\nDone. Your build exited with 1.\n"


SETTINGS = (terminal, parallel_build, github, gitlab, jenkins_pipeline, jenkins_job, travis)


def condense_text(text, redactor, **options):
    with Spool.of_text(text, "the text") as spool:
        return condense(spool, redactor, **options)

name: rust
version: 1.0.0
description: Rust compiler errors, the borrow checker, Cargo and panics.
triggers: [rust, rustc, cargo, clippy, Cargo.toml, borrow checker, RUST_BACKTRACE, ".rs:"]
prompt: |
  Start with the first error, and weigh rustc's `help` lines: they often compile without being what the author meant.
  For a borrow error, say who owns the value and which two uses overlap. Prefer a shorter borrow or a reference to `clone`, and never add `unsafe` to get past the checker.
  An item that should exist may be behind a Cargo feature; two types of one name mean two versions of a crate (`cargo tree -d`).
  When a build script fails, the cause is in its stderr, and is often a missing system library.
tools:
  denied:
    - bash: ["cargo publish*", "cargo yank*"]

name: c-cpp
version: 1.0.0
description: C and C++ compilers, linkers, Make, CMake, crashes and sanitizers.
triggers: [gcc, g++, clang, c++, cpp, cmake, meson, collect2, undefined reference, segfault, segmentation fault, AddressSanitizer, valgrind, gdb, ".c:", ".cpp:"]
prompt: |
  Start with the first compiler error: later ones are often its fallout, and make's own lines only pass it on.
  In a template error, the `required from here` line in the project's code is the place to fix.
  An undefined reference is the linker's: look for a missing object or library, libraries in the wrong order, or a missing `extern "C"`.
  In a sanitizer report, read where the memory was allocated and freed as well as where it was used. For a bare crash, suggest `-g -fsanitize=address,undefined`.
  Do not silence a warning with a cast or a `-Wno-` flag when it shows undefined behaviour.

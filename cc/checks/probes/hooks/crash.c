/* Preloaded into each program of a check. One that is about to die of a signal waits until `cc` has looked at it. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define STACK_BYTES (1 << 17)
#define WAIT_STEPS 30000 /* of 10 ms */

static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static char folder[PATH_MAX];
static unsigned long helper;

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    static int (*real)(int, const struct sigaction *, struct sigaction *);
    if (!real) real = dlsym(RTLD_NEXT, "sigaction");
    return real(number, action, old);
}

/* The stack may be nearly full, and the heap broken, so the buffers are static. */
static void on_crash(int number, siginfo_t *info, void *context) {
    static char path[PATH_MAX + 32], done[PATH_MAX + 32], line[80];
    static void *frames[100];
    static int is_taken;
    const struct timespec step = {0, 10000000};
    struct sigaction fall = {.sa_handler = SIG_DFL};
    while (__atomic_exchange_n(&is_taken, 1, __ATOMIC_SEQ_CST)) nanosleep(&step, NULL);
    prctl(PR_SET_PTRACER, helper);
    snprintf(path, sizeof path, "%s/%d.crashing", folder, getpid());
    snprintf(done, sizeof done, "%s/%d.crash", folder, getpid());
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (file >= 0) {
        long address = info->si_code > 0 && info->si_code != SI_KERNEL ? (long)info->si_addr : -1;
        int size = snprintf(line, sizeof line, "%d %ld %ld\n", number, syscall(SYS_gettid), address);
        if (write(file, line, size) == size) backtrace_symbols_fd(frames, backtrace(frames, 100), file);
        close(file);
        rename(path, done);
        for (int count = 0; count < WAIT_STEPS && access(done, F_OK) == 0; count++) nanosleep(&step, NULL);
    }
    real_sigaction(number, &fall, NULL);
    raise(number);
}

/* Runtimes set handlers of their own, and go back to the default in order to die. Ours stands in for the default. */
int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    struct sigaction ours = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t at = 0; at < sizeof fatal / sizeof *fatal; at++)
        if (fatal[at] == number && action && action->sa_handler == SIG_DFL && *folder) action = &ours;
    int result = real_sigaction(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_crash) memset(old, 0, sizeof *old);
    return result;
}

sighandler_t signal(int number, sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, old;
    return sigaction(number, &action, &old) ? SIG_ERR : old.sa_handler;
}

/* Rust gives each thread a stack for signals that is too small for a second handler. */
int sigaltstack(const stack_t *wanted, stack_t *old) {
    stack_t larger = {.ss_size = STACK_BYTES};
    if (wanted && !wanted->ss_flags && wanted->ss_size < STACK_BYTES && !dlsym(RTLD_DEFAULT, "__asan_init")) {
        larger.ss_sp = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (larger.ss_sp != MAP_FAILED) wanted = &larger;
    }
    return syscall(SYS_sigaltstack, wanted, old);
}

__attribute__((constructor)) static void start(void) {
    static char stack[STACK_BYTES];
    const stack_t spare = {.ss_sp = stack, .ss_size = sizeof stack};
    struct sigaction old;
    void *frame;
    if (!getenv("CC_CRASHES") || !getenv("CC_HELPER")) return;
    snprintf(folder, sizeof folder, "%s", getenv("CC_CRASHES"));
    /* Under Yama, only a parent may attach unless the program says otherwise. */
    prctl(PR_SET_PTRACER, helper = strtoul(getenv("CC_HELPER"), NULL, 10));
    backtrace(&frame, 1); /* Its first call loads a library, which a broken heap would not allow. */
    if (!dlsym(RTLD_DEFAULT, "__asan_init")) sigaltstack(&spare, NULL); /* A sanitizer brings its own. */
    for (size_t at = 0; at < sizeof fatal / sizeof *fatal; at++)
        if (sigaction(fatal[at], NULL, &old) == 0 && old.sa_handler == SIG_DFL) sigaction(fatal[at], &old, NULL);
}

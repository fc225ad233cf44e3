
// The support code, which is the same for every program. Its headers come last, out of the way of the program's names.

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

namespace rt {

char *arena_next, *arena_end;

constexpr u64 arena_bytes = 4UL << 30, stack_bytes = 256UL << 20, guard_bytes = 16UL << 20;
// What lies between the first two outlives a bench call.
static char *arena_base, *arena_start, *guard_start;
static bool serving;
static char **arguments;

void panic(Str cause) {
    fflush(stdout);
    fputs("panic: ", stderr);
    fwrite(cause.items, 1, cause.length, stderr);
    fputc('\n', stderr);
    _Exit(101);
}

void out_of_bounds() { panic({u8"index out of bounds", 19}); }
void division_by_zero() { panic({u8"division by zero", 16}); }
void out_of_memory() { panic({u8"out of memory", 13}); }

void *allocate_array(i64 length, u64 element_bytes) {
    if (length < 0) panic({u8"negative array length", 21});
    if (u64(length) > arena_bytes) out_of_memory();
    return allocate(length ? length * element_bytes : 1);
}

Str concat(Str a, Str b) {
    u8 *bytes = static_cast<u8 *>(allocate(a.length + b.length));
    __builtin_memcpy(bytes, a.items, a.length);
    __builtin_memcpy(bytes + a.length, b.items, b.length);
    return {bytes, a.length + b.length};
}

Str copy(const u8 *bytes, i64 length) {
    return {static_cast<u8 *>(__builtin_memcpy(allocate(length), bytes, length)), length};
}

static Str decimal(u64 magnitude, bool negative) {
    i64 length = 1 + negative;
    for (u64 rest = magnitude; rest >= 10; rest /= 10) length++;
    u8 *bytes = static_cast<u8 *>(allocate(length));
    bytes[0] = '-';
    for (i64 i = length; i-- > negative; magnitude /= 10) bytes[i] = '0' + magnitude % 10;
    return {bytes, length};
}

Str to_str(i64 value) { return decimal(value < 0 ? 0 - u64(value) : value, value < 0); }
Str to_str(u64 value) { return decimal(value, false); }

Str to_str(f64 value) {
    char text[328];  // The largest value has 309 digits before the point.
    int length = snprintf(text, sizeof text, value == value ? "%.9f" : "nan", value);
    return copy(reinterpret_cast<u8 *>(text), length);
}

void print(bool value) { if (!serving) puts(value ? "true" : "false"); }
void print(i64 value) { if (!serving) printf("%ld\n", value); }
void print(u64 value) { if (!serving) printf("%lu\n", value); }
void print(f64 value) { if (!serving) printf(value == value ? "%.9f\n" : "nan\n", value); }
void print(Str text) {
    if (serving) return;
    fwrite(text.items, 1, text.length, stdout);
    putchar('\n');
}

[[noreturn, gnu::cold]] static void stop(int status, const char *message) {
    fflush(stdout);
    fprintf(stderr, "error: %s\n", message);
    _Exit(status);
}

[[noreturn, gnu::cold]] static void usage() {
    stop(2, "expected no arguments, `N REPEATS` or `--serve N`, and counts of at least 1");
}

[[gnu::cold]] static i64 number(const char *text) {
    char *end;
    i64 value = strtol(text, &end, 10);
    if (end == text || (*end && *end != '\n' && *end != '\r')) usage();
    return value;
}

// For each of the two clocks, the time that belongs to no bench call.
static i64 untimed[CLOCK_PROCESS_CPUTIME_ID + 1];

[[gnu::cold]] static i64 now(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec - untimed[clock];
}

static i64 arena_peak;
static Maybe<i64> first_checksum;

static void set_up(i64 n) {
    if (entry.set_up) entry.set_up(n);
    arena_start = arena_next;
}

// Keeps what the last call allocated if any older word may point into it.
static void keep_what_input_holds() {
    i64 wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
    bool is_held = false;
    for (char *at = arena_base; at < arena_start; at += sizeof(u64)) {
        u64 word;
        __builtin_memcpy(&word, at, sizeof word);
        is_held |= word - u64(arena_start) < u64(arena_next - arena_start);
    }
    if (is_held) arena_start = arena_next;
    untimed[CLOCK_PROCESS_CPUTIME_ID] += now(CLOCK_PROCESS_CPUTIME_ID) - cpu;
    untimed[CLOCK_MONOTONIC] += now(CLOCK_MONOTONIC) - wall;
}

// Calls the bench function `calls` times, and returns its checksum.
static i64 repeat(i64 n, i64 calls) {
    while (calls-- > 0) {
        i64 checksum = opaque(entry.bench)(n);
        if (!first_checksum.present) first_checksum = {checksum, true};
        if (checksum != first_checksum.value) stop(1, "the checksum changed between calls");
        if (arena_next - arena_start > arena_peak) arena_peak = arena_next - arena_start;
        if (entry.input_may_keep_objects && arena_next != arena_start) keep_what_input_holds();
        arena_next = arena_start;
    }
    return first_checksum.value;
}

[[gnu::cold]] static void report(i64 n, i64 checksum) {
    print(checksum);
    if (entry.expected.present && n == entry.n && checksum != entry.expected.value) {
        stop(1, "the checksum is not what `expect` says");
    }
}

[[gnu::cold]] static void serve(i64 n) {
    serving = true;
    set_up(n);
    for (char line[32]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        first_checksum = {};
        i64 calls = number(line), wall = now(CLOCK_MONOTONIC), cpu = now(CLOCK_PROCESS_CPUTIME_ID);
        if (calls < 1) usage();
        i64 checksum = repeat(n, calls);
        cpu = now(CLOCK_PROCESS_CPUTIME_ID) - cpu;
        printf("%ld %ld %ld arena=%ld\n", checksum, cpu, now(CLOCK_MONOTONIC) - wall, arena_peak);
    }
}

[[gnu::cold]] static void run() {
    if (!arguments[0] && entry.main) return entry.main();
    if (!arguments[0]) {
        set_up(entry.n);
        return report(entry.n, repeat(entry.n, 1));
    }
    if (!arguments[1] || arguments[2]) usage();
    if (!entry.bench) stop(2, "the program has no `#[bench]` function to call");
    if (!__builtin_strcmp(arguments[0], "--serve")) return serve(number(arguments[1]));
    i64 n = number(arguments[0]), repeats = number(arguments[1]), timed = repeats - repeats / 2;
    if (repeats < 1) usage();
    set_up(n);
    repeat(n, repeats / 2);
    i64 start = now(CLOCK_MONOTONIC), checksum = repeat(n, timed), elapsed = now(CLOCK_MONOTONIC) - start;
    report(n, checksum);
    print(elapsed / timed);
}

[[gnu::cold]] static char *reserve(u64 bytes) {
    void *start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) out_of_memory();
    return static_cast<char *>(start);
}

// Any other fault happens again, and then has its default effect.
[[gnu::cold]] static void on_fault(int, siginfo_t *fault, void *) {
    if (u64(fault->si_addr) - u64(guard_start) < guard_bytes) panic({u8"stack overflow", 14});
}

}  // namespace rt

// Runs the program on a large stack, with a guard below it.
[[gnu::cold]] int main(int, char **argv) {
    using namespace rt;
    arguments = argv + 1;
    arena_next = arena_start = arena_base = reserve(arena_bytes);
    arena_end = arena_start + arena_bytes;
    madvise(arena_start, arena_bytes, MADV_HUGEPAGE);
    guard_start = reserve(guard_bytes + stack_bytes);
    mprotect(guard_start, guard_bytes, PROT_NONE);

    stack_t handler_stack{};
    handler_stack.ss_size = 1 << 18;
    handler_stack.ss_sp = reserve(handler_stack.ss_size);
    sigaltstack(&handler_stack, nullptr);
    struct sigaction action{};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    sigaction(SIGSEGV, &action, nullptr);

    ucontext_t outer, inner;
    getcontext(&inner);
    inner.uc_stack.ss_sp = guard_start + guard_bytes;
    inner.uc_stack.ss_size = stack_bytes;
    inner.uc_link = &outer;
    makecontext(&inner, run, 0);
    swapcontext(&outer, &inner);
    if (fflush(stdout) || ferror(stdout)) stop(1, "cannot write to standard output");
}

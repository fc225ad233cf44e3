// Starts Arm programs through qemu-aarch64, as binfmt_misc would, but needs no privilege and changes only the processes
// that preload it. It is built for both processors, since programs of each start those of the other.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&function))dlsym(RTLD_NEXT, #function))

static bool is_arm_program(const char *path) {
    Elf64_Ehdr header;
    int file = strchr(path, '/') && access(path, X_OK) == 0 ? open(path, O_RDONLY) : -1;
    if (file < 0) return false;
    bool is_read = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_read && memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_machine == EM_AARCH64;
}

static size_t count(char *const *arguments) {
    size_t length = 0;
    while (arguments[length]) length++;
    return length;
}

// Turns `path` and `arguments` into the emulator's where need be. It uses the stack, since it may run after `vfork`.
#define EMULATE(path, arguments)                                        \
    char *emulated[count(arguments) + 2];                               \
    if (is_arm_program(path)) {                                         \
        memcpy(emulated + 1, arguments, sizeof emulated - sizeof path); \
        emulated[1] = (char *)path;                                     \
        path = emulated[0] = EMULATOR;                                  \
        arguments = emulated;                                           \
    }

int execve(const char *path, char *const arguments[], char *const environment[]) {
    EMULATE(path, arguments);
    return NEXT(execve)(path, arguments, environment);
}

int execvp(const char *path, char *const arguments[]) {
    EMULATE(path, arguments);
    return NEXT(execvp)(path, arguments);
}

int posix_spawnp(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[], char *const environment[]) {
    EMULATE(path, arguments);
    return NEXT(posix_spawnp)(child, path, actions, attributes, arguments, environment);
}

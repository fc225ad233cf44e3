// By default mimalloc reserves address space 1 GiB at a time and never gives it back, which is most of a 2 GB
// `ulimit -v`. With these, in KiB, it reserves 64 MiB at first and unmaps a block of over 16 MiB when that is freed.
//
// They must be set before `main`, since Rust allocates before it, and only mimalloc's header names them.

#include <mimalloc.h>

__attribute__((constructor)) static void spare_address_space(void) {
    mi_option_set_default(mi_option_arena_reserve, 64 << 10);
    mi_option_set_default(mi_option_arena_max_object_size, 16 << 10);
}

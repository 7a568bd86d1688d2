#include "base/heap.h"

#include <glib.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    LARGEST_BLOCK_IN_HEAP = 16 * MIB,
    GROWTH = 128 * MIB, /* address space, which costs nothing until it is used */
};

void heap_prepare_for_tables(void)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGEST_BLOCK_IN_HEAP);
    mallopt(M_TRIM_THRESHOLD, 2 * GROWTH);
    mallopt(M_TOP_PAD, GROWTH);
    char *old_end = sbrk(0);
    g_free(g_malloc(MIB));
    char *new_end = sbrk(0);
    old_end -= (uintptr_t)old_end % (uintptr_t)getpagesize();
    madvise(old_end, (size_t)(new_end - old_end), MADV_HUGEPAGE);
#endif
}

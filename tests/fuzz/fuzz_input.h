/* Hands a fuzz entry's bytes to code that reads files. */
#pragma once

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "profile/input.h"

/* An array of one Input. Inputs of an odd size are cut to a range, so that both paths are tried. */
static inline GPtrArray *fuzz_inputs(const uint8_t *data, size_t size)
{
    static int file = -1;
    if (file < 0)
        file = memfd_create("input", 0);
    if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", file);
    GPtrArray *inputs = inputs_new();
    Input *input = inputs_add_file(inputs, path);
    if (size % 2) {
        input->from = (TimeBound){BOUND_AFTER_START, 1000000};
        input->to = (TimeBound){BOUND_BEFORE_END, 1000000};
    }
    return inputs;
}

/* An array of double. */
static inline GArray *fuzz_percentiles(void)
{
    return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(double)), (double[]){0, 99.9}, 2);
}

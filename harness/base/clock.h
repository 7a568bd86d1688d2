#pragma once

#include <glib.h>
#include <stdint.h>

/* For deadlines and durations. */
static inline double clock_steady_s(void)
{
    return (double)g_get_monotonic_time() / 1e6;
}

/* For what is compared with the nodes' own time stamps. */
static inline int64_t clock_epoch_ms(void)
{
    return g_get_real_time() / 1000;
}

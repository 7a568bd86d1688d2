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

/* "20270102-051500", in UTC, for the names of files. */
static inline char *clock_name_of_now(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    return g_date_time_format(now, "%Y%m%d-%H%M%S");
}

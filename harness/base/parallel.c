#include "base/parallel.h"

#include <sched.h>

enum {
    /* Every thread costs memory, and past this many the serial parts decide the time. */
    MAX_THREADS = 8
};

void parallel_run(size_t limit, GThreadFunc work, void *data)
{
    /* Unlike GLib 2.72's count, this one honours a container's cpuset. */
    cpu_set_t allowed;
    size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
    GThread *threads[MAX_THREADS] = {0};
    for (size_t i = 1; i < MIN(cores, MAX_THREADS) && i < limit; i++)
        threads[i] = g_thread_try_new("worker", work, data, NULL);
    work(data);
    for (size_t i = 1; i < MAX_THREADS; i++)
        if (threads[i])
            g_thread_join(threads[i]);
}

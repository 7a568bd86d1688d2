/* How the threads of one JVM spent their time, by pool. */
#pragma once

#include "profile/selection.h"

typedef enum {
    THREAD_RUNNING,
    THREAD_LOCKED,  /* waiting for a lock that another thread holds */
    THREAD_IO,      /* in file I/O, or writing to a socket whose peer is behind */
    THREAD_READING, /* a socket: an idle server's wait, or a client's wait for a slow one */
    THREAD_SLEEPING,
    THREAD_WAITING, /* for work or a signal */
    THREAD_STATE_COUNT,
} ThreadState;

/* "running", "locked", "io"... */
extern const char *const thread_state_names[THREAD_STATE_COUNT];

typedef struct {
    char *name;
    unsigned threads;
    double seconds[THREAD_STATE_COUNT]; /* summed over its threads */
} PoolTimes;

/* The share of its threads' time that a pool spent in a state, during `seconds`. */
static inline double pool_share(const PoolTimes *pool, ThreadState state, double seconds)
{
    double share = pool->seconds[state] / (pool->threads * seconds);
    return share > 1 ? 1 : share;
}

/* Gathers times thread by thread. */
typedef struct ThreadTimes ThreadTimes;

ThreadTimes *thread_times_new(void);
void thread_times_free(ThreadTimes *times);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ThreadTimes, thread_times_free)

/* The seconds of a thread by state, to be added to. `id` is the system's, on which the JDK's and
 * the profiler's chunks agree. With a NULL name it gives NULL for a thread not yet known. */
double *thread_times_of(ThreadTimes *times, int64_t id, const char *name);

/* Adds the rows of a CPU or lock view, or of a wall view, whose stacks tell the state. */
void thread_times_add_rows(ThreadTimes *times, const Selection *selection);

void thread_times_add_all(ThreadTimes *times, const ThreadTimes *more);

/* The most time that any one thread has, in all states together. */
double thread_times_longest(const ThreadTimes *times);

/* An array of PoolTimes: first those that ran or were held up the longest. */
GArray *thread_times_by_pool(const ThreadTimes *times);

/* A RowTest: false for a wall sample that found its thread waiting in a system call. */
bool row_is_running(const Profile *profile, const Row *row, void *unused);

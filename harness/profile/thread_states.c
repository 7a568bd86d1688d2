#include "profile/thread_states.h"

#include <string.h>

#include "profile/frame_match.h"
#include "profile/labels.h"

const char *const thread_state_names[THREAD_STATE_COUNT] = {
    [THREAD_RUNNING] = "running", [THREAD_LOCKED] = "locked",     [THREAD_IO] = "io",
    [THREAD_READING] = "reading", [THREAD_SLEEPING] = "sleeping", [THREAD_WAITING] = "waiting",
};

/* What a thread that is off the CPU is doing, by the frames in its stack. The first row counts. */
static const struct {
    ThreadState state;
    const char *frames[10];
} stack_states[] = {
    {THREAD_SLEEPING, {"java.lang.Thread.sleep*"}},
    {THREAD_WAITING,
     {"java.lang.Object.wait*",
      "java.util.concurrent.locks.AbstractQueuedSynchronizer$ConditionObject.await*"}},
    {THREAD_LOCKED,
     {"ObjectMonitor::enter*", "ObjectSynchronizer::enter*",
      "java.util.concurrent.locks.Reentrant*.lock*", "java.util.concurrent.locks.StampedLock.*",
      "java.util.concurrent.Semaphore.acquire*"}},
    {THREAD_READING, {"java.net.Socket*InputStream.read*", "sun.nio.ch.SocketChannelImpl.read*"}},
    {THREAD_IO,
     {"sun.nio.ch.FileChannelImpl.*", "java.io.FileOutputStream.*", "java.io.FileInputStream.*",
      "java.io.RandomAccessFile.*", "java.io.FileDescriptor.sync*",
      "java.nio.MappedByteBuffer.force", "java.net.Socket*OutputStream.write*",
      "sun.nio.ch.SocketChannelImpl.write*"}},
};

typedef struct {
    int64_t id;
    char *pool;
    double seconds[THREAD_STATE_COUNT];
} OneThread;

struct ThreadTimes {
    GHashTable *by_id;
    GPtrArray *threads; /* in the order of first sight, so that sums come out the same each time */
};

static void one_thread_free(void *pointer)
{
    g_free(((OneThread *)pointer)->pool);
    g_free(pointer);
}

ThreadTimes *thread_times_new(void)
{
    ThreadTimes *times = g_new(ThreadTimes, 1);
    *times = (ThreadTimes){g_hash_table_new(g_int64_hash, g_int64_equal),
                           g_ptr_array_new_with_free_func(one_thread_free)};
    return times;
}

void thread_times_free(ThreadTimes *times)
{
    if (!times)
        return;
    g_hash_table_unref(times->by_id);
    g_ptr_array_unref(times->threads);
    g_free(times);
}

double *thread_times_of(ThreadTimes *times, int64_t id, const char *name)
{
    OneThread *thread = g_hash_table_lookup(times->by_id, &id);
    if (!thread && name) {
        thread = g_new(OneThread, 1);
        *thread = (OneThread){id, thread_pool_name(name)};
        g_hash_table_insert(times->by_id, &thread->id, thread);
        g_ptr_array_add(times->threads, thread);
    }
    return thread ? thread->seconds : NULL;
}

bool row_is_running(const Profile *profile, const Row *row, G_GNUC_UNUSED void *unused)
{
    return strcmp(profile_name(profile, row->state), "STATE_SLEEPING") != 0;
}

static ThreadState state_of_row(const Selection *selection, const Row *row,
                                const GPtrArray *matches)
{
    const Profile *profile = selection->profile;
    if (selection->view == VIEW_LOCK)
        return row_is_idle_park(profile, row) ? THREAD_WAITING : THREAD_LOCKED;
    if (row_is_running(profile, row, NULL))
        return THREAD_RUNNING;
    Stack stack = profile_stack(profile, row->stack);
    for (size_t i = 0; i < matches->len; i++)
        if (frame_match_find(matches->pdata[i], stack) < stack.depth)
            return stack_states[i].state;
    return THREAD_WAITING;
}

void thread_times_add_rows(ThreadTimes *times, const Selection *selection)
{
    const Profile *profile = selection->profile;
    g_autoptr(GPtrArray) matches = g_ptr_array_new_with_free_func((GDestroyNotify)frame_match_free);
    for (size_t i = 0; selection->view == VIEW_WALL && i < G_N_ELEMENTS(stack_states); i++)
        g_ptr_array_add(matches, frame_match_new(profile, stack_states[i].frames));
    for (size_t i = 0; selection->has_values && i < selection->rows->len; i++) {
        const Row *row = selection->rows->pdata[i];
        const Thread *thread = profile_thread(profile, row->thread);
        double *seconds = thread_times_of(times, thread->os_id ? thread->os_id : -thread->id,
                                          profile_name(profile, thread->name));
        seconds[state_of_row(selection, row, matches)] += (double)row->value / 1e9;
    }
}

void thread_times_add_all(ThreadTimes *times, const ThreadTimes *more)
{
    for (size_t i = 0; i < more->threads->len; i++) {
        const OneThread *thread = more->threads->pdata[i];
        double *seconds = thread_times_of(times, thread->id, thread->pool);
        for (size_t state = 0; state < THREAD_STATE_COUNT; state++)
            seconds[state] += thread->seconds[state];
    }
}

double thread_times_longest(const ThreadTimes *times)
{
    double longest = 0;
    for (size_t i = 0; i < times->threads->len; i++) {
        double sum = 0;
        for (size_t state = 0; state < THREAD_STATE_COUNT; state++)
            sum += ((const OneThread *)times->threads->pdata[i])->seconds[state];
        longest = MAX(longest, sum);
    }
    return longest;
}

static double active_seconds(const PoolTimes *pool)
{
    return pool->seconds[THREAD_RUNNING] + pool->seconds[THREAD_LOCKED] + pool->seconds[THREAD_IO];
}

static int compare_pools(const void *left, const void *right)
{
    const PoolTimes *a = left;
    const PoolTimes *b = right;
    if (active_seconds(a) != active_seconds(b))
        return active_seconds(a) > active_seconds(b) ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void pool_times_clear(void *pool)
{
    g_free(((PoolTimes *)pool)->name);
}

GArray *thread_times_by_pool(const ThreadTimes *times)
{
    GArray *pools = g_array_new(FALSE, FALSE, sizeof(PoolTimes));
    g_array_set_clear_func(pools, pool_times_clear);
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < times->threads->len; i++) {
        const OneThread *thread = times->threads->pdata[i];
        if (!g_hash_table_contains(places, thread->pool)) {
            g_hash_table_insert(places, thread->pool, GUINT_TO_POINTER(pools->len));
            PoolTimes fresh = {g_strdup(thread->pool)};
            g_array_append_val(pools, fresh);
        }
        PoolTimes *pool = &g_array_index(
            pools, PoolTimes, GPOINTER_TO_UINT(g_hash_table_lookup(places, thread->pool)));
        pool->threads++;
        for (size_t state = 0; state < THREAD_STATE_COUNT; state++)
            pool->seconds[state] += thread->seconds[state];
    }
    g_array_sort(pools, compare_pools);
    return pools;
}

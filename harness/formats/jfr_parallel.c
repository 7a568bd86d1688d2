#include "formats/jfr_parallel.h"

#include "base/parallel.h"

typedef struct {
    JfrFile *file;
    const JfrChunkWork *work;
    void *context;

    GMutex mutex;
    GCond turn_taken;
    size_t next_chunk;
    size_t turn;
} Reading;

static size_t claim_chunk(Reading *reading)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->mutex);
    return reading->next_chunk++;
}

static void await_turn(Reading *reading, size_t index)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->mutex);
    while (reading->turn != index)
        g_cond_wait(&reading->turn_taken, &reading->mutex);
}

static void pass_turn(Reading *reading)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->mutex);
    reading->turn++;
    g_cond_broadcast(&reading->turn_taken);
}

static void *read_chunks(void *data)
{
    Reading *reading = data;
    const JfrChunkWork *work = reading->work;
    g_autoptr(JfrChunk) chunk = jfr_chunk_new();
    void *state = work->new_state();
    for (size_t index; (index = claim_chunk(reading)) < reading->file->headers->len;) {
        g_autoptr(GError) damage = NULL;
        bool sound = jfr_chunk_begin(chunk, reading->file, index, &damage) &&
                     work->scan(state, chunk, reading->context, &damage);
        await_turn(reading, index);
        if (sound)
            work->merge(state, chunk, reading->context);
        else
            jfr_file_lose_chunk(reading->file, index, damage->message);
        pass_turn(reading);
        jfr_chunk_release(chunk);
    }
    work->free_state(state);
    return NULL;
}

void jfr_read_in_parallel(JfrFile *file, const JfrChunkWork *work, void *context)
{
    Reading reading = {file, work, context};
    g_mutex_init(&reading.mutex);
    g_cond_init(&reading.turn_taken);
    parallel_run(file->headers->len, read_chunks, &reading);
    g_cond_clear(&reading.turn_taken);
    g_mutex_clear(&reading.mutex);
}

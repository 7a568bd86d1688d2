/* Chunks are scanned on all cores, and then take turns, in file order, to add to the profile. That
 * keeps the profile's numbers the same however many cores there are. */
#include "base/parallel.h"
#include "profile/jfr_spans.h"
#include "profile/jfr_views.h"

typedef struct {
    JfrFile *file;
    ScanRules rules;
    JfrViews *views;

    GMutex mutex;
    GCond turn_taken;
    size_t next_chunk;
    size_t turn;
} Reading;

static size_t claim_chunk(Reading *reading)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->mutex);
    return reading->next_chunk++;
}

static void await_turn(Reading *reading, size_t index)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->mutex);
    while (reading->turn != index)
        g_cond_wait(&reading->turn_taken, &reading->mutex);
}

static void pass_turn(Reading *reading)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&reading->mutex);
    reading->turn++;
    g_cond_broadcast(&reading->turn_taken);
}

static void *read_chunks(void *data)
{
    Reading *reading = data;
    g_autoptr(JfrChunk) chunk = jfr_chunk_new();
    g_autoptr(Scan) scan = scan_new();
    for (size_t index; (index = claim_chunk(reading)) < reading->file->headers->len;) {
        g_autoptr(GError) damage = NULL;
        bool sound = jfr_chunk_begin(chunk, reading->file, index, &damage) &&
                     scan_chunk(scan, chunk, &reading->rules, &damage);
        await_turn(reading, index);
        if (sound)
            jfr_views_add_chunk(reading->views, chunk, scan);
        else
            jfr_file_lose_chunk(reading->file, index, damage->message);
        pass_turn(reading);
        jfr_chunk_release(chunk);
    }
    return NULL;
}

bool collect_jfr(Collector *collector, const MappedFile *contents, GError **error)
{
    const Query *query = collector->query;
    g_autoptr(JfrFile) file = jfr_file_new(contents, error);
    if (!file)
        return false;
    g_autoptr(GArray) spans = query->within_spans ? jfr_spans_read(file, query, error) : NULL;
    if (query->within_spans && !spans)
        return false;

    ScanRules rules = {
        .query = query,
        .window = collector_cover(collector, file->start_ns, file->end_ns),
        .ready_ns = collector_wants(collector, VIEW_STARTUP) ? collector->input->ready_ns : 0,
        .split_batches = collector->input->measured_window || query->time_step_ns,
        .spans = spans,
    };
    g_autoptr(JfrViews) views = jfr_views_new(collector, rules.window);
    Reading reading = {file, rules, views};
    g_mutex_init(&reading.mutex);
    g_cond_init(&reading.turn_taken);
    parallel_run(file->headers->len, read_chunks, &reading);
    g_cond_clear(&reading.turn_taken);
    g_mutex_clear(&reading.mutex);

    if (!jfr_file_check_usable(file, error))
        return false;
    for (size_t i = 0; i < file->damage->len; i++)
        g_ptr_array_add(collector->profile->warnings, g_strdup(file->damage->pdata[i]));
    return jfr_views_finish(views, error);
}

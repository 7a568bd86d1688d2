/* Everything that is read from a run directory, each file once. Nothing in it depends on where the
 * directory is, except the paths of its inputs and `run->path`. */
#pragma once

#include "profile/findings.h"
#include "profile/latency.h"
#include "record/run_series.h"
#include "verdict/thread_allocation.h"

typedef struct {
    const char *name;
    const char *role;
    bool is_profiled;
    const Input *recording;             /* one of the profile's inputs, or NULL */
    const JvmFacts *facts;              /* of the recording, or NULL */
    const ThreadAllocation *allocation; /* of the recording, or NULL */
    /* In the window, with its series: from the GC log, else from the recording, else NULL. */
    const GcActivity *gc;
    GcReport *gc_log; /* NULL without a usable one */
} NodeData;

typedef struct {
    const char *name;
    bool is_load;
    GPtrArray *nodes;     /* NodeData */
    bool has_latency_log; /* the manifest lists one */
    Latencies *latencies; /* of the whole intervals in the window; NULL without a usable log */
} RoleData;

typedef struct {
    RunDirectory *run;
    bool has_window; /* without one, the profile and the logs are read whole */
    Stretch window;
    GPtrArray *roles; /* RoleData, in the manifest's order; jobs are left out */
    RunSeries *series;

    /* All recordings; it may have no inputs. It has the views of flame_graphs_query and
     * diagnosis_query, threads, dotted and normalized names, and moments at `time_step_ns`, which
     * is 0 without a window. */
    Profile *profile;
    int64_t time_step_ns;
    Diagnosis *diagnosis;
    GPtrArray *warnings; /* a line for each file that is damaged or missing */

    JvmWatch *jvm_watch;
    AllocationWatch *allocation_watch;
} RunData;

/* `views` holds VIEW_BITs to read besides those that results need. Only a manifest that cannot be
 * used is an error. */
RunData *run_data_read(const char *path, unsigned views, GError **error);
void run_data_free(RunData *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunData, run_data_free)

/* NULL if there is none of that name. */
const RoleData *run_data_role(const RunData *data, const char *name);

/* A member of the manifest, or NULL. */
static inline const json_t *run_data_manifest(const RunData *data, const char *key)
{
    return json_object_get(data->run->manifest, key);
}

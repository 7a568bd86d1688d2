/* The set of flame graph pages for a recording or a run: for each view that has events, VIEW.html,
 * VIEW_threads.html and VIEW_classify.html. */
#pragma once

#include "profile/call_tree.h"
#include "profile/read.h"

#define RUN_GRAPHS_FOLDER "flamegraphs"
#define CLUSTER_GRAPHS_FOLDER "cluster"

/* What the default set needs: cpu, wall, alloc, lock and start-up, with threads. */
Query flame_graphs_query(void);

typedef struct {
    TreeShape shape;      /* what all the graphs have in common */
    const char *run_path; /* for the merged graphs below; NULL outside a run */
    bool by_role;         /* flamegraphs/ROLE/ */
    bool whole_cluster;   /* flamegraphs/cluster/, with the roles as root frames */
} GraphSet;

/* Writes into <name>-flamegraphs/ beside each input, on all cores. Adds the pages' paths to
 * `written`, an array that frees its strings. */
bool flame_graphs_write(const Profile *profile, const GraphSet *set, GPtrArray *written,
                        GError **error);

/* All of a run's graphs, cut to its window, in one pass over each recording; allocations are in
 * bytes and locks in time. A recording that cannot be read is a line in `warnings`, an array that
 * frees its strings. To share the pass with other work, read the profile with at least
 * flame_graphs_query and call flame_graphs_write. */
bool flame_graphs_write_run(const RunDirectory *run, GPtrArray *written, GPtrArray *warnings,
                            GError **error);

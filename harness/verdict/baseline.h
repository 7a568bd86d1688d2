/* The runs that a relative gate compares with. */
#pragma once

#include "verdict/run_store.h"

enum {
    /* Of a folder, the newest are used. */
    MOST_BASELINE_RUNS = 20
};

typedef struct {
    GPtrArray *runs;     /* StoredRun, borrowed from their store */
    bool is_paired;      /* with the new runs, by position */
    bool needs_noise;    /* one run, which shows none, cannot fail a gate */
    char *problem;       /* why it is of no use, or NULL */
    json_t *acceptances; /* NULL unless it is a history */
    const StoredRun *judged;
} Baseline;

/* A run, or the comparable runs of a folder that came before the one to be judged. Only a damaged
 * accepted.json is an error. */
Baseline *baseline_find(RunStore *store, const char *path, const StoredRun *judged, GError **error);

/* Runs that the caller knows to be comparable. */
Baseline *baseline_of_runs(GPtrArray *runs, bool is_paired);

void baseline_free(Baseline *baseline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Baseline, baseline_free)

typedef struct {
    GPtrArray *runs;
    GPtrArray *earlier; /* of the level before, which tell only of the noise; or NULL */
    bool is_restarted;  /* a new normal was accepted after them */
} BaselineRuns;

/* In a history they are those of the metric's normal level, so a regression does not become the
 * baseline by lasting. */
BaselineRuns baseline_runs_for(const Baseline *baseline, const char *metric);

/* The same for the part of a metric that a method has, which may shift while the whole does not. */
BaselineRuns baseline_runs_for_method(const Baseline *baseline, const char *metric,
                                      const char *method);
void baseline_runs_clear(BaselineRuns *runs);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BaselineRuns, baseline_runs_clear)

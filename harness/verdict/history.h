/* What a folder of runs shows over time. docs/history.md describes it. */
#pragma once

#include "verdict/movers.h"
#include "verdict/ruling.h"
#include "verdict/trend.h"

enum {
    /* With fewer usable runs, a shift cannot be seen. */
    FEWEST_HISTORY_RUNS = 2 * LASTING_COUNT,
    /* A group whose last run is older, beside the newest of all, raises no alarm. */
    RETIRED_AFTER_DAYS = 14,
};

/* The shifts of one group that begin with the same run. */
typedef struct {
    GPtrArray *shifts;      /* Shift: the one that tells most comes first */
    GPtrArray *movers;      /* Mover; NULL if they were not looked for, or no stacks were kept */
    GPtrArray *differences; /* sentences: what else in the subject changed at that run */
} Episode;

/* The runs of one spec on comparable hosts. */
typedef struct {
    const GPtrArray *runs; /* StoredRun, the oldest first */
    size_t usable_count;
    bool is_retired;
    const char *host;       /* in words */
    const char *difference; /* from the previous group of its spec; or NULL */
    GPtrArray *trends;      /* Trend */
    GPtrArray *episodes;    /* Episode, the oldest first */
} HistoryGroup;

typedef struct {
    const char *const *metrics; /* patterns, ended by NULL; if there are none, the watched ones */
    size_t attributed;          /* for how many episodes the methods are looked for */
    const char *spec;           /* to name in commands, or NULL for each run's own */
} HistoryOptions;

typedef struct {
    Pool *pool;
    const char *folder;
    HistoryOptions options;
    const GPtrArray *runs; /* all that were found, those with faults too */
    GPtrArray *groups;     /* HistoryGroup, the one with the newest run first */
    GPtrArray *rulings;    /* Ruling, for each metric of each group that is not retired */
} History;

/* It borrows its arguments. A pattern that matches no metric is an error. */
History *history_make(RunStore *store, const char *folder, const GPtrArray *runs,
                      const json_t *acceptances, HistoryOptions options, GError **error);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

static inline StoredRun *group_last_run(const HistoryGroup *group)
{
    return group->runs->pdata[group->runs->len - 1];
}

static inline const Shift *episode_lead(const Episode *episode)
{
    return episode->shifts->pdata[0];
}

/* The runs between which the shift lies, at 95%. */
static inline StoredRun *shift_last_good(const Shift *shift)
{
    size_t index = shift->point.earliest - 1;
    while (isnan(shift->trend->values[index]))
        index--;
    return shift_run(shift, index);
}

static inline StoredRun *shift_first_bad(const Shift *shift)
{
    size_t index = shift->point.latest;
    while (isnan(shift->trend->values[index]))
        index++;
    return shift_run(shift, index);
}

/* "+8.1% (+6.2% to +10.0%), from 103 us to 111 us" */
char *shift_size_text(const Shift *shift);

/* Commands for a shell. The first is NULL unless a regression lies between two commits. */
char *history_bisect_command(const History *history, const Shift *shift);
char *history_accept_command(const History *history, const Shift *shift);

/* Lines on an episode: its range of commits, its methods and what to do. */
char *history_episode_details(const History *history, const Episode *episode);

/* The runs at which a commit, or the run of that label, is to be accepted: one in each group. */
GPtrArray *history_runs_to_accept(const History *history, const char *name, GError **error);

/* "3f2a9c1d0e", or the label of a run without a commit. */
char *stored_run_short_name(const StoredRun *run);

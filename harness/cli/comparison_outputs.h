/* Gates on the runs of a comparison, and its files for CI systems. */
#pragma once

#include "cli/arguments.h"
#include "report/gates_view.h"
#include "verdict/comparison.h"

typedef struct {
    const Comparison *comparison;
    const GPtrArray *runs; /* StoredRun; none in a comparison of files */
    GPtrArray *base;
    const GPtrArray *gates; /* GateResult */
} JudgedComparison;

/* Judges the new side's runs against the base's, and adds "gates" to `answer`, unless `list` is
 * NULL. The result belongs to the comparison. */
JudgedComparison *comparison_judge_gates(const Comparison *comparison, const GateList *list,
                                         json_t *answer, GError **error);

/* Prints the gates, and writes the files that the options ask for. */
bool comparison_write_outputs(const Arguments *arguments, const JudgedComparison *judged,
                              GError **error);

/* Fails with the exit code of the worse of the comparison's verdict and its gates'. */
bool comparison_conclude(const JudgedComparison *judged, GError **error);

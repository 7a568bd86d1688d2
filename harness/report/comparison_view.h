/* A comparison in words, as JSON and as a page. docs/comparing.md describes them. */
#pragma once

#include <stdio.h>

#include "spec/metric_kinds.h"
#include "verdict/comparison.h"
#include "verdict/ruling.h"

enum {
    COMPARISON_FORMAT = 1
};

extern const char *const comparison_verdict_names[];

/* "server CPU per message" */
char *metric_label(const char *name);

/* Tables leave out what is zero on both sides, unless it has to be cleared. */
static inline bool metric_has_row(const MetricChange *metric)
{
    return metric->is_primary || metric->base != 0 || metric->new != 0;
}

static inline UnitText metric_value_text(double value, const char *unit)
{
    return metric_format("", unit, value);
}

/* "+5.8% (3.1 to 8.5)" of the base's cost, or where that says little "+12 ns (3 ns to 21 ns)". */
char *change_text(const MetricChange *metric, Interval added);

/* "+12 ns (3 ns to 21 ns)" */
char *culprit_added_text(const Comparison *comparison, const Culprit *culprit);

/* "5.1 us in Foo.bar, called from Baz.qux" */
char *culprit_text(const Comparison *comparison, const Culprit *culprit);

/* The one sentence that says what was found; the verdict's word is not part of it. */
char *comparison_headline(const Comparison *comparison);

/* What the methods' own costs differ by most, whatever the evidence: {role, kind, frame, base,
 * new}.
 */
json_t *comparison_largest_differences(const Comparison *comparison);

json_t *comparison_to_json(const Comparison *comparison);
void comparison_print(const Comparison *comparison, FILE *out);

/* The verdict for a CI system. It belongs to the comparison. */
Ruling *comparison_ruling(const Comparison *comparison);

/* `gates` is an array of Ruling, which may be empty. */
void comparison_append_markdown(GString *out, const Comparison *comparison, const char *title,
                                const GPtrArray *gates);

/* `answer` is the JSON, with whatever the caller has added to it. */
bool comparison_page_write(const char *path, const Comparison *comparison, const json_t *answer,
                           GError **error);

static inline const char *culprit_unit(const Comparison *comparison, const Culprit *culprit)
{
    return comparison->basis == IN_SAMPLES ? "1" : resource_infos[culprit->counts->resource].unit;
}

/* The gates that are to be judged, with the allow-list of the gate `logs`. */
#pragma once

#include "spec/gate.h"
#include "spec/spec.h"

typedef struct {
    Section section;
    GRegex *pattern;
    GRegex *exception; /* or NULL */
    const char *reason;
    const char *const *roles;
    bool is_outside_window;
} AllowedLog;

extern const Field allowed_log_fields[];

typedef struct {
    GPtrArray *gates;        /* of Gate */
    GPtrArray *allowed_logs; /* of AllowedLog */
} GateList;

/* The spec's gates and then `more`, which ends with NULL, all checked against the metrics that a
 * run of the spec will have. The list belongs to the spec. */
bool gate_list_of_spec(const Spec *spec, const char *const *more, GateList *list, GError **error);

/* That a run of the spec will have these metrics, ended by NULL, for a comparison to clear. */
bool spec_check_metrics(const Spec *spec, const char *const *names, GError **error);

/* For a run that exists, whose metrics are `units`. The gates are `given`, or if there are none
 * those of the spec. Only the spec's gates and allow-list are read; `spec_name` may be NULL. */
bool gate_list_load(Pool *pool, const char *spec_name, const char *const *given, GHashTable *units,
                    GateList *list, GError **error);

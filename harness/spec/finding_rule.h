/* The rules that a spec adds to `diagnose`, under its `findings` key. */
#pragma once

#include "spec/fields.h"

typedef enum {
    RULE_CPU,
    RULE_WALL,
    RULE_ALLOC,
    RULE_LOCK,
    RULE_IO,
} RuleView;

typedef struct {
    Section section;
    const char *title;
    const char *remedy;
    RuleView view;
    const char *const *frames;
    const char *const *pools;
    double percent;
} FindingRule;

extern const char *const rule_views[];
extern const Field finding_rule_fields[];

/* What the field table cannot say of an array of FindingRule. */
bool finding_rules_check(const GPtrArray *rules, GError **error);

/* The rules for some operands of `diagnose`: those of each run's spec, and the shipped ones for
 * anything else; `files` are laid over them. Both lists end with NULL. The array belongs to the
 * pool. */
GPtrArray *finding_rules_load(Pool *pool, const char *const *operands, const char *const *files,
                              GError **error);

/* The stacks that results.json keeps of a role, so that the cost of any method or package can be
 * worked out after the recordings are gone. docs/results.md describes the form. */
#pragma once

#include "base/json.h"
#include "profile/selection.h"

enum {
    /* A profile with more stacks is thinned out evenly. */
    KEPT_STACKS_LIMIT = 5000
};

typedef struct {
    uint32_t start; /* in `frames` */
    uint32_t depth;
    double share;
} KeptStack;

typedef struct {
    GPtrArray *names; /* sorted; with the suffix of their type, as in a collapsed stack */
    GArray *frames;   /* uint32_t, each an index in `names`; a stack's go from its root */
    GArray *stacks;   /* KeptStack */
    double samples;   /* that the shares are as exact as */
    char *text;       /* holds the names */
} KeptStacks;

json_t *kept_stacks_to_json(const Selection *selection);

/* NULL if it is absent or damaged. */
KeptStacks *kept_stacks_from_json(const json_t *json);

/* The same from the inflated text, which it takes over. */
KeptStacks *kept_stacks_parse(char *text);

void kept_stacks_free(KeptStacks *kept);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KeptStacks, kept_stacks_free)

static inline Stack kept_stack(const KeptStacks *kept, size_t index)
{
    const KeptStack *stack = &g_array_index(kept->stacks, KeptStack, index);
    return (Stack){&g_array_index(kept->frames, uint32_t, stack->start), stack->depth};
}

/* The share of the stacks that have a frame of the method, class or package. Its package may be
 * left out, and * and ? are wildcards. */
double kept_stacks_share(const KeptStacks *kept, const char *pattern);

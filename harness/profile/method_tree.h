/* A call tree to be read as a table: every node has both samples and value, the heaviest comes
 * first, and the root can be one method. (call_tree.h is the tree that a flame graph draws.) */
#pragma once

#include "profile/frame_match.h"
#include "profile/labels.h"
#include "profile/selection.h"

/* All zeros gives the whole tree by method, with the threads merged. */
typedef struct {
    Grouping by; /* one of frames */
    bool per_thread;
    bool per_category;
    /* If set, a path begins at the outermost matching frame, so recursion is counted once, and
     * stacks without one are left out. */
    const FrameMatch *anchor;
    bool callers;  /* paths run towards the stack's root: from the anchor, or else from the leaf */
    unsigned skip; /* frames dropped at the root of each stack */

    /* Each hides nodes unless it is 0. A hidden node stays in its parent's total. */
    double min_share;
    unsigned max_depth;
    unsigned max_nodes; /* the heaviest are kept */
} MethodTreeOptions;

typedef struct {
    const char *name;
    uint32_t depth; /* 0 for a root; the parent is the nearest earlier node of less depth */
    bool is_first;  /* among the siblings that are shown */
    bool is_last;
    Weight self; /* the samples in which this frame was the one running */
    Weight total;
} MethodNode;

typedef struct {
    MethodNode *nodes; /* depth first */
    size_t node_count;
    size_t hidden_count;
    Labels *labels; /* owns the nodes' names */
} MethodTree;

MethodTree *method_tree_build(const Selection *selection, const MethodTreeOptions *options);
void method_tree_free(MethodTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MethodTree, method_tree_free)

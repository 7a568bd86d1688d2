/* The stacks of all the flame graphs in a page, held once. web/stack-table.js reads them:
 *
 *     const table = new StackTable(await pageData("stacks"));
 *     const samples = new Samples(table, whatPageStacksSamplesReturned);
 */
#pragma once

#include "profile/call_tree.h"
#include "report/page.h"

typedef struct PageStacks PageStacks;

/* Unless it is for several trees, it takes one. */
PageStacks *page_stacks_new(bool for_several_trees);
void page_stacks_free(PageStacks *stacks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PageStacks, page_stacks_free)

/* All zeros gives every stack, without times. */
typedef struct {
    double min_percent; /* siblings that are narrower become one frame, "[narrow frames]" */
    /* With the moments of the tree's view, samples have times, from the origin and rounded down
     * to a tick. Earlier ones count as at the origin. */
    const GArray *moments;
    int64_t origin_ns;
    unsigned tick_ms;
} SampleEncoding;

/* Takes in a tree's stacks, root first even if it is reversed, and returns its samples. The tree
 * may be freed afterwards. */
json_t *page_stacks_samples(PageStacks *stacks, const CallTree *tree,
                            const SampleEncoding *encoding);

/* What the tree's weights mean: a Measure of web/units.js. For values for each message, divide its
 * "scale" by their number and set "per". */
json_t *page_measure(const CallTree *tree);

/* Adds the stacks, and the style and palette that web/flame-graph.js needs. */
void page_add_flame_graphs(GString *page, PageStacks *stacks, DataPacking packing);

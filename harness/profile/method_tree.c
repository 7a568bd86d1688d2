#include "profile/method_tree.h"

#include <string.h>

#include "base/key_map.h"

/* Node 0 stands above the roots, so 0 also means "none" in the links. */
typedef struct {
    uint32_t label;
    uint32_t parent;
    uint32_t depth; /* 1 for a root */
    uint32_t first_child;
    uint32_t next_sibling;
    Weight self;
    Weight total;
} Node;

typedef struct {
    const Selection *selection;
    const MethodTreeOptions *options;
    Labels *labels;
    GArray *nodes;
    KeyMap children; /* a parent above a label -> the child */
} Builder;

static Node *node_at(const Builder *builder, uint32_t index)
{
    return &g_array_index(builder->nodes, Node, index);
}

static uint32_t descend(Builder *builder, uint32_t parent, uint32_t label, const Row *row)
{
    uint64_t key = (uint64_t)parent << 32 | label;
    uint32_t child = (uint32_t)key_map_get(&builder->children, key);
    if (!child) {
        Node node = {label, parent, node_at(builder, parent)->depth + 1};
        child = builder->nodes->len;
        g_array_append_val(builder->nodes, node);
        key_map_set(&builder->children, key, child);
    }
    weight_add(&node_at(builder, child)->total, row);
    return child;
}

static void add_callees(Builder *builder, uint32_t node, const Row *row, Stack stack, uint32_t from)
{
    const uint32_t *labels = labels_of_frames(builder->labels, builder->options->by);
    for (uint32_t i = from; i < stack.depth; i++)
        node = descend(builder, node, labels[stack.frames[i]], row);
    weight_add(&node_at(builder, node)->self, row);
}

static void add_callers(Builder *builder, uint32_t node, const Row *row, Stack stack, uint32_t from)
{
    const uint32_t *labels = labels_of_frames(builder->labels, builder->options->by);
    const Profile *profile = builder->selection->profile;
    node = descend(builder, node, labels[stack.frames[from]], row);
    if (profile_frame(profile, stack.frames[from])->name ==
        profile_frame(profile, stack.frames[stack.depth - 1])->name)
        weight_add(&node_at(builder, node)->self, row);
    while (from-- > 0)
        node = descend(builder, node, labels[stack.frames[from]], row);
}

static void add_row(Builder *builder, const Row *row)
{
    const MethodTreeOptions *options = builder->options;
    Stack stack = profile_stack(builder->selection->profile, row->stack);
    uint32_t skipped = MIN(options->skip, stack.depth);
    stack = (Stack){stack.frames + skipped, stack.depth - skipped};
    uint32_t anchor = options->anchor ? frame_match_find(options->anchor, stack) : 0;
    if (options->anchor && anchor == stack.depth)
        return;

    uint32_t node = 0;
    if (options->per_thread)
        node = descend(builder, node, labels_of_row(builder->labels, BY_THREAD, row), row);
    if (options->per_category)
        node = descend(builder, node, labels_of_row(builder->labels, BY_CATEGORY, row), row);
    if (stack.depth == 0)
        add_callees(builder, descend(builder, node, labels_add(builder->labels, "[no stack]"), row),
                    row, stack, 0);
    else if (options->callers)
        add_callers(builder, node, row, stack, options->anchor ? anchor : stack.depth - 1);
    else
        add_callees(builder, node, row, stack, anchor);
}

/* A parent sorts before its children, so any start of this order is a tree. */
static int compare_nodes(const void *left, const void *right, void *data)
{
    const Builder *builder = data;
    const Node *a = node_at(builder, *(const uint32_t *)left);
    const Node *b = node_at(builder, *(const uint32_t *)right);
    uint64_t of_a = selection_measure(builder->selection, a->total);
    uint64_t of_b = selection_measure(builder->selection, b->total);
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return strcmp(labels_text(builder->labels, a->label), labels_text(builder->labels, b->label));
}

/* Links the nodes that are to be shown to their parents, and gives their number. */
static size_t link_shown_nodes(Builder *builder)
{
    const MethodTreeOptions *options = builder->options;
    g_autoptr(GArray) shown = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    /* With an anchor the question is about that method, however small it is in the whole. */
    double whole = 0;
    for (uint32_t i = 1; i < builder->nodes->len; i++)
        if (node_at(builder, i)->parent == 0)
            whole += (double)selection_measure(builder->selection, node_at(builder, i)->total);
    for (uint32_t i = 1; i < builder->nodes->len; i++) {
        const Node *node = node_at(builder, i);
        double measure = (double)selection_measure(builder->selection, node->total);
        if (measure >= options->min_share * whole &&
            (!options->max_depth || node->depth <= options->max_depth))
            g_array_append_val(shown, i);
    }
    g_array_sort_with_data(shown, compare_nodes, builder);
    size_t count = options->max_nodes ? MIN(options->max_nodes, shown->len) : shown->len;
    for (size_t i = count; i-- > 0;) {
        uint32_t index = g_array_index(shown, uint32_t, i);
        Node *parent = node_at(builder, node_at(builder, index)->parent);
        node_at(builder, index)->next_sibling = parent->first_child;
        parent->first_child = index;
    }
    return count;
}

/* Without recursion, since a stack may be 65,536 frames deep. */
static uint32_t next_depth_first(const Builder *builder, uint32_t index)
{
    if (node_at(builder, index)->first_child)
        return node_at(builder, index)->first_child;
    while (index && !node_at(builder, index)->next_sibling)
        index = node_at(builder, index)->parent;
    return node_at(builder, index)->next_sibling;
}

MethodTree *method_tree_build(const Selection *selection, const MethodTreeOptions *options)
{
    g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
    Builder builder = {selection, options, labels_new(selection->profile), nodes};
    for (size_t i = 0; i < selection->rows->len; i++)
        add_row(&builder, selection->rows->pdata[i]);
    key_map_clear(&builder.children);

    size_t count = link_shown_nodes(&builder);
    MethodTree *tree = g_new(MethodTree, 1);
    *tree = (MethodTree){g_new(MethodNode, count + 1), 0, nodes->len - 1 - count, builder.labels};
    for (uint32_t i = next_depth_first(&builder, 0); i; i = next_depth_first(&builder, i)) {
        const Node *node = node_at(&builder, i);
        tree->nodes[tree->node_count++] = (MethodNode){
            .name = labels_text(tree->labels, node->label),
            .depth = node->depth - 1,
            .is_first = node_at(&builder, node->parent)->first_child == i,
            .is_last = !node->next_sibling,
            .self = node->self,
            .total = node->total,
        };
    }
    return tree;
}

void method_tree_free(MethodTree *tree)
{
    if (!tree)
        return;
    g_free(tree->nodes);
    labels_free(tree->labels);
    g_free(tree);
}

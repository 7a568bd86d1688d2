#include "report/collapsed.h"

#include <inttypes.h>
#include <string.h>

#include "base/saturate.h"
#include "profile/java_names.h"

/* What is known of a node on the way from the root to the current one. */
typedef struct {
    size_t line_length;
    uint32_t twin;       /* the baseline's node for the same stack, or NO_NODE */
    uint32_t twin_child; /* the first of its children that may still be matched */
} Level;

/* Children are in the same order in both trees, so each is passed over once. */
static uint32_t find_twin(const CallTree *tree, const TreeNode *node, const CallTree *baseline,
                          Level *parent)
{
    while (parent->twin != NO_NODE && parent->twin_child < baseline->nodes[parent->twin].end) {
        const TreeNode *other = &baseline->nodes[parent->twin_child];
        int order = strcmp(baseline->names[other->name], tree->names[node->name]);
        if (!order)
            order = (int)frame_type_merged(other->type) - (int)frame_type_merged(node->type);
        if (order >= 0)
            return order ? NO_NODE : parent->twin_child;
        parent->twin_child = other->end;
    }
    return NO_NODE;
}

/* A line break in a thread's name would start a stack of its own. */
static void append_frame(GString *line, const char *name, FrameType type)
{
    size_t start = line->len;
    g_string_append(line, name);
    for (char *at = line->str + start; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    g_string_append(line, frame_suffixes[type]);
}

void write_collapsed(FILE *out, const CallTree *tree, const GraphOptions *options)
{
    const CallTree *baseline = options->baseline;
    uint64_t min_total =
        (uint64_t)saturate_to_int64((double)tree->nodes->total * options->min_percent / 100);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree Level *levels = g_new(Level, tree->max_depth + 1);
    levels[0] = (Level){0, baseline ? 0 : NO_NODE, 1};
    for (uint32_t i = 1; i < tree->node_count;) {
        const TreeNode *node = &tree->nodes[i];
        i = node->total < min_total ? node->end : i + 1;
        if (node->total < min_total)
            continue;
        Level *parent = &levels[node->depth - 1];
        g_string_truncate(line, parent->line_length);
        if (node->depth > 1)
            g_string_append_c(line, ';');
        append_frame(line, tree->names[node->name], node->type);
        uint32_t twin = baseline ? find_twin(tree, node, baseline, parent) : NO_NODE;
        levels[node->depth] = (Level){line->len, twin, twin + 1};
        if (!node->self)
            continue;
        fwrite(line->str, 1, line->len, out);
        if (baseline)
            fprintf(out, " %" PRIu64, twin == NO_NODE ? 0 : baseline->nodes[twin].self);
        fprintf(out, " %" PRIu64 "\n", node->self);
    }
}

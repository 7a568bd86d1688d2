#include "verdict/kept_stacks.h"

#include <inttypes.h>
#include <math.h>
#include <zlib.h>

#include "base/text.h"
#include "profile/frame_match.h"
#include "profile/java_names.h"
#include "profile/stable_stacks.h"

enum {
    MOST_TEXT_BYTES = 64 << 20,
    MOST_FRAMES = 16 << 20,
};

static char *lasting_name(const Profile *profile, const Frame *frame)
{
    g_autofree char *stable = stable_name(profile_name(profile, frame->name));
    g_autofree char *name = text_printable(*stable ? stable : "[unknown]");
    return g_strconcat(name, frame_suffixes[frame_type_merged(frame->type)], NULL);
}

/* Adds the names to `sorted`, and gives for each of the profile's frames the place of its own. */
static uint32_t *rank_frames(const Selection *selection, GPtrArray *sorted)
{
    const Profile *profile = selection->profile;
    g_autoptr(GPtrArray) of_frames = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(of_frames, (int)profile->frames.count);
    for (size_t i = 0; i < selection->rows->len; i++) {
        Stack stack = profile_stack(profile, ((const Row *)selection->rows->pdata[i])->stack);
        for (const uint32_t *frame = stack.frames; frame < stack.frames + stack.depth; frame++) {
            if (of_frames->pdata[*frame])
                continue;
            char *name = lasting_name(profile, profile_frame(profile, *frame));
            of_frames->pdata[*frame] = name;
            g_ptr_array_add(sorted, g_strdup(name));
        }
    }
    g_ptr_array_sort(sorted, text_compare_items);
    uint32_t *ranks = g_new0(uint32_t, of_frames->len + 1);
    for (size_t i = 0; i < of_frames->len; i++) {
        /* Among equal names the search always ends at the same one. */
        void **found = of_frames->pdata[i]
                           ? bsearch(&of_frames->pdata[i], sorted->pdata, sorted->len,
                                     sizeof(char *), text_compare_items)
                           : sorted->pdata;
        ranks[i] = (uint32_t)(found - sorted->pdata);
    }
    return ranks;
}

typedef struct {
    Stack stack;
    uint64_t weight;
} WeighedStack;

static uint32_t shared_depth(const uint32_t *ranks, Stack a, Stack b)
{
    uint32_t depth = 0;
    while (depth < a.depth && depth < b.depth && ranks[a.frames[depth]] == ranks[b.frames[depth]])
        depth++;
    return depth;
}

static int compare_stacks(const void *left, const void *right, void *data)
{
    const uint32_t *ranks = data;
    Stack a = ((const WeighedStack *)left)->stack;
    Stack b = ((const WeighedStack *)right)->stack;
    uint32_t depth = shared_depth(ranks, a, b);
    if (depth == a.depth || depth == b.depth)
        return (a.depth > b.depth) - (a.depth < b.depth);
    return ranks[a.frames[depth]] < ranks[b.frames[depth]] ? -1 : 1;
}

/* Sorted by their names, each once. */
static GArray *distinct_stacks(const Selection *selection, uint32_t *ranks)
{
    const Profile *profile = selection->profile;
    g_autofree uint64_t *weights = g_new0(uint64_t, profile->stacks.count + 1);
    for (size_t i = 0; i < selection->rows->len; i++) {
        const Row *row = selection->rows->pdata[i];
        weights[row->stack] += selection_measure(selection, (Weight){row->samples, row->value});
    }
    GArray *stacks = g_array_new(FALSE, FALSE, sizeof(WeighedStack));
    for (uint32_t i = 0; i < profile->stacks.count; i++)
        if (weights[i])
            g_array_append_vals(stacks, &(WeighedStack){profile_stack(profile, i), weights[i]}, 1);
    g_array_sort_with_data(stacks, compare_stacks, ranks);
    WeighedStack *all = (WeighedStack *)stacks->data;
    unsigned count = 0;
    for (size_t i = 0; i < stacks->len; i++) {
        if (count && compare_stacks(&all[count - 1], &all[i], ranks) == 0)
            all[count - 1].weight += all[i].weight;
        else
            all[count++] = all[i];
    }
    return g_array_set_size(stacks, count);
}

/* Systematic sampling. The stacks below one caller are neighbours, so its share stays within one
 * part in the limit. */
static void thin_out(GArray *stacks, double total)
{
    double passed = 0;
    uint64_t taken = 0;
    for (size_t i = 0; i < stacks->len; i++) {
        WeighedStack *stack = &g_array_index(stacks, WeighedStack, i);
        passed += (double)stack->weight;
        stack->weight = (uint64_t)llround(passed / total * KEPT_STACKS_LIMIT) - taken;
        taken += stack->weight;
    }
}

/* Writes the names that the stacks use, and gives for each rank the number of its line. */
static uint32_t *append_names(GString *text, const GPtrArray *names, const GArray *stacks,
                              const uint32_t *ranks)
{
    uint32_t *lines = g_new0(uint32_t, names->len + 1);
    for (size_t i = 0; i < stacks->len; i++) {
        const WeighedStack *each = &g_array_index(stacks, WeighedStack, i);
        for (size_t k = 0; each->weight && k < each->stack.depth; k++)
            lines[ranks[each->stack.frames[k]]] = 1;
    }
    uint32_t count = 0;
    for (size_t i = 0; i < names->len; i++) {
        if (!lines[i])
            continue;
        lines[i] = count++;
        g_string_append_c(g_string_append(text, names->pdata[i]), '\n');
    }
    g_string_append_c(text, '\n');
    return lines;
}

static void append_stacks(GString *text, const GArray *stacks, const uint32_t *ranks,
                          const uint32_t *lines)
{
    Stack previous = {0};
    for (size_t i = 0; i < stacks->len; i++) {
        const WeighedStack *each = &g_array_index(stacks, WeighedStack, i);
        if (!each->weight)
            continue;
        uint32_t shared = shared_depth(ranks, previous, each->stack);
        g_string_append_printf(text, "%" PRIu64 " %u", each->weight, shared);
        for (size_t k = shared; k < each->stack.depth; k++)
            g_string_append_printf(text, " %u", lines[ranks[each->stack.frames[k]]]);
        g_string_append_c(text, '\n');
        previous = each->stack;
    }
}

json_t *kept_stacks_to_json(const Selection *selection)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree uint32_t *ranks = rank_frames(selection, names);
    g_autoptr(GArray) stacks = distinct_stacks(selection, ranks);
    uint64_t samples = selection->total.samples;
    if (stacks->len > KEPT_STACKS_LIMIT) {
        thin_out(stacks, (double)selection_measure(selection, selection->total));
        samples = KEPT_STACKS_LIMIT;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree uint32_t *lines = append_names(text, names, stacks, ranks);
    append_stacks(text, stacks, ranks, lines);

    uLongf size = compressBound(text->len);
    g_autofree Bytef *deflated = g_malloc(size);
    if (compress(deflated, &size, (const Bytef *)text->str, text->len) != Z_OK)
        g_error("out of memory");
    g_autofree char *base64 = g_base64_encode(deflated, size);
    return json_pack("{s:I, s:I, s:s}", "samples", (json_int_t)samples, "bytes",
                     (json_int_t)text->len, "zlib", base64);
}

static bool take_number(char **at, uint64_t *number)
{
    if (!g_ascii_isdigit(**at))
        return false;
    *number = g_ascii_strtoull(*at, at, 10);
    *at += **at == ' ';
    return true;
}

static bool take_stack(KeptStacks *kept, char **at, KeptStack *stack)
{
    KeptStack previous = *stack;
    uint64_t weight = 0;
    uint64_t shared = 0;
    if (!take_number(at, &weight) || !weight || !take_number(at, &shared) ||
        shared > previous.depth || kept->frames->len > MOST_FRAMES)
        return false;
    *stack = (KeptStack){kept->frames->len, (uint32_t)shared, (double)weight};
    g_array_set_size(kept->frames, stack->start + stack->depth);
    uint32_t *frames = (uint32_t *)kept->frames->data;
    memcpy(frames + stack->start, frames + previous.start, shared * sizeof *frames);
    for (uint64_t name = 0; take_number(at, &name); stack->depth++) {
        if (name >= kept->names->len)
            return false;
        g_array_append_vals(kept->frames, &(uint32_t){(uint32_t)name}, 1);
    }
    return *(*at)++ == '\n';
}

KeptStacks *kept_stacks_parse(char *text)
{
    g_autoptr(KeptStacks) kept = g_new(KeptStacks, 1);
    *kept = (KeptStacks){g_ptr_array_new(), g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), 64),
                         g_array_new(FALSE, FALSE, sizeof(KeptStack)), NAN, text};
    char *at = text;
    for (char *end; (end = strchr(at, '\n')) && end > at; at = end + 1) {
        *end = '\0';
        if (!g_utf8_validate(at, -1, NULL))
            return NULL;
        g_ptr_array_add(kept->names, at);
    }
    if (*at++ != '\n')
        return NULL;
    double total = 0;
    for (KeptStack stack = {0}; *at; total += stack.share) {
        if (!take_stack(kept, &at, &stack))
            return NULL;
        g_array_append_val(kept->stacks, stack);
    }
    for (size_t i = 0; i < kept->stacks->len; i++)
        g_array_index(kept->stacks, KeptStack, i).share /= total;
    return total > 0 ? g_steal_pointer(&kept) : NULL;
}

KeptStacks *kept_stacks_from_json(const json_t *json)
{
    const char *base64 = json_get_text(json, "zlib");
    double bytes = json_get_number(json, "bytes");
    double samples = json_get_number(json, "samples");
    if (!base64 || !(bytes > 0 && bytes <= MOST_TEXT_BYTES && samples >= 1))
        return NULL;
    size_t deflated_size = 0;
    g_autofree guchar *deflated = g_base64_decode(base64, &deflated_size);
    uLongf size = (uLongf)bytes;
    g_autofree char *text = g_malloc0(size + 1);
    if (uncompress((Bytef *)text, &size, deflated, deflated_size) != Z_OK)
        return NULL;
    KeptStacks *kept = kept_stacks_parse(g_steal_pointer(&text));
    if (kept)
        kept->samples = samples;
    return kept;
}

void kept_stacks_free(KeptStacks *kept)
{
    if (!kept)
        return;
    g_ptr_array_unref(kept->names);
    g_array_unref(kept->frames);
    g_array_unref(kept->stacks);
    g_free(kept->text);
    g_free(kept);
}

double kept_stacks_share(const KeptStacks *kept, const char *pattern)
{
    static const char *const forms[][2] = {{"", ""}, {"*.", ""}, {"", ".*"}, {"*.", ".*"}};
    g_autofree bool *matches = g_new0(bool, kept->names->len + 1);
    for (size_t form = 0; form < G_N_ELEMENTS(forms); form++) {
        g_autofree char *whole = g_strconcat(forms[form][0], pattern, forms[form][1], NULL);
        for (size_t i = 0; i < kept->names->len; i++) {
            const char *typed = kept->names->pdata[i];
            const char *suffix = g_str_has_suffix(typed, "]") ? g_strrstr(typed, "_[") : NULL;
            g_autofree char *name =
                g_strndup(typed, suffix ? (size_t)(suffix - typed) : strlen(typed));
            matches[i] = matches[i] || frame_name_matches(whole, name);
        }
    }
    double share = 0;
    for (size_t i = 0; i < kept->stacks->len; i++) {
        Stack stack = kept_stack(kept, i);
        if (frame_match_find(&(FrameMatch){matches, true}, stack) < stack.depth)
            share += g_array_index(kept->stacks, KeptStack, i).share;
    }
    return share;
}

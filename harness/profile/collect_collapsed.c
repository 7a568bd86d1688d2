/* Collapsed stacks: lines of "root;caller;leaf COUNT". */
#include "base/error.h"
#include "profile/collector.h"

typedef struct {
    const char *start;
    const char *end;
} Text;

typedef struct {
    Collector *collector;
    Interner spellings;         /* of frames */
    GArray *frames_by_spelling; /* uint32_t */
    GArray *stack;              /* uint32_t */
} Reader;

static Text trimmed(Text text)
{
    while (text.start < text.end && g_ascii_isspace(*text.start))
        text.start++;
    while (text.start < text.end && g_ascii_isspace(text.end[-1]))
        text.end--;
    return text;
}

/* Takes the last word off a line, if it looks like a number and is not the only one. */
static bool split_count(Text *line, Text *count)
{
    const char *at = line->end;
    while (at > line->start && (g_ascii_isdigit(at[-1]) || at[-1] == '.' || at[-1] == ','))
        at--;
    if (at == line->start || at == line->end || !g_ascii_isspace(at[-1]) || !g_ascii_isdigit(*at))
        return false;
    *count = (Text){at, line->end};
    *line = trimmed((Text){line->start, at});
    return true;
}

static bool parse_count(Text text, uint64_t *count, GError **error)
{
    *count = 0;
    for (const char *at = text.start; at < text.end; at++) {
        if (!g_ascii_isdigit(*at) || *count >= INT64_MAX / 10)
            return fail_input(error, "the count '%.*s' must be a whole number, without separators",
                              (int)MIN(text.end - text.start, 40), text.start);
        *count = *count * 10 + (uint64_t)(*at - '0');
    }
    return true;
}

static uint32_t frame_of(Reader *reader, const char *text, size_t length)
{
    Profile *profile = reader->collector->profile;
    uint32_t spelling = interner_add(&reader->spellings, text, length);
    if (spelling == reader->frames_by_spelling->len) {
        uint32_t frame = profile_add_frame(
            profile, frame_from_text(profile, text, length, reader->collector->query->style));
        g_array_append_val(reader->frames_by_spelling, frame);
    }
    return g_array_index(reader->frames_by_spelling, uint32_t, spelling);
}

static bool add_stack(Reader *reader, Text frames, Text count, GError **error)
{
    Row row = {0};
    if (!parse_count(count, &row.samples, error))
        return false;
    uint32_t *stack = (uint32_t *)reader->stack->data;
    size_t depth = 0;
    for (const char *at = frames.start; at < frames.end; at++) {
        const char *end = memchr(at, ';', (size_t)(frames.end - at));
        end = end ? end : frames.end;
        if (depth == MAX_STACK_DEPTH)
            return collector_refuse_depth(reader->collector, error);
        stack[depth++] = frame_of(reader, at, (size_t)(end - at));
        at = end;
    }
    row.stack = profile_add_stack(reader->collector->profile, stack, depth);
    if (row.samples)
        collector_add(reader->collector, collector_only_view(reader->collector), row, 0);
    return true;
}

/* Lines end as the first one does: in a line feed, or in a carriage return alone. */
static char line_ending(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    while (at < end && *at == '\r')
        at++;
    return at < end && *at != '\n' ? '\r' : '\n';
}

static bool read_lines(Reader *reader, const MappedFile *contents, GError **error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *at = (const char *)contents->data;
    const char *end = at + contents->size;
    const uint8_t *released = contents->data;
    if (contents->size >= 3 && memcmp(at, byte_order_mark, 3) == 0)
        at += 3;
    char ending = line_ending(at, end);
    size_t stacks = 0;
    for (size_t number = 1; at < end; number++) {
        const char *newline = memchr(at, ending, (size_t)(end - at));
        Text line = trimmed((Text){at, newline ? newline : end});
        Text count = {0};
        at = newline ? newline + 1 : end;
        if (line.start == line.end || *line.start == '#')
            continue;
        if (split_count(&line, &count)) {
            if (!add_stack(reader, line, count, error))
                return fail_context(error, "%s:%zu", contents->name, number);
            stacks++;
        } else if (stacks && newline) {
            return fail_input(error, "%s:%zu: the line does not end in a space and a count",
                              contents->name, number);
        } else if (stacks) {
            collector_warn(reader->collector, "line %zu, the last, has no count and is left out",
                           number);
        }
        mapped_file_release_behind(contents, &released, (const uint8_t *)at);
    }
    return stacks || fail_input(error,
                                "%s is not a JFR recording, a pprof file, an .hpl log or "
                                "collapsed stacks",
                                contents->name);
}

bool collect_collapsed(Collector *collector, const MappedFile *contents, GError **error)
{
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) stack = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), MAX_STACK_DEPTH);
    Reader reader = {collector, .frames_by_spelling = frames, stack};
    bool read = collector_refuse_bounds(collector, error) && read_lines(&reader, contents, error);
    interner_clear(&reader.spellings);
    collector->profile->available |= VIEW_BIT(collector_only_view(collector));
    return read;
}

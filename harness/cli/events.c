#include "base/terminal.h"
#include "base/units.h"
#include "cli/question_options.h"
#include "report/event_groups_view.h"
#include "report/event_list_view.h"
#include "report/figures.h"

#define DEFAULT_PERCENTILES "50,90,99"
enum {
    TABLE_ROWS = 50,
    STACK_DEPTH = 5, /* as in `jfr print` */
};

static bool is_grouped(const Arguments *arguments)
{
    return arguments_has(arguments, "group-by") || arguments_has(arguments, "value");
}

static bool check_combination(const Arguments *arguments, GError **error)
{
    if (arguments_has(arguments, "csv") && arguments_has(arguments, "json"))
        return fail_input(error, "give --csv or --json, not both");
    if (is_grouped(arguments) && arguments_has(arguments, "fields"))
        return fail_input(error,
                          "--fields is for single events; groups show the --group-by fields");
    if (!is_grouped(arguments) && arguments_has(arguments, "percentiles"))
        return fail_input(error, "--percentiles needs --group-by or --value");
    return true;
}

static EventListing choose_listing(const Arguments *arguments)
{
    EventFormat format = arguments_has(arguments, "json")  ? EVENTS_JSON
                         : arguments_has(arguments, "csv") ? EVENTS_CSV
                                                           : EVENTS_TABLE;
    JfrForm form = format == EVENTS_TABLE                ? JFR_FORM_READABLE
                   : arguments_has(arguments, "seconds") ? JFR_FORM_SECONDS
                                                         : JFR_FORM_EXACT;
    int depth = format == EVENTS_TABLE && !is_grouped(arguments) ? 1 : STACK_DEPTH;
    return (EventListing){
        .format = format,
        .style = {form, (size_t)arguments_integer(arguments, "stack-depth", depth)},
        .limit =
            (size_t)arguments_integer(arguments, "limit", format == EVENTS_TABLE ? TABLE_ROWS : 0),
    };
}

static void note_omitted(EventFormat format, uint64_t omitted)
{
    if (format == EVENTS_TABLE)
        figures_print_omitted(omitted, 0);
    else if (format == EVENTS_CSV && omitted)
        terminal_note("%s more rows are past --limit.", units_count((double)omitted).text);
}

static bool print_groups(const Arguments *arguments, EventSource *source, EventFilter *filter,
                         GError **error)
{
    EventListing listing = choose_listing(arguments);
    const char *value = arguments_text(arguments, "value");
    const char *sort = arguments_text(arguments, "sort");
    Statistic order = {value ? STATISTIC_SUM : STATISTIC_COUNT};
    if (sort && !statistic_parse(sort, &order, error))
        return fail_context(error, "--sort");
    g_autoptr(GArray) percentiles = question_percentiles(arguments, DEFAULT_PERCENTILES, error);
    if (!percentiles)
        return false;
    /* Rounded keys would merge groups. */
    if (listing.style.form == JFR_FORM_READABLE)
        listing.style.form = JFR_FORM_EXACT;
    g_auto(GStrv) keys = question_words(arguments, "group-by");
    g_autoptr(EventGroups) groups =
        event_groups_read(source, filter, (const char *const *)keys, value, listing.style, error);
    if (!groups)
        return false;
    if (order.kind != STATISTIC_COUNT && !groups->value)
        return fail_input(error, "--sort %s needs --value, as the events have no duration", sort);
    event_groups_sort(groups, order);
    size_t shown = figures_shown(groups->groups->len, listing.limit);
    event_groups_print(groups, listing.format, percentiles, shown);
    note_omitted(listing.format, groups->groups->len - shown);
    return true;
}

static bool print_list(const Arguments *arguments, EventSource *source, EventFilter *filter,
                       GError **error)
{
    const char *sort_name = arguments_text(arguments, "sort");
    g_autoptr(EventField) sort = sort_name ? event_field_new(source, sort_name, error) : NULL;
    if (sort_name && !sort)
        return fail_context(error, "--sort");
    if (sort && !sort->is_number)
        return fail_input(error, "--sort: '%s' is not a number, a time or a span", sort_name);
    g_auto(GStrv) names = question_words(arguments, "fields");
    g_autoptr(GPtrArray) fields = event_fields_new(source, (const char *const *)names, error);
    if (!fields)
        return fail_context(error, "--fields");

    EventListing listing = choose_listing(arguments);
    listing.sort = sort;
    listing.fields = fields->len ? fields : NULL;
    uint64_t omitted = 0;
    if (!event_list_print(&listing, source, filter, &omitted, error))
        return false;
    note_omitted(listing.format, omitted);
    return true;
}

static bool run_events(const Arguments *arguments, GError **error)
{
    g_auto(ProfileRequest) request = {0};
    if (!check_combination(arguments, error) || !profile_request_parse(arguments, &request, error))
        return false;
    g_autoptr(GPtrArray) inputs =
        question_inputs(arguments, arguments_operands(arguments), RUN_RECORDINGS, error);
    g_auto(GStrv) types = question_words(arguments, "type");
    g_autoptr(EventSource) source =
        inputs ? event_source_open(inputs, (const char *const *)types, &request.query, error)
               : NULL;
    g_autoptr(EventFilter) filter =
        source ? event_filter_new(source, arguments_list(arguments, "where"), error) : NULL;
    if (!filter)
        return false;
    event_filter_set_frames(filter, request.shape.include, request.shape.exclude);
    bool is_printed = is_grouped(arguments) ? print_groups(arguments, source, filter, error)
                                            : print_list(arguments, source, filter, error);
    question_print_damage(event_source_damage(source));
    return is_printed;
}

static const Option options[] = {
    {"type", OPTION_LIST, "NAMES", "Event types: jdk.SocketRead, SocketRead or 'Socket*' (all)",
     'e'},
    {"fields", OPTION_LIST, "FIELDS", "What to show: duration,thread,thrownClass.name", 'f'},
    {"where", OPTION_LIST, "TEST", "Only events that pass: 'duration>10ms', 'path~\\.log$'", 'w'},
    {"include", OPTION_LIST, "REGEX", "Only events with a frame whose whole name matches", 'I'},
    {"exclude", OPTION_LIST, "REGEX", "No event with such a frame", 'X'},
    {"group-by", OPTION_LIST, "FIELDS", "Count and measure the events that agree in these", 'g'},
    {"value", OPTION_TEXT, "FIELD", "What to measure in groups (duration)"},
    {"percentiles", OPTION_LIST, "LIST", "Of that value (" DEFAULT_PERCENTILES ")"},
    {"sort", OPTION_TEXT, "KEY", "Greatest first: a field, or for groups count, sum, max, p99..."},
    {"limit", OPTION_INTEGER, "N", "At most N rows; 0 for all (50 in a table, else all)"},
    {"stack-depth", OPTION_INTEGER, "N", "Frames of each stack (5; in a table of events, 1)"},
    {"seconds", OPTION_FLAG, NULL, "In CSV and JSON, spans as numbers of seconds, not as PT0.5S"},
    {"csv", OPTION_FLAG, NULL, "Print CSV"},
    {0},
};

const Command events_command = {
    .name = "events",
    .operands = "PATH...",
    .min_operands = 1,
    .max_operands = ANY_OPERANDS,
    .summary = "List, filter and group the JFR events of any type",
    .details =
        "A PATH is a JFR recording, a folder or a run; 'summary' lists the types in it. Besides\n"
        "its own fields, every event has eventType, thread, recording and details.\n\n"
        "  events app.jfr -e JavaExceptionThrow -g thrownClass\n"
        "  events app.jfr -e 'Socket*' -w 'duration>20ms' --sort duration\n"
        "  events app.jfr --lock -g thread\n"
        "  events app.jfr -e FileWrite -g path --value bytesWritten",
    .options = {options, event_view_options, input_options, json_options},
    .read_only = true,
    .run = run_events,
};

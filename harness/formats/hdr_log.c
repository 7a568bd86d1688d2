#include "formats/hdr_log.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "formats/line_reader.h"

static const double year_seconds = 365 * 86400.0;
/* Beyond this a time in nanoseconds would not fit 64 bits once three of them are added. */
static const double latest_seconds = 3e9;

typedef struct {
    HdrChooser choose;
    void *context;
    double start_seconds; /* NAN until known, as is the base */
    double base_seconds;
    bool is_log; /* a header or an interval has been seen */
} LogState;

static bool take_seconds(char **at, char separator, double *seconds)
{
    char *end = NULL;
    *seconds = g_ascii_strtod(*at, &end);
    if (end == *at || *end != separator || !(fabs(*seconds) < latest_seconds))
        return false;
    *at = end + 1;
    return true;
}

static bool read_comment(LogState *log, char *text, GError **error)
{
    bool is_start = g_str_has_prefix(text, "#[StartTime:");
    bool is_base = g_str_has_prefix(text, "#[BaseTime:");
    log->is_log |= is_start || is_base || g_str_has_prefix(text, "#[Histogram log");
    if (!is_start && !is_base)
        return true;
    char *at = strchr(text, ':') + 1;
    double *seconds = is_start ? &log->start_seconds : &log->base_seconds;
    if (!take_seconds(&at, ' ', seconds) && !take_seconds(&at, ']', seconds))
        return fail_input(error, "expected seconds since the epoch, with a decimal point");
    return true;
}

/* Without a BaseTime, stamps over a year before the StartTime count from it, as in Java. */
static void settle_clock(LogState *log, double stamp)
{
    if (isnan(log->start_seconds))
        log->start_seconds = stamp + (isnan(log->base_seconds) ? 0 : log->base_seconds);
    if (isnan(log->base_seconds))
        log->base_seconds = stamp < log->start_seconds - year_seconds ? log->start_seconds : 0;
}

static bool read_interval(LogState *log, char *at, GError **error)
{
    HdrInterval interval = {0};
    if (g_str_has_prefix(at, "Tag=") && strchr(at, ',')) {
        interval.tag = at + strlen("Tag=");
        at = strchr(at, ',');
        *at++ = '\0';
    }
    double stamp = 0;
    double length = 0;
    bool has_times = take_seconds(&at, ',', &stamp) && take_seconds(&at, ',', &length);
    /* The third field is the greatest value in a unit of the writer's choice: of no use. */
    char *payload = has_times && length >= 0 ? strchr(at, ',') : NULL;
    if (!payload || strchr(++payload, ','))
        return fail_input(error, "expected [Tag=TAG,]START,LENGTH,MAX,HISTOGRAM, with commas "
                                 "between the fields and decimal points in the numbers");
    settle_clock(log, stamp);
    interval.start_ms = llround((log->base_seconds + stamp) * 1e3);
    interval.end_ms = interval.start_ms + llround(length * 1e3);
    interval.log_start_ms = llround(log->start_seconds * 1e3);
    log->is_log = true;

    HdrHistogram *into = NULL;
    if (!log->choose(&interval, &into, log->context, error))
        return false;
    if (!into)
        return true;
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(payload, &size);
    return hdr_histogram_add_encoded(into, bytes, size, error);
}

static bool read_line(LogState *log, Line *line, GError **error)
{
    char *text = g_strstrip(line->text);
    if (*text == '#')
        return read_comment(log, text, error);
    if (g_str_has_prefix(text + (*text == '"'), "StartTimestamp")) {
        log->is_log = true;
        return true;
    }
    /* Every payload begins "HIST", or "DHIST" for doubles. */
    bool is_banner = !log->is_log && !strstr(text, "HIST");
    if (!*text || is_banner)
        return true;
    if (line->is_cut)
        return fail_input(error, "the line is longer than the limit of 1 MiB");
    return read_interval(log, text, error);
}

/* The writer ends every interval with a newline, but an editor may drop the last. */
static bool is_unfinished(const LogState *log, const Line *line)
{
    const char *comma = strrchr(line->text, ',');
    if (!line->is_open || !log->is_log || *line->text == '#' || *line->text == '"')
        return false;
    size_t size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(comma ? comma + 1 : "", &size);
    g_autoptr(HdrHistogram) trial = hdr_histogram_new();
    return !hdr_histogram_add_encoded(trial, bytes, size, NULL);
}

bool hdr_log_read(const char *path, HdrChooser choose, void *context, bool *was_cut, GError **error)
{
    g_autoptr(LineReader) reader = line_reader_open(path, error);
    if (!reader)
        return false;
    LogState log = {choose, context, .start_seconds = NAN, .base_seconds = NAN};
    bool is_empty = true;
    *was_cut = false;
    for (Line *line; (line = line_reader_next(reader)); is_empty = false) {
        if (is_unfinished(&log, line))
            *was_cut = true;
        else if (!read_line(&log, line, error))
            return fail_context(error, "%s:%" G_GUINT64_FORMAT, path, line->number);
    }
    if (!line_reader_check(reader, error))
        return false;
    if (!log.is_log && !is_empty)
        return fail_input(error, "%s is not an HdrHistogram interval log", path);
    return true;
}

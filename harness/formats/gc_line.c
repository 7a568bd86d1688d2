#include "formats/gc_line.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* Each take_ function moves *at past what it read, and leaves it alone if that is not there. They
 * are written out because strtod and GDateTime would take most of the time of a large log. */

static inline bool take(const char **at, const char *word)
{
    size_t i = 0;
    for (; word[i]; i++)
        if ((*at)[i] != word[i])
            return false;
    *at += i;
    return true;
}

static inline bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool take_integer(const char **at, int64_t *value)
{
    const char *end = *at;
    for (*value = 0; is_digit(*end) && end - *at < 18; end++)
        *value = *value * 10 + (*end - '0');
    if (end == *at || is_digit(*end))
        return false;
    *at = end;
    return true;
}

/* JVMs print a decimal comma in some locales, and never group thousands. */
static bool take_decimal(const char **at, double *value)
{
    int64_t whole = 0;
    if (!take_integer(at, &whole))
        return false;
    *value = (double)whole;
    if ((**at != '.' && **at != ',') || !is_digit((*at)[1]))
        return true;
    double scale = 1;
    for ((*at)++; is_digit(**at); (*at)++) {
        *value = *value * 10 + (**at - '0');
        scale *= 10;
    }
    *value /= scale;
    return true;
}

/* Times stay under a limit so that their sums and differences cannot overflow. */
static bool take_duration(const char **at, int64_t *ns)
{
    const char *end = *at;
    double value = 0;
    if (!take_decimal(&end, &value))
        return false;
    double unit_ns = take(&end, "ms") || take(&end, " msec")  ? 1e6
                     : take(&end, "s") || take(&end, " secs") ? 1e9
                     : take(&end, "ns")                       ? 1
                                                              : NAN;
    if (!(value * unit_ns < 4e18))
        return false;
    /* In two parts, since a double cannot hold the nanoseconds since the epoch. */
    int64_t whole = (int64_t)value;
    *ns = whole * (int64_t)unit_ns + (int64_t)((value - (double)whole) * unit_ns + 0.5);
    *at = end;
    return true;
}

/* "17M", "722.62M", and with what may follow: "2M(61M)", "40M(62%)". */
static bool take_size(const char **at, double *bytes)
{
    static const char units[] = "BKMGT";
    const char *end = *at;
    double value = 0;
    const char *unit = take_decimal(&end, &value) && *end ? strchr(units, *end++) : NULL;
    if (!unit)
        return false;
    *bytes = value * (double)(INT64_C(1) << 10 * (unit - units));
    if (*end == '(') {
        end += strspn(end, "(0123456789.,%BKMGT");
        take(&end, ")");
    }
    *at = end;
    return true;
}

static bool take_heap_change(const char **at, GcLine *line)
{
    const char *end = *at;
    double before = 0;
    double after = 0;
    /* Docker's JSON log files escape the arrow. */
    if (!take_size(&end, &before) || !(take(&end, "->") || take(&end, "-\\u003e")) ||
        !take_size(&end, &after))
        return false;
    line->heap_before_bytes = before;
    line->heap_after_bytes = after;
    *at = end;
    return true;
}

/* Days from 1970-01-01, counted in years that begin in March so that a leap day comes last. */
static int64_t days_since_epoch(int64_t year, int64_t month, int64_t day)
{
    year -= month <= 2;
    int64_t day_of_year = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
    return year * 365 + year / 4 - year / 100 + year / 400 + day_of_year - 719468;
}

/* 2027-01-01T23:59:24.495+0000 */
static bool parse_date(const char *at, int64_t *epoch_ns)
{
    int64_t year = 0, month = 0, day = 0, hour = 0, minute = 0, zone = 0;
    double second = 0;
    if (!(take_integer(&at, &year) && take(&at, "-") && take_integer(&at, &month) &&
          take(&at, "-") && take_integer(&at, &day) && take(&at, "T") && take_integer(&at, &hour) &&
          take(&at, ":") && take_integer(&at, &minute) && take(&at, ":") &&
          take_decimal(&at, &second)))
        return false;
    int sign = take(&at, "+") ? 1 : take(&at, "-") ? -1 : 0;
    if (!sign || !take_integer(&at, &zone) || year < 1970 || year > 2095 || month > 12 ||
        day > 31 || hour > 23 || minute > 59 || !(second < 61) || zone > 2359)
        return false;
    int64_t minutes = (days_since_epoch(year, month, day) * 24 + hour) * 60 + minute -
                      sign * (zone / 100 * 60 + zone % 100);
    *epoch_ns = minutes * INT64_C(60000000000) + (int64_t)(second * 1e9 + 0.5);
    return true;
}

/* Returns whether the decorator is a list of tags that begins with gc. */
static bool read_decorator(const char *at, GcLine *line)
{
    /* The timemillis and uptimemillis decorators look alike, but no JVM has run for 30 years. */
    const int64_t longest_uptime_ns = INT64_C(1000000000000000000);
    int64_t ns = 0;
    if (take(&at, "gc"))
        return *at == ']' || *at == ',' || *at == ' ';
    if (!take_duration(&at, &ns))
        parse_date(at, &line->epoch_ns);
    else if (*at == ']' || *at == ' ')
        *(ns > longest_uptime_ns ? &line->epoch_ns : &line->uptime_ns) = ns;
    return false;
}

static void set_name(GcLine *line, const char *start, const char *end)
{
    size_t length = MIN((size_t)(end - start), sizeof line->name - 1);
    memcpy(line->name, start, length);
    line->name[length] = '\0';
}

/* NAME [BEFORE->AFTER] [DURATION], where the name ends at the first word that is a number. Returns
 * whether there was a duration. */
static bool read_figures(const char *at, GcLine *line)
{
    const char *start = at;
    while (*at && !(*at == ' ' && is_digit(at[1])))
        at++;
    set_name(line, start, at);
    take(&at, " ");
    if (take_heap_change(&at, line))
        take(&at, ",");
    /* JDK 9's early form has "(START, END)" here. */
    if (take(&at, " (") && strchr(at, ')'))
        at = strchr(at, ')') + 1;
    take(&at, " ");
    return take_duration(&at, &line->duration_ns);
}

static bool begins_with(const char *at, const char *word)
{
    return take(&at, word);
}

static bool names_native_pause(const char *at)
{
    return begins_with(at, "Incremental GC (") || begins_with(at, "Full GC (");
}

/* "Reclaimed:  -  -  0M (0%)  6M (11%)": the last column is the whole cycle's. */
static bool read_reclaimed(const char *at, GcLine *line)
{
    for (; *at; at++)
        if (*at == ' ' && is_digit(at[1]))
            take_size(&(const char *){at + 1}, &line->heap_before_bytes);
    return !isnan(line->heap_before_bytes);
}

/* What follows "GC(n) ". */
static GcLineKind read_collection(const char *at, GcLine *line)
{
    if (*at && at[1] == ':' && at[2] == ' ') /* ZGC's generation */
        at += 3;
    if (take(&at, "Pause ") || names_native_pause(at)) {
        line->is_native_image = names_native_pause(at);
        return read_figures(at, line) ? GC_LINE_PAUSE : GC_LINE_OTHER;
    }
    if (begins_with(at, "Concurrent ") || begins_with(at, "Garbage Collection ") ||
        begins_with(at, "Minor Collection ") || begins_with(at, "Major Collection ")) {
        read_figures(at, line);
        return isnan(line->heap_after_bytes) ? GC_LINE_OTHER : GC_LINE_HEAP;
    }
    return take(&at, "Reclaimed:") && read_reclaimed(at, line) ? GC_LINE_RECLAIMED : GC_LINE_OTHER;
}

static bool read_collector(const char *at, GcLine *line)
{
    static const char *const names[][2] = {
        {"G1", "G1"},
        {"Serial", "Serial"},
        {"Parallel", "Parallel"},
        {"Shenandoah", "Shenandoah"},
        {"The Z Garbage Collector", "ZGC"},
        {"Concurrent Mark Sweep", "CMS"},
        {"Epsilon", "Epsilon"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *end = at;
        if (take(&end, names[i][0]) && (!end[strspn(end, " \t")] || take(&end, "\\n"))) {
            g_strlcpy(line->name, names[i][1], sizeof line->name);
            return true;
        }
    }
    return false;
}

/* The thread's name, in brackets, may hold anything. */
static bool read_stall(const char *at, GcLine *line)
{
    const char *end = strrchr(at, ')');
    if (!end)
        return false;
    set_name(line, at, end);
    return take(&end, ") ") && take_duration(&end, &line->duration_ns);
}

static bool read_message(const char *at, GcLine *line)
{
    int64_t id = 0;
    if (take(&at, "GC(")) {
        if (!take_integer(&at, &id) || !take(&at, ") "))
            return false;
        line->id = id;
        line->kind = read_collection(at, line);
    } else if (take(&at, "Using ")) {
        line->kind = read_collector(at, line) ? GC_LINE_COLLECTOR : GC_LINE_OTHER;
    } else if (take(&at, "Allocation Stall (")) {
        line->kind = read_stall(at, line) ? GC_LINE_STALL : GC_LINE_OTHER;
    }
    return line->id >= 0 || line->kind != GC_LINE_OTHER;
}

/* Before GraalVM 23.1: "[Full GC (Cause) 262144K->84992K, 0.26 secs]", optionally with
 * "1234 msec: " after the bracket. JDK 8's lines differ in giving the heap's capacity. */
static bool read_bracketed(const char *at, GcLine *line)
{
    int64_t start_ns = 0;
    bool has_time = take_duration(&at, &start_ns) && take(&at, ": ");
    if (!names_native_pause(at) && !begins_with(at, "GC (") && !begins_with(at, "GC pause ("))
        return false;
    const char *arrow = strstr(at, "K->");
    if (!names_native_pause(at) || !arrow || arrow[3 + strspn(arrow + 3, "0123456789K")] == '(') {
        line->kind = GC_LINE_JDK8;
        return !begins_with(at, "Incremental");
    }
    if (!read_figures(at, line) || start_ns + line->duration_ns > 4e18)
        return false;
    line->kind = GC_LINE_PAUSE;
    line->is_native_image = true;
    if (has_time)
        line->uptime_ns = start_ns + line->duration_ns;
    return true;
}

static void reset(GcLine *line)
{
    line->kind = GC_LINE_OTHER;
    line->epoch_ns = line->uptime_ns = GC_NO_TIME;
    line->id = -1;
    line->name[0] = '\0';
    line->duration_ns = 0;
    line->heap_before_bytes = line->heap_after_bytes = NAN;
    line->is_native_image = false;
}

bool gc_line_parse(const char *text, GcLine *line)
{
    /* A prefix from a container runtime or a build tool has few brackets. The bound keeps the time
     * for a line proportional to its length. */
    enum {
        MOST_BRACKETS = 32
    };
    reset(line);
    if (read_message(text, line))
        return true;
    int brackets = 0;
    for (const char *at = text; brackets++ < MOST_BRACKETS && (at = strchr(at, '['));) {
        reset(line);
        if (read_bracketed(at + 1, line))
            return true;
        reset(line);
        bool is_tagged = false;
        while (*at == '[') {
            is_tagged |= read_decorator(++at, line);
            while (*at && *at != ']' && *at != '[')
                at++;
            if (!take(&at, "]"))
                break;
        }
        take(&at, " ");
        if (read_message(at, line) || is_tagged)
            return true;
    }
    reset(line);
    const char *undecorated = strstr(text, "GC(");
    return undecorated && read_message(undecorated, line);
}

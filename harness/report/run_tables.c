#include "report/run_tables.h"

#include "report/event_cells.h"
#include "spec/metric_kinds.h"

static void append_cell(GString *line, const char *text)
{
    event_cells_append_csv(line, false, text ? JFR_TEXT_STRING : JFR_TEXT_LITERAL,
                           text ? text : "");
}

static void write_rows(const GPtrArray *runs, const char *side, FILE *out)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; runs && i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        g_autoptr(GDateTime) start =
            run->start_ms ? g_date_time_new_from_unix_utc(run->start_ms / 1000) : NULL;
        g_autofree char *date = start ? g_date_time_format_iso8601(start) : NULL;
        event_cells_append_csv(g_string_truncate(line, 0), true, JFR_TEXT_STRING, run->spec);
        const char *cells[] = {run->label, side, run->commit, date, run->fault ? "false" : "true"};
        for (size_t k = 0; k < G_N_ELEMENTS(cells); k++)
            append_cell(line, cells[k]);
        size_t shared = line->len;
        for (size_t k = 0; k < run->layout->names->len; k++) {
            append_cell(g_string_truncate(line, shared), run->layout->names->pdata[k]);
            g_string_append_c(line, ',');
            if (!isnan(run->values[k]))
                g_string_append_printf(line, "%.15g", run->values[k]);
            append_cell(line, run->layout->units->pdata[k]);
            fputs(g_string_append_c(line, '\n')->str, out);
        }
    }
}

void run_table_write_csv(RunTable table, FILE *out)
{
    fputs("spec,run,side,commit,start,valid,metric,value,unit\n", out);
    write_rows(table.base, "base", out);
    write_rows(table.runs, table.base ? "new" : NULL, out);
}

/* Blanks part the fields, and a slash or an equals sign the parts of a name. */
static char *word_of(const char *text)
{
    return g_strcanon(g_strdup(text), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+", '_');
}

static void append_measurement(GString *line, const char *metric, const char *unit, double value)
{
    static const char *const familiar[][2] = {
        {"cpu_per_message", "ns/op"}, {"alloc_per_message", "B/op"}, {"rate", "msgs/s"}};
    g_autofree char *what = word_of(strchr(metric, '.') + 1);
    /* benchstat turns nanoseconds into seconds unless they are zero, which would split a table. */
    bool is_in_ns = strcmp(what, familiar[0][0]) == 0;
    g_string_append_printf(line, "\t%.10g ", is_in_ns ? value * 1e9 : value);
    for (size_t i = 0; i < G_N_ELEMENTS(familiar); i++) {
        if (strcmp(what, familiar[i][0]) == 0) {
            g_string_append(line, familiar[i][1]);
            return;
        }
    }
    char *ending = strstr(what, "_per_message");
    if (ending)
        *ending = '\0';
    g_string_append_printf(line, "%s-%s%s", what, strcmp(unit, "s") == 0 ? "sec" : unit,
                           ending ? "/op" : "");
}

/* A line for each role, on which a message is an operation. */
static void write_run(const StoredRun *run, FILE *out)
{
    g_autofree char *spec = word_of(run->spec);
    *spec = g_ascii_toupper(*spec);
    double messages = stored_run_value(run, "work.messages");
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autofree char *current = NULL;
    for (size_t i = 0; i < run->layout->names->len; i++) {
        const char *metric = run->layout->names->pdata[i];
        if (!metric_kind(metric)->is_watched || isnan(run->values[i]))
            continue;
        g_autofree char *role = metric_role(metric);
        if (g_strcmp0(role, current) != 0) {
            g_autofree char *word = word_of(role);
            g_string_append_printf(lines, "%sBenchmark%s/%s\t%.0f", current ? "\n" : "", spec, word,
                                   messages >= 1 && messages < 1e18 ? messages : 1);
            g_free(current);
            current = g_steal_pointer(&role);
        }
        append_measurement(lines, metric, metric_kind(metric)->unit, run->values[i]);
    }
    if (lines->len)
        fprintf(out, "%s\n", lines->str);
}

static void write_runs(const GPtrArray *runs, bool with_commits, FILE *out)
{
    for (size_t i = 0; i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        g_autofree char *commit = word_of(run->commit ? run->commit : "unknown");
        if (with_commits && !run->fault)
            fprintf(out, "commit: %s\n", commit);
        if (!run->fault)
            write_run(run, out);
    }
}

void run_table_write_benchmarks(RunTable table, FILE *out)
{
    fputs("Unit msgs/s better=higher\n", out);
    if (table.base) {
        fputs("side: base\n", out);
        write_runs(table.base, false, out);
        fputs("side: new\n", out);
    }
    write_runs(table.runs, table.is_history, out);
}

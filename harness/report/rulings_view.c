#include "report/rulings_view.h"

#include "base/text.h"
#include "report/encoding.h"
#include "report/markdown.h"

static const char *const signs[RULING_OUTCOME_COUNT] = {
    [RULING_SKIPPED] = "➖",
    [RULING_PASSED] = "✅",
    [RULING_NO_VERDICT] = "⚠️",
    [RULING_FAILED] = "❌",
};

void print_indented(const char *lines, const char *indent, FILE *out)
{
    g_autofree char *printable = text_printable_lines(lines);
    g_auto(GStrv) each = g_strsplit(printable, "\n", -1);
    for (char **line = each; *line; line++)
        fprintf(out, "%s%s\n", indent, *line);
}

void rulings_print(const GPtrArray *rulings, FILE *out)
{
    static const char *const words[RULING_OUTCOME_COUNT] = {"skipped", "passed", "NO VERDICT",
                                                            "FAILED"};
    static const char indent[] = "              ";
    for (size_t i = 0; i < rulings->len; i++) {
        const Ruling *ruling = rulings->pdata[i];
        g_autofree char *name = text_printable(ruling->name);
        fprintf(out, "  %-10s  %s\n", words[ruling->outcome], name);
        print_indented(ruling->message, indent, out);
        if (ruling->details)
            print_indented(ruling->details, indent, out);
    }
}

void markdown_heading(GString *out, RulingOutcome outcome, const char *title)
{
    g_string_append_printf(out, "### %s ", signs[outcome]);
    markdown_text(out, title);
    g_string_append(out, ": ");
}

static int compare_outcomes(const void *left, const void *right)
{
    return (int)(*(const Ruling *const *)right)->outcome -
           (int)(*(const Ruling *const *)left)->outcome;
}

void rulings_append_markdown(GString *out, const GPtrArray *rulings)
{
    if (!rulings->len)
        return;
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)rulings, NULL, NULL);
    g_ptr_array_sort(sorted, compare_outcomes);
    g_string_append(out, "| outcome | check | result |\n|---|---|---|\n");
    for (size_t i = 0; i < sorted->len; i++) {
        const Ruling *ruling = sorted->pdata[i];
        g_string_append_printf(out, "| %s %s | ", signs[ruling->outcome],
                               ruling_outcome_names[ruling->outcome]);
        markdown_code(out, ruling->name);
        g_string_append(out, " | ");
        markdown_text(out, ruling->message);
        g_string_append(out, " |\n");
    }
    g_string_append_c(out, '\n');
    for (size_t i = 0; i < sorted->len; i++) {
        const Ruling *ruling = sorted->pdata[i];
        if (!ruling->details)
            continue;
        if (ruling->outcome == RULING_FAILED) {
            markdown_code(out, ruling->name);
            g_string_append(out, ":\n\n");
        } else {
            markdown_fold_begin(out, ruling->name);
        }
        markdown_block(out, ruling->details);
        if (ruling->outcome != RULING_FAILED)
            markdown_fold_end(out);
    }
}

static void append_attribute(GString *xml, const char *name, const char *value)
{
    g_string_append_printf(xml, " %s=\"", name);
    append_markup_text(xml, value);
    g_string_append_c(xml, '"');
}

static void append_body(GString *xml, const Ruling *ruling)
{
    append_markup_text(xml, ruling->message);
    g_auto(GStrv) lines = g_strsplit(ruling->details ? ruling->details : "", "\n", -1);
    for (char **line = lines; *line; line++)
        append_markup_text(g_string_append_c(xml, '\n'), g_strdelimit(*line, "\t", ' '));
}

static void append_case(GString *xml, const Ruling *ruling)
{
    static const char *const elements[RULING_OUTCOME_COUNT] = {"skipped", "system-out", "error",
                                                               "failure"};
    g_string_append(xml, "    <testcase");
    append_attribute(xml, "classname", ruling->group);
    append_attribute(xml, "name", ruling->name);
    g_string_append_printf(xml, " time=\"0\">\n      <%s", elements[ruling->outcome]);
    if (ruling->outcome != RULING_PASSED)
        append_attribute(xml, "message", ruling->message);
    if (ruling->outcome > RULING_PASSED)
        append_attribute(xml, "type", ruling_outcome_names[ruling->outcome]);
    append_body(g_string_append_c(xml, '>'), ruling);
    g_string_append_printf(xml, "</%s>\n    </testcase>\n", elements[ruling->outcome]);
}

void rulings_write_junit(const GPtrArray *rulings, const char *title, FILE *out)
{
    g_autofree char *counts = g_strdup_printf(" tests=\"%u\" failures=\"%zu\" errors=\"%zu\"",
                                              rulings->len, rulings_count(rulings, RULING_FAILED),
                                              rulings_count(rulings, RULING_NO_VERDICT));
    g_autoptr(GString) xml = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    g_string_append_printf(xml, "<testsuites name=\"pprof-cluster\"%s>\n  <testsuite", counts);
    append_attribute(xml, "name", title);
    g_string_append_printf(xml, "%s skipped=\"%zu\" time=\"0\">\n", counts,
                           rulings_count(rulings, RULING_SKIPPED));
    for (size_t i = 0; i < rulings->len; i++)
        append_case(xml, rulings->pdata[i]);
    fprintf(out, "%s  </testsuite>\n</testsuites>\n", xml->str);
}

static char *command_value(const char *text, bool is_property)
{
    g_autofree char *printable = text_printable(text);
    GString *value = g_string_new(printable);
    g_string_replace(value, "%", "%25", 0);
    if (is_property) {
        g_string_replace(value, ":", "%3A", 0);
        g_string_replace(value, ",", "%2C", 0);
    }
    return g_string_free(value, FALSE);
}

void rulings_write_annotations(const GPtrArray *rulings, FILE *out)
{
    for (size_t i = 0; i < rulings->len; i++) {
        const Ruling *ruling = rulings->pdata[i];
        if (ruling->outcome < RULING_NO_VERDICT)
            continue;
        g_autofree char *title = command_value(ruling->name, true);
        g_autofree char *message = command_value(ruling->message, false);
        fprintf(out, "::%s title=%s::%s: %s\n",
                ruling->outcome == RULING_FAILED ? "error" : "warning", title,
                ruling_outcome_names[ruling->outcome], message);
    }
}

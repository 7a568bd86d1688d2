/* What arrives from containers: frames, lines and Prometheus samples. */
#include "base/lines.h"
#include "docker/frames.h"
#include "formats/prometheus.h"
#include "support/support.h"

TestSuite(streams, .timeout = 30);

static void append_line(void *text, const char *line)
{
    g_string_append_printf(text, "%s\n", line);
}

Test(streams, output_is_the_same_however_frames_and_reads_cut_it)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) sent = g_string_new(NULL);
        g_autoptr(GString) wire = g_string_new(NULL);
        for (int frames_left = g_rand_int_range(random, 1, 8); frames_left > 0; frames_left--) {
            int size = g_rand_boolean(random) ? g_rand_int_range(random, 0, 3) : 700;
            g_string_append_len(wire, (char[]){1, 0, 0, 0, 0, 0, (char)(size >> 8), (char)size}, 8);
            for (int i = 0; i < size; i++)
                g_string_append_c(sent, "ab\n"[g_rand_int_range(random, 0, 3)]);
            g_string_append_len(wire, sent->str + sent->len - size, size);
        }
        g_autoptr(GString) received = g_string_new(NULL);
        g_autoptr(Lines) lines = lines_new(append_line, received);
        Frames frames = {0};
        for (size_t at = 0, size = 0; at < wire->len; at += size) {
            size = (size_t)g_rand_int_range(random, 1, (int)MIN(wire->len - at, 20) + 1);
            frames_feed(&frames, wire->str + at, size, lines_feed, lines);
        }
        cr_assert(frames_are_whole(&frames));
        lines_feed(lines, "\n", 1);
        cr_assert_str_eq(received->str, g_string_append_c(sent, '\n')->str);
        frames_feed(&frames, "\1\0\0\0\0\0\0\2x", 9, lines_feed, lines);
        cr_assert_not(frames_are_whole(&frames));
    }
}

Test(streams, a_line_is_cut_at_a_mebibyte)
{
    g_autoptr(GString) received = g_string_new(NULL);
    g_autoptr(Lines) lines = lines_new(append_line, received);
    lines_feed(lines, keep(g_strnfill(3 << 20, 'x')), 3 << 20);
    lines_feed(lines, "\nnext\r\n", 7);
    cr_assert_eq(received->len, (1 << 20) + strlen("\nnext\n"));
    cr_assert_str_eq(lines_last(lines), "next");
}

static bool selects(const char *selector_text, const char *line, double expected)
{
    g_autoptr(PrometheusSelector) selector = prometheus_selector_parse(selector_text, NULL);
    cr_assert_not_null(selector, "%s", selector_text);
    double value = 0;
    return prometheus_select(selector, line, &value) && value == expected;
}

Test(streams, selectors_choose_as_in_promql)
{
    const char *line = "in_total{topic=\"a/load-1\",note=\"x\\\"} 5\",} 1.5e3 1700000000";
    cr_assert(selects("in_total", line, 1500));
    cr_assert(selects("in_total{ topic =~ \".*/load.*\", absent=\"\" }", line, 1500));
    cr_assert(selects("in_total{topic!=\"b\",topic!~\"load\"}", line, 1500));
    cr_assert_not(selects("in", line, 1500));
    cr_assert_not(selects("in_total{topic=~\"load\"}", line, 1500));
    cr_assert_not(selects("up", "up", 0));
    const char *refused[] = {"",    "a{b}",       "a{b=c}", "a{b==\"c\"}", "a{b=\"c\" d=\"e\"}",
                             "a b", "a{b=~\"(\"}"};
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        cr_assert_null(prometheus_selector_parse(refused[i], NULL), "%s", refused[i]);
}

Test(streams, a_series_selects_itself_whatever_its_labels_hold)
{
    static const char *const pieces[] = {"a", "\\\"", "\\\\", "\\n", "}", ",", " ", "=", "{", "#"};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 1000; round++) {
        g_autoptr(GString) value = g_string_new(NULL);
        for (int i = g_rand_int_range(random, 0, 8); i > 0; i--)
            g_string_append(value, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
        g_autofree char *series = g_strdup_printf("m{k=\"%s\"}", value->str);
        g_autofree char *other = g_strdup_printf("m{k=\"%sz\"}", value->str);
        g_autofree char *line = g_strdup_printf("%s %d", series, round);
        cr_assert(selects(series, line, round), "%s", line);
        cr_assert_not(selects(other, line, round));
    }
}

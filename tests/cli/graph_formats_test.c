#include <stdlib.h>
#include <string.h>

#include "support/support.h"

TestSuite(graph_formats, .timeout = 180);

static const char STACKS[] = "main_[j];parse_[j];hash_[i] 30\n"
                             "main_[j];parse_[j] 10\n"
                             "main_[j];say \"a\\b\";hash_[j] 5000000000\n";

static const char *converted(const char *input, const char *format, const char *output)
{
    const char *path = scratch_path(output);
    output_of(PPROF_CLUSTER("convert", "-o", format, input, path));
    return path;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* What `go tool pprof -top` says of each function, without the heading and in a fixed order. */
static const char *pprof_functions(const char *path, const char *unit)
{
    const char *top = output_of(RUN("go", "tool", "pprof", "-top", "-lines", "-nodefraction=0",
                                    "-symbolize=none", "-sample_index=0", unit, path));
    const char *rows = strstr(top, "cum%\n");
    cr_assert_not_null(rows, "%s", top);
    g_autoptr(GRegex) shares = g_regex_new("( +[0-9.e-]+%)+ *", 0, 0, NULL);
    g_autofree char *plain = g_regex_replace_literal(shares, rows + 5, -1, 0, "|", 0, NULL);
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    for (char **line = lines; *line; line++)
        g_strstrip(*line);
    qsort(lines, g_strv_length(lines), sizeof *lines, compare_lines);
    return keep(g_strjoinv("\n", lines));
}

Test(graph_formats, go_reads_pprof_plain_and_gzipped)
{
    const char *input = scratch_file("in.collapsed", STACKS);
    const char *expected = "\n0|5000000000|say \"a\\b\"\n0|5000000040|main\n10|40|parse\n"
                           "5000000030|5000000030|hash";
    cr_assert_str_eq(pprof_functions(converted(input, "pprof", "a.pprof"), "-unit=count"),
                     expected);
    const char *gzipped = converted(input, "pb.gz", "a.pb.gz");
    cr_assert_str_eq(pprof_functions(gzipped, "-unit=count"), expected);
    output_of(RUN("gzip", "--test", gzipped));
}

Test(graph_formats, pprof_has_the_functions_lines_and_threads_that_jfrconv_writes)
{
    const char *recording = shared_path("pulsar/bookie-4.0.8-jdk17.jfr");
    const char *ours = scratch_path("ours.pprof");
    const char *theirs = scratch_path("theirs.pprof");
    output_of(
        PPROF_CLUSTER("convert", "--alloc", "--total", "--threads", "--lines", recording, ours));
    output_of(RUN("java", "-jar", tool_path("jfr-converter.jar"), "--alloc", "--total", "--threads",
                  "-o", "pprof", recording, theirs));
    const char *functions = pprof_functions(ours, "-unit=B");
    assert_contains(functions, "B|byte[]\n");
    cr_assert_str_eq(functions, pprof_functions(theirs, "-unit=B"));
    const char *threads = output_of(RUN("go", "tool", "pprof", "-tags", ours));
    assert_contains(threads, "[main tid=");
    cr_assert_str_eq(threads, output_of(RUN("go", "tool", "pprof", "-tags", theirs)));
}

Test(graph_formats, cpu_samples_are_exported_as_time)
{
    /* jfrconv counts 4,039 samples, taken every 10 ms. */
    const char *recording = shared_path("pulsar/broker-4.0.8-jdk17.jfr");
    const char *pprof = converted(recording, "pprof", "a.pprof");
    assert_contains(output_of(RUN("go", "tool", "pprof", "-top", "-unit=ms", pprof)),
                    "Total samples = 40390ms");
    g_autoptr(json_t) file = json_read_file(converted(recording, "speedscope", "a.json"), NULL);
    const json_t *profile = json_array_get(json_object_get(file, "profiles"), 0);
    cr_assert_str_eq(json_get_text(profile, "unit"), "nanoseconds");
    cr_assert_eq(json_get_number(profile, "endValue"), 40.39e9);
}

Test(graph_formats, speedscope_holds_each_stack_with_its_weight)
{
    const char *path = converted(scratch_file("in.collapsed", STACKS), "speedscope", "a.json");
    g_autoptr(json_t) file = json_read_file(path, NULL);
    const json_t *frames = json_object_get(json_object_get(file, "shared"), "frames");
    const json_t *profile = json_array_get(json_object_get(file, "profiles"), 0);
    const json_t *weights = json_object_get(profile, "weights");
    g_autoptr(GString) text = g_string_new(NULL);
    size_t sample, depth;
    json_t *stack, *frame;
    json_array_foreach(json_object_get(profile, "samples"), sample, stack) {
        json_array_foreach(stack, depth, frame) {
            const json_t *named = json_array_get(frames, (size_t)json_integer_value(frame));
            g_string_append_printf(text, "%s;", json_get_text(named, "name"));
        }
        g_string_append_printf(text, "%lld\n", json_integer_value(json_array_get(weights, sample)));
    }
    cr_assert_str_eq(text->str,
                     "main;parse;10\nmain;parse;hash;30\nmain;say \"a\\b\";hash;5000000000\n");
    cr_assert_str_eq(json_get_text(profile, "unit"), "none");
    cr_assert_eq(json_get_number(profile, "endValue"), 5000000040);
}

static const char *svg_of(const char *flag, const char *value)
{
    const char *input = scratch_file("in.collapsed", "a;b 3\na;c;d 1\n");
    const char *path = scratch_path("a.svg");
    output_of(PPROF_CLUSTER("convert", "--width", "420", flag, value, input, path));
    return file_contents(path);
}

Test(graph_formats, svg_divides_its_width_by_weight)
{
    const char *svg = svg_of("--highlight", "c|d");
    assert_contains(svg, "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"420\"");
    assert_contains(svg, "b (3 samples, 75.0%)</title><rect x=\"10.0\" y=\"69\" width=\"299.0\"");
    assert_contains(svg, "<g class=\"match\"><title>d (1 sample, 25.0%)</title>"
                         "<rect x=\"310.0\" y=\"52\" width=\"99.0\"");
    assert_contains(svg, "4 samples; 25.0% matched by c|d");
}

Test(graph_formats, svg_hangs_when_reversed_unless_also_inverted)
{
    const char *root_on_top = "all (4 samples, 100.0%)</title><rect x=\"10.0\" y=\"52\"";
    assert_contains(svg_of("--reverse", "--total"), root_on_top);
    assert_contains(svg_of("--inverted", "--total"), root_on_top);
    cr_assert_null(strstr(svg_of("--reverse", "--inverted"), root_on_top));
}

Test(graph_formats, svg_leaves_out_frames_under_the_minimum_width)
{
    const char *svg = svg_of("--minwidth", "30");
    assert_contains(svg, "<title>b (");
    cr_assert_null(strstr(svg, "<title>c ("));
}

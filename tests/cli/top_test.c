#include <math.h>

#include "support/planted.h"

TestSuite(top, .timeout = 120);

static const char *stacks(void)
{
    return scratch_file(
        "app.collapsed",
        "app/Main.run_[j];app/Tree.walk_[j];app/Tree.walk_[j];app/Tree.walk_[i] 50\n"
        "app/Main.run_[j];app/Tree.walk_[j];java/util/HashMap.get_[j] 30\n"
        "app/Main.run_[j];app/io/Log.write_[j];write;vfs_write_[k] 15\n"
        "app/Main.run_[j] 5\n");
}

/* "name self/total" for each row, in order. */
static const char *rows_of(Outcome outcome)
{
    g_autoptr(json_t) answer = json_of(outcome);
    GString *text = g_string_new(NULL);
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(answer, "rows"), i, row)
        g_string_append_printf(text, "%s%s %g/%g", i ? ", " : "", json_get_text(row, "name"),
                               json_get_number(row, "self_samples"),
                               json_get_number(row, "total_samples"));
    return keep(g_string_free(text, FALSE));
}

#define ROWS(...) rows_of(PPROF_CLUSTER("top", "--json", __VA_ARGS__))

Test(top, recursion_counts_once_in_every_grouping)
{
    cr_assert_str_eq(ROWS(stacks()),
                     "app/Tree.walk 50/80, java/util/HashMap.get 30/30, vfs_write 15/15, "
                     "app/Main.run 5/100, app/io/Log.write 0/15, write 0/15");
    cr_assert_str_eq(ROWS(stacks(), "--by=class"),
                     "app/Tree 50/80, java/util/HashMap 30/30, [kernel] 15/15, app/Main 5/100, "
                     "[native] 0/15, app/io/Log 0/15");
    cr_assert_str_eq(ROWS(stacks(), "--by=Package", "--limit=2"), "app 55/100, java/util 30/30");
    cr_assert_str_eq(ROWS(stacks(), "--by=site"),
                     "app/Tree.walk 80/80, app/io/Log.write 15/15, app/Main.run 5/5");
}

Test(top, a_site_is_never_a_kernel_frame)
{
    const char *file = scratch_file(
        "jvm.collapsed", "CompileBroker::compiler_thread_loop;finish_task_switch_[k] 5\n"
                         "CompileBroker::compiler_thread_loop;PhaseChaitin::Split 4\n"
                         "java/lang/Thread.run_[j];java/lang/Thread.sleep_[j];schedule_[k] 2\n");
    cr_assert_str_eq(ROWS(file, "--by=site"), "[jit] 9/9, java/lang/Thread.sleep 2/2");
}

Test(top, sorts_filters_and_merges)
{
    cr_assert_str_eq(ROWS(stacks(), "--sort=total", "-n2"),
                     "app/Main.run 5/100, app/Tree.walk 50/80");
    cr_assert_str_eq(ROWS(stacks(), "-I", ".*Tree.*", "-X", ".*HashMap.*"),
                     "app/Tree.walk 50/50, app/Main.run 0/50");
    cr_assert_str_eq(ROWS(stacks(), scratch_file("more.collapsed", "app/Tree.walk 7\n"), "-n1"),
                     "app/Tree.walk 57/87");
}

Test(top, a_time_that_the_input_lacks_is_null)
{
    g_autoptr(json_t) answer = json_of(PPROF_CLUSTER("top", "--json", stacks()));
    cr_assert(json_is_null(json_object_get(answer, "seconds")));
    assert_contains(json_get_text(answer, "null_reason"), "does not say how long");
}

Test(top, names_cannot_command_the_terminal)
{
    const char *path = scratch_file("odd.collapsed", "main;\033[2Jcleared 3\n");
    const char *text = output_of(PPROF_CLUSTER("top", path));
    assert_contains(text, "cleared");
    cr_assert_null(strchr(text, '\033'));
}

Test(top, refuses_bad_options_by_name)
{
    const char *const cases[][2] = {
        {"--by=pakage", "did you mean 'package'?"},
        {"--sort=name", "neither self nor total"},
        {"--by=pool", "has no threads"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Outcome outcome = PPROF_CLUSTER("top", stacks(), cases[i][0]);
        cr_assert_eq(outcome.status, 2);
        assert_contains(outcome.err, cases[i][1]);
    }
}

static void add_to(json_t *sums, const char *name, double count)
{
    double earlier = json_number_value(json_object_get(sums, name));
    json_object_set_new(sums, name, json_real(earlier + count));
}

/* Every row must equal what jfrconv's collapsed stacks add up to. */
static void assert_agrees_with_jfrconv(const char *recording, const char *view, const char *detail)
{
    const char *collapsed = scratch_path("oracle.collapsed");
    output_of(
        RUN("java", "-jar", tool_path("jfr-converter.jar"), view, detail, recording, collapsed));
    g_autoptr(GRegex) suffix = g_regex_new("_\\[[ijk01]\\]|:65535", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(
        keep(g_regex_replace_literal(suffix, file_contents(collapsed), -1, 0, "", 0, NULL)), "\n",
        -1);
    g_autoptr(json_t) selves = json_object();
    g_autoptr(json_t) totals = json_object();
    for (char **line = lines; *line && **line; line++) {
        char *space = strrchr(*line, ' ');
        double count = g_ascii_strtod(space + 1, NULL);
        *space = '\0';
        g_auto(GStrv) frames = g_strsplit(*line, ";", -1);
        for (char **frame = frames; *frame; frame++) {
            if (!g_strv_contains((const char *const *)frame + 1, *frame))
                add_to(totals, *frame, count);
            add_to(selves, *frame, frame[1] ? 0 : count);
        }
    }
    g_autoptr(json_t) answer = json_of(PPROF_CLUSTER("top", "--json", view, detail, recording));
    cr_assert_gt(json_object_size(totals), 0);
    cr_assert_eq(json_array_size(json_object_get(answer, "rows")), json_object_size(totals));
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(json_object_get(answer, "rows"), i, row) {
        const char *name = json_get_text(row, "name");
        cr_assert(json_get_number(row, "self_samples") == json_get_number(selves, name), "%s",
                  name);
        cr_assert(json_get_number(row, "total_samples") == json_get_number(totals, name), "%s",
                  name);
    }
}

Test(top, agrees_with_jfrconv_on_a_broker)
{
    assert_agrees_with_jfrconv(shared_path("pulsar/broker-4.0.8-jdk17.jfr"), "--cpu", "--dot");
}

static const json_t *row_named(const json_t *answer, const char *name)
{
    return json_find(json_object_get(answer, "rows"), "name", name);
}

Test(top, tells_locks_from_idling_and_pools_from_threads_in_a_jdk_recording)
{
    const char *recording = PLANT("-XX:+UseSerialGC", "-Xmn8m", "-Dcpu=1500", "Faults", "idle",
                                  "lock", "spin", "churn");
    assert_agrees_with_jfrconv(recording, "--wall", "--lines");

    g_autoptr(json_t) pools =
        json_of(PPROF_CLUSTER("top", "--json", "--lock", "--by=pool", recording));
    cr_assert_gt(json_get_number(row_named(pools, "teller"), "self_seconds"), 0.5);
    cr_assert_null(row_named(pools, "idler"));
    cr_assert_gt(json_get_number(pools, "idle_left_out_seconds"), 0.5);
    assert_contains(ROWS("--lock", "--by=pool", "--idle", recording), "idler");
    assert_contains(ROWS("--lock", "--by=type", "-n1", recording), "Faults$Ledger");
    assert_contains(ROWS("--lock", "--by=thread", recording), "[teller-2 tid=");
    assert_contains(ROWS("--by=line", recording), "Faults.spin:");
    assert_contains(output_of(PPROF_CLUSTER("top", "--threads", recording)),
                    "Faults.spin  [spinner-1 tid=");

    const char *findings = output_of(PPROF_CLUSTER("diagnose", recording));
    assert_contains(findings, "Sites: Faults.churn");
    assert_contains(findings, "Locks: Faults$Ledger");
    assert_contains(findings, "the JDK's own samples");
}

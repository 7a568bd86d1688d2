#include <stdint.h>

#include "base/files.h"
#include "support/support.h"

TestSuite(tree, .timeout = 60);

static const char *stacks(void)
{
    return scratch_file("app.collapsed", "app/Main.run;app/Tree.walk;app/Tree.walk 50\n"
                                         "app/Main.run;app/Tree.walk;java/util/Map.get 30\n"
                                         "app/Main.run;app/Cache.load;java/util/Map.get 15\n"
                                         "app/Timer.tick;app/Tree.walk 5\n");
}

/* "depth name self/total" for each node, in order. */
static const char *nodes_of(Outcome outcome, const char *part, const char *unit)
{
    g_autoptr(json_t) answer = json_of(outcome);
    const char *self = keep(g_strconcat("self_", unit, NULL));
    const char *total = keep(g_strconcat("total_", unit, NULL));
    GString *text = g_string_new(NULL);
    size_t i = 0;
    const json_t *node = NULL;
    json_array_foreach(json_object_get(json_object_get(answer, part), "nodes"), i, node)
        g_string_append_printf(text, "%s%g %s %g/%g", i ? ", " : "", json_get_number(node, "depth"),
                               json_get_text(node, "name"), json_get_number(node, self),
                               json_get_number(node, total));
    return keep(g_string_free(text, FALSE));
}

#define NODES(part, ...) nodes_of(PPROF_CLUSTER("tree", "--json", __VA_ARGS__), part, "samples")

Test(tree, indents_only_at_forks)
{
    cr_assert_str_eq(strstr(output_of(PPROF_CLUSTER("tree", stacks())), "\n\n"),
                     "\n\n"
                     "Total  Samples   Self  Samples  Frame\n"
                     "95.0%       95   0.0%        0  ├ app/Main.run\n"
                     "80.0%       80   0.0%        0  │ ├ app/Tree.walk\n"
                     "50.0%       50  50.0%       50  │ │ ├ app/Tree.walk\n"
                     "30.0%       30  30.0%       30  │ │ └ java/util/Map.get\n"
                     "15.0%       15   0.0%        0  │ └ app/Cache.load\n"
                     "15.0%       15  15.0%       15  │   java/util/Map.get\n"
                     " 5.0%        5   0.0%        0  └ app/Timer.tick\n"
                     " 5.0%        5   5.0%        5    app/Tree.walk\n");
}

Test(tree, callers_and_callees_count_recursion_once)
{
    cr_assert_str_eq(NODES("callers", "--method=walk", stacks()),
                     "0 app/Tree.walk 55/85, 1 app/Main.run 0/80, 1 app/Timer.tick 0/5");
    cr_assert_str_eq(NODES("callees", "--callees=app.Tree.walk", stacks()),
                     "0 app/Tree.walk 5/85, 1 app/Tree.walk 50/50, 1 java/util/Map.get 30/30");
    cr_assert_str_eq(NODES("callers", "--callers=M?p.*", "--depth=2", stacks()),
                     "0 java/util/Map.get 45/45, 1 app/Tree.walk 0/30, 1 app/Cache.load 0/15");

    Outcome unknown = PPROF_CLUSTER("tree", "--method=alk", stacks());
    cr_assert_eq(unknown.status, 2);
    cr_assert_str_empty(unknown.out);
    assert_contains(unknown.err, "no sample has a method 'alk'");
}

Test(tree, hidden_nodes_stay_in_their_parents)
{
    const char *heaviest = "0 app/Main.run 0/95, 1 app/Tree.walk 0/80, 2 app/Tree.walk 50/50";
    cr_assert_str_eq(NODES("tree", "--min-share=40", stacks()), heaviest);
    cr_assert_str_eq(NODES("tree", "--limit=3", stacks()), heaviest);
    assert_contains(output_of(PPROF_CLUSTER("tree", "--limit=3", stacks())), "5 smaller or deeper");
    cr_assert_str_eq(NODES("tree", "--skip=1", "--depth=1", stacks()),
                     "0 app/Tree.walk 5/85, 0 app/Cache.load 0/15");
    cr_assert_str_eq(NODES("tree", "--reverse", "--depth=1", stacks()),
                     "0 app/Tree.walk 55/55, 0 java/util/Map.get 45/45");
}

Test(tree, takes_the_deepest_stack_allowed)
{
    g_autoptr(GString) line = g_string_new("f");
    for (int i = 1; i < 65536; i++)
        g_string_append(line, ";f");
    const char *path = scratch_file("deep.collapsed", g_string_append(line, " 1\n")->str);
    cr_assert(g_str_has_suffix(NODES("tree", path), ", 65535 f 1/1"));
}

/* Writes honest-profiler's records: b, i and l are big-endian numbers of 1, 4 and 8 bytes, each
 * given as an int, and s is a string. */
static void put(GString *log, const char *layout, ...)
{
    va_list values;
    va_start(values, layout);
    for (; *layout; layout++) {
        const char *text = *layout == 's' ? va_arg(values, const char *) : NULL;
        uint64_t number = text ? strlen(text) : (uint64_t)va_arg(values, int);
        for (int bytes = *layout == 'b' ? 1 : *layout == 'l' ? 8 : 4; bytes-- > 0;)
            g_string_append_c(log, (char)(number >> (8 * bytes)));
        g_string_append(log, text ? text : "");
    }
    va_end(values);
}

static void put_trace(GString *log, int thread, int at_ms, int line, int bci)
{
    put(log, "billl", 11, 2, thread, 1000, at_ms * 1000000);
    put(log, "biil", 21, bci, line, 2);
    put(log, "biil", 21, 3, 10, 1);
}

Test(tree, an_hpl_trace_lasts_until_the_next_on_any_thread)
{
    g_autoptr(GString) log = g_string_new(NULL);
    put_trace(log, 7, 0, 20, 4);
    put(log, "blsss", 3, 1, "Main.java", "Lapp/Main;", "run");
    put(log, "blsss", 3, 2, "Main.java", "Lapp/Main;", "step");
    put(log, "bls", 4, 7, "first");
    put(log, "bls", 4, 8, "second");
    put_trace(log, 8, 10, 20, 4);
    put_trace(log, 7, 40, 20, 9);
    put_trace(log, 7, 42, 20, 4);
    const char *path = scratch_path("log.hpl");
    cr_assert(file_write(path, log->str, (gssize)log->len, NULL));

    Outcome apart = PPROF_CLUSTER("tree", "--json", "--threads", "--lines", "--bci", path);
    cr_assert_str_eq(nodes_of(apart, "tree", "seconds"),
                     "0 [first tid=7] 0/0.014, 1 app.Main.run:10@3 0/0.014, "
                     "2 app.Main.step:20@4 0.012/0.012, 2 app.Main.step:20@9 0.002/0.002, "
                     "0 [second tid=8] 0/0.03, 1 app.Main.run:10@3 0/0.03, "
                     "2 app.Main.step:20@4 0.03/0.03");
    cr_assert_str_eq(NODES("tree", path), "0 app.Main.run 0/4, 1 app.Main.step 4/4");
    assert_contains(output_of(PPROF_CLUSTER("top", path)), "4  44.0 ms  app.Main.step");
}

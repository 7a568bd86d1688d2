/* Runs that do not end well. finish_run checks that each leaves no trace. */
#include <signal.h>
#include <sys/wait.h>

#include "system/cluster_support.h"

TestSuite(faults, .timeout = 180);

Test(faults, ctrl_c_in_the_window_keeps_the_recording_and_a_true_window)
{
    Started started = START_RUN(light_spec(), "--set", "measure.duration=5m");
    await_progress(&started, "The cluster is ready");
    g_usleep(5 * G_USEC_PER_SEC);
    kill(started.pid, SIGINT);
    int64_t interrupted_ms = g_get_real_time() / 1000;
    Run run = finish_run(started);
    assert_ended(&run, 130, "interrupted");
    cr_assert_leq(json_integer_value(json_at(run.manifest, "window/end_ms")),
                  interrupted_ms + 1000);
    cr_assert(json_is_true(json_at(run.manifest, "recordings/0/whole")));
    assert_contains(jfrconv_stacks(recording_of(&run, "server-1")), "Server.serveMessages");
}

Test(faults, ctrl_c_during_the_start_leaves_nothing)
{
    Started started = START_RUN(light_spec(), "--set", "roles.server.replicas=3");
    await_progress(&started, "Starting server");
    kill(started.pid, SIGINT);
    Run run = finish_run(started);
    assert_ended(&run, 130, "interrupted");
    cr_assert(json_is_null(json_at(run.manifest, "window")));
}

Test(faults, a_node_that_dies_at_its_start_ends_the_wait_and_shows_its_log)
{
    Run run = RUN_SPEC(light_spec(), "--set", "roles.server.main=Missing");
    assert_ended(&run, 3, "failed");
    assert_contains(run.outcome.err, "server-1 exited with code 1 before it was ready");
    assert_contains(run.outcome.err, "Could not find or load main class Missing");
    cr_assert_str_eq(json_string_value(json_at(run.manifest, "error/node")), "server-1");
    assert_contains(report_data(&run), "main class Missing");
}

Test(faults, a_node_that_dies_under_load_fails_the_run)
{
    Run run = RUN_SPEC(light_spec(), "--set", "roles.server.properties.exit.after=500", "--set",
                       "measure.duration=1m");
    assert_ended(&run, 3, "failed");
    cr_assert_str_eq(json_string_value(json_at(run.manifest, "error/node")), "server-1");
    assert_contains(run.outcome.err, "server-1 exited with code 7");
    assert_contains(run.outcome.err, "giving up after 500");
    assert_contains(jfrconv_stacks(recording_of(&run, "server-1")), "Server.serveMessages");
}

Test(faults, a_node_that_never_gets_ready_meets_its_deadline)
{
    Run run = RUN_SPEC(light_spec_with("roles: {server: {ready_timeout: 3s, ready: "
                                       "[{url: 'http://localhost:8080/', expect: healthy}]}}"),
                       "--components=none");
    assert_ended(&run, 3, "failed");
    assert_contains(run.outcome.err, "server-1 is not ready after its ready_timeout of 3.00 s");
    assert_contains(run.outcome.err, "http://localhost:8080/");
}

Test(faults, a_profiler_that_never_started_fails_the_run)
{
    Run run = RUN_SPEC(light_spec(), "--set", "profile.options=event=no-such-event");
    assert_ended(&run, 3, "failed");
    assert_contains(run.outcome.err, "the profiler did not start in server-1");
}

Test(faults, an_existing_directory_is_never_overwritten)
{
    const char *kept = scratch_file("taken/manifest.json", "mine");
    Outcome outcome = PPROF_CLUSTER("run", light_spec(), "--output", scratch_path("taken"));
    cr_assert_eq(outcome.status, 2);
    assert_contains(outcome.err, "never overwritten");
    cr_assert_str_eq(file_contents(kept), "mine");
}

Test(faults, what_the_host_lacks_is_refused_before_anything_starts)
{
    const char *cases[][2] = {
        {"roles.server.cpuset=4000", "there is no core 4000"},
        {"roles.server.jvm.heap=900t", "the heaps add up to"},
        {"roles.server.classpath=[absent.jar]", "absent.jar"},
        {"software.jdk=/", "is not a JDK"},
        {"software.image=pprof-cluster-absent:1", "the engine has no image"},
        {"profile.library=/bin/absent", "profile.library"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Run run = RUN_SPEC(light_spec(), "--set", cases[i][0]);
        cr_assert_eq(run.outcome.status, 2, "%s: %s", cases[i][0], run.outcome.err);
        assert_contains(run.outcome.err, cases[i][1]);
        cr_assert_null(run.manifest);
    }
}

Test(faults, clean_spares_a_live_run_and_the_watchdog_removes_a_killed_one)
{
    Started started = START_RUN(light_spec(), "--set", "measure.duration=5m");
    await_progress(&started, "The cluster is ready");
    g_autoptr(json_t) while_alive = json_of(PPROF_CLUSTER("clean", "--json"));
    cr_assert_eq(json_get_number(while_alive, "removed"), 0);
    cr_assert_str_eq(json_get_text(while_alive, "kernel_settings"), "in use");
    kill(started.pid, SIGKILL);
    waitpid(started.pid, NULL, 0);
    cr_assert_str_neq(host_traces(), started.traces_before);
    for (int tries = 0; tries < 120 && strcmp(host_traces(), started.traces_before) != 0; tries++)
        g_usleep(500000);
    cr_assert_str_eq(host_traces(), started.traces_before);
}

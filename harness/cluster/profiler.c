#include "cluster/profiler.h"

#include <math.h>

#define FOLDER NODE_OUTPUT "/" PROFILER_FOLDER "/"
#define JDK_RECORDING "pprof-cluster"

static bool runs_jdk_recorder(const Cluster *cluster)
{
    return cluster->spec->profile.jdk_events && cluster->agent.writes_jfr &&
           !cluster->agent.syncs_jfr;
}

static bool samples_startup(const Node *node)
{
    return !isnan(node->cluster->spec->profile.startup_interval_s);
}

/* Every command reopens the agent's log and every start its output, so each gets files of its own.
 * Later options win, which lets the user's replace the chunk time. */
static char *agent_command(Node *node, const char *action, const char *overrides)
{
    const Cluster *cluster = node->cluster;
    unsigned number = node->profiler_commands++;
    /* A killed JVM loses its last chunk, so chunks are short. */
    return g_strdup_printf("%s,chunktime=10s,%s%s,log=" FOLDER AGENT_LOG_PREFIX
                           "%u,file=" FOLDER AGENT_FILE_PREFIX "%u%s.%s",
                           action, cluster->spec->profile.options, overrides, number, number,
                           cluster->agent.loops ? "-%n" : "", cluster->agent.extension);
}

/* What the agent samples is not recorded twice, and the environment may hold secrets. */
static char *jdk_recorder_flag(const Cluster *cluster)
{
    const AgentOptions *agent = &cluster->agent;
    const struct {
        const char *event;
        bool is_off;
    } events[] = {
        {"ExecutionSample", agent->samples_execution},
        {"NativeMethodSample", agent->samples_execution},
        {"ObjectAllocationSample", agent->samples_allocations},
        {"OldObjectSample", agent->samples_allocations},
        {"JavaMonitorEnter", agent->samples_locks},
        {"ThreadPark", agent->samples_locks},
        {"InitialEnvironmentVariable", true},
        {"SystemProcess", true},
        {"ProcessStart", true},
    };
    GString *flag = g_string_new(NULL);
    g_string_printf(flag,
                    "-XX:StartFlightRecording=name=" JDK_RECORDING ",settings=%s,maxsize=0,"
                    "dumponexit=true,filename=" FOLDER JDK_FILE
                    ",jdk.ThreadAllocationStatistics#period=1s"
                    ",jdk.ContainerCPUThrottling#period=1s",
                    jdk_event_settings[cluster->spec->profile.jdk_events]);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        if (events[i].is_off)
            g_string_append_printf(flag, ",jdk.%s#enabled=false", events[i].event);
    return g_string_free(flag, FALSE);
}

char **profiler_flags(Node *node)
{
    const Cluster *cluster = node->cluster;
    const ProfileSettings *profile = &cluster->spec->profile;
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    if (!node->role->profiled)
        return g_strv_builder_end(flags);
    g_autofree char *interval =
        samples_startup(node) ? g_strdup_printf(",interval=%.0f", profile->startup_interval_s * 1e9)
                              : g_strdup("");
    g_autofree char *start =
        profile->start == PROFILE_FROM_LAUNCH ? agent_command(node, "start", interval) : NULL;
    g_autofree char *agent = g_strjoin("=", "-agentpath:" PROFILER_PATH, start, NULL);
    g_strv_builder_add_many(flags, agent, "-XX:+UnlockDiagnosticVMOptions",
                            "-XX:+DebugNonSafepoints", "-XX:+StartAttachListener",
                            "-XX:+EnableDynamicAgentLoading", NULL);
    if (runs_jdk_recorder(cluster)) {
        g_autofree char *recorder = jdk_recorder_flag(cluster);
        g_strv_builder_add_many(
            flags, recorder, "-XX:FlightRecorderOptions=repository=" FOLDER JDK_REPOSITORY, NULL);
    }
    return g_strv_builder_end(flags);
}

static void queue_for_agent(Node *node, const char *action)
{
    g_autofree char *options = agent_command(node, action, "");
    const char *const *argv = WORDS(GUEST_PATH, "attach", "load", PROFILER_PATH, "true", options);
    g_queue_push_tail(&node->attach_queue, g_strdupv((char **)argv));
}

void profiler_end_startup(Node *node)
{
    if (node->role->profiled && samples_startup(node)) {
        queue_for_agent(node, "stop");
        queue_for_agent(node, "start");
    }
}

void profiler_begin_window(Node *node)
{
    if (node->role->profiled && node->cluster->spec->profile.start == PROFILE_FROM_WINDOW)
        queue_for_agent(node, "start");
}

void profiler_stop(Node *node)
{
    if (!node->role->profiled || node->state != NODE_RUNNING)
        return;
    node->is_stopping_profiler = true;
    if (node->profiler_commands)
        queue_for_agent(node, "stop");
    const char *const *argv = WORDS(GUEST_PATH, "attach", "jcmd", ("JFR.stop name=" JDK_RECORDING));
    if (runs_jdk_recorder(node->cluster))
        g_queue_push_tail(&node->attach_queue, g_strdupv((char **)argv));
}

void profiler_advance(Node *node)
{
    if (node->attach && docker_exec_advance(node->attach)) {
        docker_exec_succeeded(node->attach, node->attach_problem ? NULL : &node->attach_problem);
        g_clear_pointer(&node->attach, docker_exec_free);
    }
    g_auto(GStrv) argv = node->attach ? NULL : g_queue_pop_head(&node->attach_queue);
    if (argv)
        node->attach = docker_exec_start(node->cluster->engine->docker, node->id,
                                         (const char *const *)argv, NULL, NULL);
}

bool profiler_is_busy(const Node *node)
{
    return node->attach || node->attach_queue.length;
}

char *profiler_read_log(const Node *node)
{
    GString *log = g_string_new(NULL);
    for (unsigned i = 0; i < node->profiler_commands; i++) {
        g_autofree char *path =
            g_strdup_printf("%s/" PROFILER_FOLDER "/" AGENT_LOG_PREFIX "%u", node->folder, i);
        g_autofree char *text = NULL;
        if (g_file_get_contents(path, &text, NULL, NULL))
            g_string_append(log, text);
    }
    return g_string_free(log, FALSE);
}

bool profiler_check_started(const Node *node, GError **error)
{
    g_autofree char *log = profiler_read_log(node);
    const char *logged = strstr(log, "[ERROR] ");
    if (!logged && (!node->attach_problem || node->is_stopping_profiler))
        return true;
    const char *reason = logged ? logged + strlen("[ERROR] ") : node->attach_problem->message;
    return fail_run(error,
                    "the profiler did not start in %s: %.*s; check profile.options, and see "
                    "'pprof-cluster doctor'",
                    node->name, (int)strcspn(reason, "\n"), reason);
}

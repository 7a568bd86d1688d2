#include "cluster/recording.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "base/files.h"
#include "cluster/profiler.h"
#include "formats/jfr_check.h"

/* The JVM is its container's first process. */
enum {
    JVM_PID = 1
};

static int compare_numbered(const void *a, const void *b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_parts(Pool *pool, const char *folder, const char *prefix, GPtrArray *parts)
{
    g_auto(GStrv) names = folder_list_tree(folder, NULL);
    if (!names)
        return;
    qsort(names, g_strv_length(names), sizeof *names, compare_numbered);
    for (char **name = names; *name; name++) {
        const char *path = pool_printf(pool, "%s/%s", folder, *name);
        struct stat status;
        if (g_str_has_prefix(*name, prefix) && lstat(path, &status) == 0 &&
            S_ISREG(status.st_mode) && status.st_size > 0)
            g_ptr_array_add(parts, (char *)path);
    }
}

/* The JDK's recorder writes its file when it stops; a killed one leaves only its repository. */
static GPtrArray *find_parts(Pool *pool, const char *folder)
{
    GPtrArray *parts = pool_array(pool);
    add_parts(pool, folder, JDK_FILE, parts);
    if (!parts->len)
        add_parts(pool, folder, JDK_REPOSITORY "/", parts);
    add_parts(pool, folder, AGENT_FILE_PREFIX, parts);
    g_ptr_array_add(parts, NULL);
    return parts;
}

static void note_warnings(const Node *node, const char *log, json_t *entry)
{
    json_t *warnings = json_array();
    json_object_set_new(entry, "warnings", warnings);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line && json_array_size(warnings) < JFR_MAX_WARNINGS; line++) {
        if (!g_str_has_prefix(*line, "[WARN] ") || !g_hash_table_add(seen, *line))
            continue;
        json_array_append_new(warnings, json_text(*line + strlen("[WARN] ")));
        cluster_note(node->cluster, "%s: the profiler warns: %s", node->name,
                     *line + strlen("[WARN] "));
    }
}

static bool fail_unwritten(const Node *node, GError **error)
{
    const GError *problem = node->attach_problem;
    return profiler_check_started(node, error) &&
           fail_run(error, "the profiler wrote nothing in %s%s%s", node->name,
                    problem ? ", and could not be stopped: " : "", problem ? problem->message : "");
}

static bool check_samples(const Node *node, const JfrCheck *check, GError **error)
{
    const Cluster *cluster = node->cluster;
    if (!check->has_profiler_chunks)
        return fail_unwritten(node, error);
    /* No JVM starts without using CPU time, while one can well be idle for a whole window. */
    if (!check->profiler_events && cluster->agent.samples_execution &&
        cluster->spec->profile.start == PROFILE_FROM_LAUNCH)
        return fail_run(error,
                        "the recording of %s has no samples; see its " PROFILER_LOG
                        " and 'pprof-cluster doctor'",
                        node->name);
    return true;
}

static bool join_recording(const Node *node, const GPtrArray *parts, const char *path,
                           json_t *entry, GError **error)
{
    g_autoptr(GPtrArray) dropped = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) problem = NULL;
    g_autoptr(JfrCheck) check = jfr_join((const char *const *)parts->pdata, path, dropped, &problem)
                                    ? jfr_check(path, &problem)
                                    : NULL;
    if (!check)
        return profiler_check_started(node, error) &&
               fail_run(error, "%s has no recording: %s", node->name, problem->message);
    bool is_whole = check->whole && !dropped->len && check->has_profiler_chunks;
    json_object_set_new(entry, "engine", json_text(check->engine));
    json_object_set_new(entry, "samples", json_integer((json_int_t)check->cpu_samples));
    json_object_set_new(entry, "whole", json_boolean(is_whole));
    if (!check_samples(node, check, error))
        return false;
    if (!is_whole)
        return fail_run(error, "the recording of %s lacks its end%s%s", node->name,
                        node->attach_problem ? ": " : "",
                        node->attach_problem ? node->attach_problem->message : "");
    return true;
}

static bool move_other_output(const Node *node, const GPtrArray *parts, const char *path,
                              json_t *entry, GError **error)
{
    if (!parts->pdata[0] || rename(parts->pdata[0], path) != 0)
        return fail_unwritten(node, error);
    json_object_set_new(entry, "whole", json_true());
    return true;
}

bool recording_collect(const Node *node, GError **error)
{
    const Cluster *cluster = node->cluster;
    g_autoptr(Pool) pool = pool_new();
    const char *name = pool_printf(pool, "inttest_profile_%s_%s_%d.%s", cluster->stamp,
                                   node->container_name, JVM_PID, cluster->agent.extension);
    const char *path = pool_printf(pool, "%s/%s", node->folder, name);
    g_autoptr(json_t) entry =
        json_pack("{s:s, s:s, s:s, s:s, s:n, s:n}", "role", node->role->section.name, "node",
                  node->name, "path", pool_printf(pool, "nodes/%s/%s", node->name, name), "format",
                  cluster->agent.format, "engine", "samples");
    const char *folder = pool_printf(pool, "%s/" PROFILER_FOLDER, node->folder);
    bool is_sound = (cluster->agent.writes_jfr ? join_recording : move_other_output)(
        node, find_parts(pool, folder), path, entry, error);

    g_autofree char *log = profiler_read_log(node);
    note_warnings(node, log, entry);
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    if (exists)
        json_array_append(json_object_get(cluster->record->manifest, "recordings"), entry);
    GError **later = is_sound ? error : NULL;
    /* Parts that could not be joined, as on a full disk, stay. */
    return file_write(pool_printf(pool, "%s/" PROFILER_LOG, node->folder), log, -1, later) &&
           (!exists || tree_remove(folder, later)) && is_sound;
}

#include "support/made_run.h"

#include <math.h>

#include "base/files.h"

static json_t *parse(const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    json_t *value = json_loads(json, JSON_DECODE_ANY, NULL);
    cr_assert(value, "not JSON: %s", json);
    return value;
}

static json_t *add_row(MadeRun run, const char *kind, const char *node, double time_s,
                       json_t *values)
{
    json_t *row = json_pack("{s:I, s:s, s:s*, s:o}", "t_ms",
                            (json_int_t)(MADE_START_MS + llround(time_s * 1000)), "kind", kind,
                            "node", node, "values", values);
    json_array_append_new(run.rows, row);
    return row;
}

static void add_samples(MadeRun run, const char *node, double cores, double jit_cores)
{
    for (int second = 0; second <= 40; second++) {
        double t = second + 0.002;
        add_row(run, "node", node, t,
                json_pack("{s:f, s:f, s:f, s:f, s:f, s:f}", "cpu_s", 7 + cores * t, "jit_cpu_s",
                          3 + jit_cores * t, "periods", 0.0, "throttled_periods", 0.0,
                          "memory_bytes", 1e6 * second, "disk_write_bytes", 5e5 * t));
    }
}

static json_t *add_scrape(MadeRun run, const char *node, double rate, double t)
{
    return add_row(run, "scrape", node, t,
                   json_pack("{s:f, s:f, s:f, s:f}", "in", 9000 + rate * t, "out", 8990 + rate * t,
                             "bytes", 100 * rate * t, "backlog", 10.0));
}

/* The edges' scrapes are late by different times, as real ones are. */
static void add_scrapes(MadeRun run, const char *node, double rate)
{
    for (int second = 2; second < 40; second += 5)
        add_scrape(run, node, rate, second + 0.5);
    json_object_update_new(add_scrape(run, node, rate, 5.02),
                           parse("{'edge': 'start', 'took_ms': 40}"));
    json_object_update_new(add_scrape(run, node, rate, 35.3),
                           parse("{'edge': 'end', 'took_ms': 600}"));
}

MadeRun made_run(void)
{
    MadeRun run = {parse("{'format': 1, 'status': 'complete', 'name': 'made', 'commit': null}"),
                   json_array()};
    made_run_set(run, "software", "{'name': 'Echo', 'version': '1.2'}");
    made_run_set(run, "window", "{'start_ms': 1700000005000, 'end_ms': 1700000035000}");
    made_run_set(run, "warmup", "{'seconds': 5, 'settled': true, 'unsettled': []}");
    made_run_set(run, "drain",
                 "{'complete': true, 'expected': 58000, 'received': 58000, 'backlog': 0}");
    made_run_set(run, "environment",
                 "{'host': {'cpus': 2}, 'limits': {'server': {}, 'client': {}}}");
    made_run_set(run, "nodes",
                 "[{'node': 'setup-1', 'role': 'setup', 'kind': 'job'},"
                 " {'node': 'server-1', 'role': 'server', 'kind': 'service'},"
                 " {'node': 'server-2', 'role': 'server', 'kind': 'service'},"
                 " {'node': 'client-1', 'role': 'client', 'kind': 'load'}]");
    made_run_set(run, "work",
                 "{'messages': 'server.in', 'bytes': 'server.bytes', 'rate': 1000, 'copies': 1,"
                 " 'sent': 'server.in', 'received': 'server.out', 'backlog': 'server.backlog',"
                 " 'failures': 'client.failed'}");
    made_run_set(
        run, "series",
        "[{'role': 'server', 'name': 'in', 'kind': 'counter', 'unit': '1', 'from': 'scrape'},"
        " {'role': 'server', 'name': 'out', 'kind': 'counter', 'unit': '1', 'from': 'scrape'},"
        " {'role': 'server', 'name': 'bytes', 'kind': 'counter', 'unit': 'B', 'from': 'scrape'},"
        " {'role': 'server', 'name': 'backlog', 'kind': 'gauge', 'unit': '1', 'from': 'scrape'},"
        " {'role': 'client', 'name': 'failed', 'kind': 'counter', 'unit': '1', 'from': 'log'},"
        " {'role': 'client', 'name': 'delay', 'kind': 'gauge', 'unit': 's', 'from': 'log'}]");
    add_samples(run, "server-1", 0.2, 0.02);
    add_samples(run, "server-2", 0.1, 0.01);
    add_samples(run, "client-1", 0.25, 0);
    add_scrapes(run, "server-1", 600);
    add_scrapes(run, "server-2", 400);
    for (int second = 0; second <= 40; second++) {
        double t = second + 0.002;
        add_row(run, "log", "client-1", t,
                json_pack("{s:f, s:f}", "failed", 0.0, "delay", second < 5 ? 9.0 : 0.004));
        add_row(run, "host", NULL, t,
                json_pack("{s:f, s:f, s:f, s:f}", "busy_s", 0.6 * t, "idle_s", 1.4 * t, "steal_s",
                          0.0, "memory_pressure_s", 0.0));
    }
    return run;
}

void made_run_set(MadeRun run, const char *path, const char *json)
{
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    json_t *object = run.manifest;
    char **key = keys;
    for (; key[1]; key++)
        object = json_object_get(object, *key);
    cr_assert_eq(json_object_set_new(object, *key, parse(json)), 0, "no %s", path);
}

static double time_of(const json_t *row)
{
    return (json_get_number(row, "t_ms") - (double)MADE_START_MS) / 1000;
}

void made_run_bend(MadeRun run, const char *node, const char *name, double from_s, double step,
                   double per_second)
{
    size_t i = 0;
    const json_t *row = NULL;
    json_array_foreach(run.rows, i, row) {
        json_t *value = json_object_get(json_object_get(row, "values"), name);
        if (value && g_strcmp0(json_get_text(row, "node"), node) == 0 && time_of(row) >= from_s)
            json_real_set(value,
                          json_real_value(value) + step + per_second * (time_of(row) - from_s));
    }
}

void made_run_drop(MadeRun run, const char *kind, const char *node, const char *name, double from_s,
                   double to_s)
{
    for (size_t i = json_array_size(run.rows); i-- > 0;) {
        const json_t *row = json_array_get(run.rows, i);
        if (strcmp(json_get_text(row, "kind"), kind) != 0 ||
            g_strcmp0(json_get_text(row, "node"), node) != 0 || time_of(row) < from_s ||
            time_of(row) > to_s)
            continue;
        if (name)
            json_object_del(json_object_get(row, "values"), name);
        else
            json_array_remove(run.rows, i);
    }
}

json_t *made_run_file(MadeRun run, const char *key, const char *node, const char *name,
                      const char *bytes, gssize size)
{
    g_autofree char *role = g_strndup(node, strcspn(node, "-"));
    g_autofree char *relative = g_build_filename("nodes", node, name, NULL);
    g_autofree char *path = g_build_filename("run", relative, NULL);
    cr_assert(file_write(scratch_file(path, ""), bytes, size, NULL));
    if (!json_object_get(run.manifest, key))
        made_run_set(run, key, "[]");
    json_t *entry = json_pack("{s:s, s:s, s:s}", "role", role, "node", node, "path", relative);
    json_array_append_new(json_object_get(run.manifest, key), entry);
    return entry;
}

const char *made_run_save(MadeRun run)
{
    g_autoptr(GString) series = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(run.rows); i++) {
        g_autofree char *line = json_to_text(json_array_get(run.rows, i), false);
        g_string_append(series, line);
    }
    scratch_file("run/series.jsonl", series->str);
    scratch_file("run/manifest.json", keep(json_to_text(run.manifest, true)));
    json_decref(run.manifest);
    json_decref(run.rows);
    return scratch_path("run");
}

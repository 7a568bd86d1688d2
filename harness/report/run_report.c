#include "report/run_report.h"

#include "base/files.h"
#include "report/flame_graphs.h"
#include "report/results_view.h"
#include "report/run_page.h"

RunData *run_report_read(const char *path, GError **error)
{
    return run_data_read(path, flame_graphs_query().views, error);
}

static bool write_results(const Results *results, GError **error)
{
    g_autoptr(json_t) json = results_to_json(results);
    json_object_set_new(json, "stacks", results_stacks_to_json(results));
    g_autofree char *path = g_build_filename(results->data->run->path, RESULTS_FILE, NULL);
    return json_write_file(path, json, error);
}

static bool write_flame_graphs(const RunData *data, GError **error)
{
    g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
    GraphSet set = {{.total = true}, data->run->path, .by_role = true, .whole_cluster = true};
    return flame_graphs_write(data->profile, &set, written, error);
}

static bool write_page(const Results *results, GError **error)
{
    g_autoptr(GString) page = g_string_new(NULL);
    write_run_page(page, results);
    g_autofree char *path = g_build_filename(results->data->run->path, REPORT_FILE, NULL);
    return file_write(path, page->str, (gssize)page->len, error);
}

bool run_report_write(const Results *results, GError **error)
{
    return write_results(results, error) && write_page(results, error) &&
           write_flame_graphs(results->data, error);
}

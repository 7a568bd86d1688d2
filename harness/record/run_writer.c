#include "record/run_writer.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/files.h"
#include "record/run_directory.h"

#define DEFAULT_RUNS "runs"

char *run_writer_default_path(const char *name, const char *id, GError **error)
{
    /* Runs must not make the checkout that they are stamped with dirty. */
    if (!g_file_test(DEFAULT_RUNS, G_FILE_TEST_EXISTS) &&
        !(folder_make(DEFAULT_RUNS, error) &&
          file_write(DEFAULT_RUNS "/.gitignore", "*\n", -1, error)))
        return NULL;
    g_autofree char *plain = g_strndup(name, 64);
    g_strcanon(plain, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_", '_');
    g_autofree char *time = clock_name_of_now();
    return g_strdup_printf(DEFAULT_RUNS "/%s-%s-%s", plain, time, id);
}

static bool refuse_path(const char *path, GError **error)
{
    return fail_input(error,
                      "%s exists already, and is never overwritten; name a new or an empty "
                      "folder with --output",
                      path);
}

bool run_writer_check_path(const char *path, GError **error)
{
    struct stat status;
    if (!*path)
        return fail_input(error, "--output is empty; name a folder");
    if (lstat(path, &status) != 0)
        return true;
    g_auto(GStrv) names = folder_list(path, NULL);
    return (names && !names[0]) || refuse_path(path, error);
}

RunWriter *run_writer_create(const char *path, GError **error)
{
    struct stat before = {.st_mode = 0755};
    if (!run_writer_check_path(path, error) ||
        (stat(path, &before) != 0 && !folder_make(path, error)))
        return NULL;
    /* Of two runs that both found the folder empty, only one can make this file. */
    g_autofree char *series_path = g_build_filename(path, "series.jsonl", NULL);
    FILE *series = chmod(path, 0700) == 0 ? fopen(series_path, "wxe") : NULL;
    if (!series && errno == EEXIST)
        refuse_path(path, error);
    else if (!series)
        fail_input(error, "cannot write in %s: %s; name a folder of your own with --output", path,
                   g_strerror(errno));
    if (!series)
        return NULL;
    setvbuf(series, NULL, _IOLBF, 0);
    RunWriter *writer = g_new(RunWriter, 1);
    *writer = (RunWriter){g_strdup(path), realpath(path, NULL),
                          json_pack("{s:i}", "format", RUN_FORMAT), series, before.st_mode & 0755};
    return writer;
}

void run_writer_free(RunWriter *writer)
{
    if (!writer)
        return;
    fclose(writer->series);
    json_decref(writer->manifest);
    g_free(writer->path);
    free(writer->absolute_path);
    g_free(writer);
}

void run_writer_add_row(RunWriter *writer, json_t *row)
{
    g_autofree char *line = json_to_text(row, false);
    fputs(line, writer->series);
    json_decref(row);
}

bool run_writer_save(RunWriter *writer, GError **error)
{
    g_autofree char *path = g_build_filename(writer->path, "manifest.json", NULL);
    g_autoptr(GError) problem = NULL;
    if (!json_write_file(path, writer->manifest, &problem))
        return fail_run(error, "%s", problem->message);
    if (ferror(writer->series))
        return fail_run(error, "cannot write %s/series.jsonl; is the disk full?", writer->path);
    return true;
}

bool run_writer_publish(RunWriter *writer, mode_t umask, GError **error)
{
    if (chmod(writer->path, writer->published_mode & ~umask) != 0)
        return fail_run(error, "cannot open up %s: %s", writer->path, g_strerror(errno));
    return true;
}

#include "git/git_program.h"

#include "base/process.h"

char *git_ask(const char *folder, const char *const *variables, const char *const *arguments,
              GError **error)
{
    /* Inside a git hook these would point at another checkout than the folder's. */
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "GIT_DIR");
    environment = g_environ_unsetenv(environment, "GIT_WORK_TREE");
    environment = g_environ_unsetenv(environment, "GIT_INDEX_FILE");
    for (; variables && *variables; variables++) {
        g_auto(GStrv) parts = g_strsplit(*variables, "=", 2);
        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "git", "-C", folder, "--no-optional-locks", "-c",
                            "core.hooksPath=/dev/null", NULL);
    g_strv_builder_addv(words, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    char *output =
        process_output((const char *const *)argv, (const char *const *)environment, error);
    if (output && g_str_has_suffix(output, "\n"))
        output[strlen(output) - 1] = '\0';
    return output;
}

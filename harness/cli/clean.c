#include "base/interrupt.h"
#include "cli/arguments.h"
#include "cluster/leftovers.h"
#include "cluster/tuning.h"

static bool run_clean(const Arguments *arguments, GError **error)
{
    interrupt_catch();
    g_autoptr(Engine) engine = engine_open(WITHOUT_WATCHDOG, error);
    unsigned removed = 0;
    if (!engine || !leftovers_remove(engine, LEFT_BY_DEAD_RUNS, &removed, error))
        return false;
    bool was_tuned = tuning_is_in_force();
    if (was_tuned && !tuning_release(engine, error))
        return false;
    const char *kernel = !was_tuned ? "unchanged" : tuning_is_in_force() ? "in use" : "restored";
    g_autoptr(json_t) answer =
        json_pack("{s:i, s:s}", "removed", removed, "kernel_settings", kernel);
    if (arguments_has(arguments, "json"))
        json_print(answer);
    else
        printf(
            "Removed %u containers, networks and folders of dead runs. The kernel's settings are "
            "%s.\n",
            removed, kernel);
    return true;
}

const Command clean_command = {
    .name = "clean",
    .summary = "Remove what killed runs have left, and restore the kernel's settings",
    .options = {json_options},
    .run = run_clean,
};

#include "cluster/doctor.h"

#include "base/interrupt.h"
#include "base/json.h"
#include "base/table.h"
#include "cli/arguments.h"

static const char *const result_names[] = {"ok", "warning", "failed"};

static void print_json(const GPtrArray *checks)
{
    json_t *list = json_array();
    for (size_t i = 0; i < checks->len; i++) {
        const Check *check = checks->pdata[i];
        json_array_append_new(list, json_pack("{s:s, s:s, s:o, s:s?}", "name", check->name,
                                              "result", result_names[check->result], "finding",
                                              json_text(check->finding), "remedy", check->remedy));
    }
    g_autoptr(json_t) answer = json_pack("{s:o}", "checks", list);
    json_print(answer);
}

static void print_text(const GPtrArray *checks)
{
    g_autoptr(Table) table = TABLE_NEW("", "", "");
    for (size_t i = 0; i < checks->len; i++) {
        const Check *check = checks->pdata[i];
        table_add(table, "%s", result_names[check->result]);
        table_add(table, "%s", check->name);
        table_add(table, "%s", check->finding);
        if (!check->remedy)
            continue;
        table_add(table, "%s", "");
        table_add(table, "%s", "");
        table_add(table, "Remedy: %s", check->remedy);
    }
    table_print(table, "", stdout);
}

static bool run_doctor(const Arguments *arguments, GError **error)
{
    /* The kernel is tuned for a moment, and has to be put back. */
    interrupt_catch();
    g_autoptr(Pool) pool = pool_new();
    const GPtrArray *checks = doctor_examine(pool);
    (arguments_has(arguments, "json") ? print_json : print_text)(checks);
    for (size_t i = 0; i < checks->len; i++)
        if (((const Check *)checks->pdata[i])->result == CHECK_FAILED)
            return fail_run(error, "this host cannot run a cluster yet");
    return interrupt_check(error);
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "Check what this host can do, with a remedy for each fault",
    .options = {json_options},
    .run = run_doctor,
};

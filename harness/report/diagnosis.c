#include "report/diagnosis.h"

#include <math.h>
#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/thread_states.h"

enum {
    LINE_COLUMNS = 100,
    POOLS_OF_ONE_JVM = 8,
    POOLS_OF_EACH_JVM = 3,
};

static const char *jvm_name(const Input *input)
{
    return input->node ? input->node : input->path;
}

/* Breaks at spaces; further lines stand under the first one's text. */
static void print_wrapped(FILE *out, const char *lead, const char *text)
{
    g_autofree char *printable = text_printable(text);
    g_auto(GStrv) words = g_strsplit(g_strchomp(printable), " ", -1);
    int margin = fprintf(out, "%s", lead);
    long column = margin;
    for (char **word = words; *word; word++) {
        long width = g_utf8_strlen(*word, -1);
        if (word > words && column + 1 + width > LINE_COLUMNS)
            column = fprintf(out, "\n%*s", margin, "") - 1;
        else if (word > words)
            column += fprintf(out, " ");
        fputs(*word, out);
        column += width;
    }
    fputc('\n', out);
}

static void print_finding(const Check *finding, size_t rank, bool names_jvm, FILE *out)
{
    g_autoptr(GString) heading = g_string_new(NULL);
    g_string_printf(heading, "%s [%s, %s]", finding->title, check_outcome_names[finding->outcome],
                    finding->rule);
    if (names_jvm)
        g_string_append_printf(heading, " in %s", jvm_name(finding->input));
    for (size_t i = 0; i < finding->also_in->len; i++)
        g_string_append_printf(heading, ", %s%s", i ? "" : "and also in ",
                               jvm_name(finding->also_in->pdata[i]));
    g_autofree char *number = g_strdup_printf("%2zu. ", rank);
    print_wrapped(out, number, heading->str);
    for (size_t i = 0; i < finding->evidence->len; i++)
        print_wrapped(out, "    - ", finding->evidence->pdata[i]);
    print_wrapped(out, "    Remedy: ", finding->remedy);
    fputc('\n', out);
}

static void print_times(const JvmTimes *jvm, size_t most_pools, FILE *out)
{
    if (jvm->pools->len == 0 || !isfinite(jvm->seconds))
        return;
    g_autofree char *heading = g_strdup_printf(
        "Time by thread state in %s, over %s (%s):", jvm_name(jvm->input),
        units_seconds(jvm->seconds).text,
        jvm->from_wall    ? "from wall samples"
        : jvm->sees_waits ? "from CPU samples and the waits long enough to be recorded"
                          : "only CPU and locks were recorded");
    print_wrapped(out, "", heading);
    g_autoptr(Table) table = TABLE_NEW(">Running", ">Locked", ">I/O", ">Reading", ">Sleeping",
                                       ">Waiting", ">Threads", "Pool");
    for (size_t i = 0; i < MIN(jvm->pools->len, most_pools); i++) {
        const PoolTimes *pool = &g_array_index(jvm->pools, PoolTimes, i);
        for (ThreadState state = 0; state < THREAD_STATE_COUNT; state++) {
            double share = pool_share(pool, state, jvm->seconds);
            table_add(table, "%s", share > 0 ? units_percent(share).text : "-");
        }
        table_add(table, "%u", pool->threads);
        table_add(table, "%s", pool->name);
    }
    table_print(table, "  ", out);
    fputc('\n', out);
}

/* Every JVM has the same rules in the same order. */
static const Check *check_at(const Diagnosis *diagnosis, size_t jvm, size_t rule)
{
    return diagnosis->checks->pdata[jvm * (diagnosis->checks->len / diagnosis->jvms->len) + rule];
}

static void print_other_rules(const Diagnosis *diagnosis, FILE *out)
{
    size_t jvm_count = diagnosis->jvms->len;
    g_autoptr(GString) absent = g_string_new(NULL);
    for (size_t rule = 0; jvm_count && rule < diagnosis->checks->len / jvm_count; rule++) {
        const Check *lacking = NULL;
        size_t counts[OUTCOME_UNCHECKED + 1] = {0};
        for (size_t jvm = 0; jvm < jvm_count; jvm++) {
            const Check *check = check_at(diagnosis, jvm, rule);
            counts[check->outcome]++;
            lacking = check->outcome == OUTCOME_UNCHECKED && !lacking ? check : lacking;
        }
        if (counts[OUTCOME_ABSENT] == jvm_count)
            g_string_append_printf(absent, "%s%s", absent->len ? ", " : "",
                                   check_at(diagnosis, 0, rule)->rule);
        if (!lacking)
            continue;
        g_autoptr(GString) line = g_string_new(lacking->rule);
        if (counts[OUTCOME_UNCHECKED] < jvm_count)
            g_string_append_printf(line, " in %zu of %zu JVMs", counts[OUTCOME_UNCHECKED],
                                   jvm_count);
        g_string_append_printf(line, ", because %s", (const char *)lacking->evidence->pdata[0]);
        print_wrapped(out, "Not checked: ", line->str);
    }
    if (absent->len)
        print_wrapped(out, "Not found:   ", absent->str);
}

void diagnosis_print(const Diagnosis *diagnosis, FILE *out)
{
    if (diagnosis->findings->len == 0)
        fputs("No findings.\n\n", out);
    for (size_t i = 0; i < diagnosis->findings->len; i++) {
        const Check *finding = diagnosis->findings->pdata[i];
        print_finding(finding, i + 1, diagnosis->jvms->len > 1 || finding->input->node, out);
    }
    for (size_t i = 0; i < diagnosis->jvms->len; i++)
        print_times(&g_array_index(diagnosis->jvms, JvmTimes, i),
                    diagnosis->jvms->len == 1 ? POOLS_OF_ONE_JVM : POOLS_OF_EACH_JVM, out);
    print_other_rules(diagnosis, out);
}

static json_t *measures_to_json(const Check *check)
{
    json_t *measures = json_object();
    for (const CheckMeasure *m = check->measures; m < check->measures + check->measure_count; m++)
        json_object_set_new(measures, m->name,
                            json_pack("{s:f, s:f}", "value", m->value, "limit", m->limit));
    return measures;
}

static json_t *input_to_json(const Input *input)
{
    return json_pack("{s:o, s:o, s:o}", "role", json_text(input->role), "node",
                     json_text(input->node), "path", json_text(input->path));
}

static json_t *finding_to_json(const Check *finding)
{
    json_t *evidence = json_array();
    for (size_t i = 0; i < finding->evidence->len; i++)
        json_array_append_new(evidence, json_text(finding->evidence->pdata[i]));
    json_t *also_in = json_array();
    for (size_t i = 0; i < finding->also_in->len; i++)
        json_array_append_new(also_in, json_text(jvm_name(finding->also_in->pdata[i])));
    json_t *object = json_pack("{s:o, s:s, s:o, s:o, s:o, s:o}", "rule", json_text(finding->rule),
                               "severity", check_outcome_names[finding->outcome], "title",
                               json_text(finding->title), "evidence", evidence, "remedy",
                               json_text(finding->remedy), "measures", measures_to_json(finding));
    json_object_update_new(object, input_to_json(finding->input));
    json_object_set_new(object, "also_in", also_in);
    return object;
}

static json_t *pools_to_json(const JvmTimes *jvm)
{
    json_t *pools = json_array();
    for (size_t i = 0; i < jvm->pools->len; i++) {
        const PoolTimes *pool = &g_array_index(jvm->pools, PoolTimes, i);
        json_t *object = json_pack("{s:o, s:I}", "pool", json_text(pool->name), "threads",
                                   (json_int_t)pool->threads);
        for (ThreadState state = 0; state < THREAD_STATE_COUNT; state++) {
            g_autofree char *key = g_strconcat(thread_state_names[state], "_seconds", NULL);
            bool is_known = state <= THREAD_LOCKED || jvm->sees_waits;
            json_object_set_new(object, key, json_finite(is_known ? pool->seconds[state] : NAN));
        }
        json_array_append_new(pools, object);
    }
    return pools;
}

static json_t *jvm_to_json(const Diagnosis *diagnosis, size_t index)
{
    const JvmTimes *jvm = &g_array_index(diagnosis->jvms, JvmTimes, index);
    json_t *checks = json_array();
    for (size_t rule = 0; rule < diagnosis->checks->len / diagnosis->jvms->len; rule++) {
        const Check *check = check_at(diagnosis, index, rule);
        bool lacks = check->outcome == OUTCOME_UNCHECKED;
        json_array_append_new(
            checks,
            json_pack("{s:o, s:s, s:o}", "rule", json_text(check->rule), "outcome",
                      check_outcome_names[check->outcome], lacks ? "reason" : "measures",
                      lacks ? json_text(check->evidence->pdata[0]) : measures_to_json(check)));
    }
    json_t *object = input_to_json(jvm->input);
    const char *source = jvm->from_wall    ? "wall samples"
                         : jvm->sees_waits ? "events"
                                           : "no waits recorded";
    json_object_update_new(object,
                           json_pack("{s:o, s:o, s:s, s:o}", "seconds", json_finite(jvm->seconds),
                                     "checks", checks, "thread_states_from", source,
                                     "thread_states", pools_to_json(jvm)));
    return object;
}

json_t *diagnosis_to_json(const Diagnosis *diagnosis)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < diagnosis->findings->len; i++)
        json_array_append_new(findings, finding_to_json(diagnosis->findings->pdata[i]));
    json_t *jvms = json_array();
    for (size_t i = 0; i < diagnosis->jvms->len; i++)
        json_array_append_new(jvms, jvm_to_json(diagnosis, i));
    return json_pack("{s:o, s:o}", "findings", findings, "jvms", jvms);
}

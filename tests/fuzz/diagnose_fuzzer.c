#include "fuzz.h"
#include "report/diagnosis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(JvmWatch) watch = jvm_watch_new();
    Query query = diagnosis_query(watch);
    g_autoptr(Profile) profile =
        profile_read_contents(&(MappedFile){"fuzz.jfr", data, size}, &query, NULL);
    if (!profile)
        return 0;
    g_autoptr(Diagnosis) diagnosis = diagnose(profile, watch, &(TreeShape){0}, NULL);
    g_autoptr(json_t) answer = diagnosis_to_json(diagnosis);
    g_assert(json_array_size(json_object_get(answer, "findings")) == diagnosis->findings->len);
    FILE *nowhere = fopen("/dev/null", "w");
    diagnosis_print(diagnosis, nowhere);
    fclose(nowhere);
    return 0;
}

#include "fuzz_input.h"
#include "report/gc_view.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) inputs = fuzz_inputs(data, size);
    g_autoptr(GArray) percentiles = fuzz_percentiles();
    g_autoptr(GcReport) report = gc_report_read(inputs, (GcRequest){2, true}, NULL);
    if (report)
        json_decref(gc_report_json(report, percentiles));
    return 0;
}

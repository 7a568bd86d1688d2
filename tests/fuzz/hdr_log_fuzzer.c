#include "fuzz_input.h"
#include "report/latency_view.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GPtrArray) inputs = fuzz_inputs(data, size);
    g_autoptr(GArray) percentiles = fuzz_percentiles();
    g_autoptr(Latencies) latencies = latencies_read(inputs, NULL, NULL);
    if (latencies)
        json_decref(latencies_json(latencies, percentiles));
    return 0;
}

#include "fuzz.h"
#include "read_as_profile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_profile("fuzz.pprof", data, size);
    return 0;
}

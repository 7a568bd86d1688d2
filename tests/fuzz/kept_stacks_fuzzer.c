#include "fuzz.h"
#include "verdict/kept_stacks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(KeptStacks) kept = kept_stacks_parse(g_strndup(size ? (const char *)data : "", size));
    if (kept && !(kept_stacks_share(kept, "a.?*") <= 1.001))
        abort();
    return 0;
}

#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each NAME_fuzzer.c defines this; its seeds and past findings are in corpus/NAME/. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

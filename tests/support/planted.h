/* Recordings of the programs in tests/programs/findings, which plant faults. */
#pragma once

#include "support/support.h"

/* Runs `java` with the words (options, a main class, its arguments), and gives the recording. */
const char *planted_recording(const char *const *words);
#define PLANT(...) planted_recording((const char *const[]){__VA_ARGS__, NULL})

/* The first object of an array whose `key` has that text, or NULL. */
const json_t *json_find(const json_t *array, const char *key, const char *text);

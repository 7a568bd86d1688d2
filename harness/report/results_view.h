/* A run's results as JSON and as a summary for the terminal. docs/results.md describes both. */
#pragma once

#include <stdio.h>

#include "verdict/results.h"

enum {
    RESULTS_FORMAT = 1
};

/* The content of results.json, but for its stacks. */
json_t *results_to_json(const Results *results);

/* The member "stacks" of results.json, which only the file has. */
json_t *results_stacks_to_json(const Results *results);

void results_print(const Results *results, FILE *out);

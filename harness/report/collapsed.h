/* A call tree as collapsed stacks: a line of "root;caller;leaf COUNT" for each stack. */
#pragma once

#include <stdio.h>

#include "report/graph_writers.h"

/* Of the options, min_percent leaves narrow frames out, and a baseline puts its count for the same
 * stack before each count. The text can be a hundred times the size of the tree, so it streams. */
void write_collapsed(FILE *out, const CallTree *tree, const GraphOptions *options);

/* The thread states that a query asks for, as the keys of one chunk after another. */
#pragma once

#include "formats/jfr_chunk.h"

typedef struct StateFilter StateFilter;

/* `states` has beginnings of names, in any case, parted by commas. */
StateFilter *state_filter_new(const char *states);
void state_filter_free(StateFilter *filter);

void state_filter_enter(StateFilter *filter, const JfrChunk *chunk);
bool state_filter_takes(const StateFilter *filter, uint64_t key);

/* The first of the names that no chunk so far had a state for; or NULL. */
const char *state_filter_unknown(const StateFilter *filter);

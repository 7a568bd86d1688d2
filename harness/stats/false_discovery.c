#include "stats/false_discovery.h"

#include <glib.h>

double false_discovery_cutoff(const double *p_values, size_t count, double rate)
{
    /* Stepping down from all of them ends at the largest rank that holds, without sorting. */
    for (size_t rank = MAX(count, 1);;) {
        double cutoff = rate * (double)rank / (double)MAX(count, 1);
        size_t within = 0;
        for (size_t i = 0; i < count; i++)
            within += p_values[i] <= cutoff;
        if (within >= rank || rank == 1)
            return cutoff;
        rank = MAX(within, 1);
    }
}

#pragma once

/* Sets the allocator up for large tables that are looked into at random: one heap, which keeps what
 * is freed and lies on huge pages where the kernel offers them. That spares most page faults and
 * TLB misses, a quarter of the time of a flame graph. It holds for the rest of the process. */
void heap_prepare_for_tables(void);

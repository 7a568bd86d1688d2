/* The input is an uncompressed histogram, since no mutation of a log gets past zlib's checksum. */
#include <zlib.h>

#include "formats/hdr_histogram.h"
#include "fuzz.h"

static void add(HdrHistogram *histogram, const uint8_t *data, size_t size)
{
    const uint8_t head[8] = {0x1c, 0x84, 0x93, 0x14};
    uLongf packed_size = compressBound(size);
    g_autofree uint8_t *encoded = g_malloc(sizeof head + packed_size);
    memcpy(encoded, head, sizeof head);
    compress2(encoded + sizeof head, &packed_size, data, size, Z_NO_COMPRESSION);
    hdr_histogram_add_encoded(histogram, encoded, sizeof head + packed_size, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(HdrHistogram) histogram = hdr_histogram_new();
    add(histogram, data, size / 2);
    add(histogram, data + size / 2, size - size / 2);
    if (hdr_histogram_percentile(histogram, 0) > hdr_histogram_percentile(histogram, 100) ||
        hdr_histogram_deviation(histogram) < 0)
        abort();
    return 0;
}

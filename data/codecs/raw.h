// Uncompressed samples at regular steps in a file. PNM, PDS3, VICAR and PDS4 differ only in how
// their headers describe this.
#ifndef YOCO_DATA_RAW_H
#define YOCO_DATA_RAW_H

#include "data/image/source.h"

// The sample at (x, y, band) starts at offset + x * across + y * down + band * to_next_band.
typedef struct {
    uint64_t offset, across, down, to_next_band;
    int bands;
    bool big_endian;
    bool vax_floats;
} YocoRawLayout;

// Makes `source` read through the layout, if the file is long enough for it. Its size and sample
// type must be set. Three bands are taken as RGB; of any other number, the first is read.
bool yoco_raw_attach(YocoSource *source, const YocoRawLayout *layout, YocoError *error);

#endif

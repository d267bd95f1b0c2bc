// The formats that we read. Each `open` reads a header and fills in the source.
#ifndef YOCO_DATA_FORMATS_H
#define YOCO_DATA_FORMATS_H

#include "data/image/source.h"

// Tells the format from the file's first bytes, and calls one of those below.
bool yoco_format_open(YocoSource *source, YocoError *error);

bool yoco_png_open(YocoSource *source, YocoError *error);
bool yoco_jpeg_open(YocoSource *source, YocoError *error);
bool yoco_pnm_open(YocoSource *source, YocoError *error);
bool yoco_tiff_open(YocoSource *source, YocoError *error);
bool yoco_pds3_open(YocoSource *source, YocoError *error);
bool yoco_pds4_open(YocoSource *source, YocoError *error);
bool yoco_vicar_open(YocoSource *source, YocoError *error);

#endif

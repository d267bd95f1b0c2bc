// What the three kinds of planetary label have in common: keywords with text for values, no-data
// constants, and pixels that may be in another file.
#ifndef YOCO_DATA_PLANETARY_LABEL_H
#define YOCO_DATA_PLANETARY_LABEL_H

#include "data/codecs/raw.h"

enum { YOCO_LABEL_LIMIT = 1 << 22 }; // bytes

// Keys and their values in turn. Keys are matched whatever their case; the first one wins.
const char *yoco_keyword_text(const YocoStrings *keywords, const char *key);
// Cuts the quotes and white space off a value, in place.
char *yoco_label_unquote(char *value);

enum { YOCO_LABEL_REQUIRED = -1 };

// A whole number from 0 to 2^40, which a unit such as <BYTES> may follow. If `text` is NULL it
// is `fallback`, unless that is YOCO_LABEL_REQUIRED. `key` is for the error.
bool yoco_label_count(const char *key, const char *text, int64_t fallback, int64_t *count,
                      YocoError *error);
bool yoco_keyword_count(const YocoStrings *keywords, const char *key, int64_t fallback,
                        int64_t *count, YocoError *error);

// Sets the size of `source` and the bands of `layout`, if they are within the limits.
bool yoco_label_set_shape(YocoSource *source, YocoRawLayout *layout, int64_t samples, int64_t lines,
                          int64_t bands, YocoError *error);

// If the keyword declares a no-data value, adds it. The sample type must be set.
bool yoco_label_no_data(YocoSource *source, const char *key, const char *text, YocoError *error);

// Reads pixels through `layout`, from the file `name` beside the label, or if that is NULL from
// the label's own file.
bool yoco_label_attach(YocoSource *source, const char *name, const YocoRawLayout *layout,
                       YocoError *error);

#endif

// `yoco convert` for an image: its decoded pixels as a PNG or a NumPy array.
#ifndef YOCO_APPS_CONVERT_IMAGE_H
#define YOCO_APPS_CONVERT_IMAGE_H

// `format` is "png" or "npy", and `output` may be "-". Exits on failure.
void convert_image(const char *input, const char *output, const char *format);

#endif

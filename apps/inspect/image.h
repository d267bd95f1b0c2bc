// `yoco inspect` for an image: what the file holds, and how a network will see it.
#ifndef YOCO_APPS_INSPECT_IMAGE_H
#define YOCO_APPS_INSPECT_IMAGE_H

// Reads every pixel, so it also finds a damaged file. Exits on failure.
void inspect_image(const char *path);

#endif

// What YOCO aligns: each head's cluster mean maps (Eq. 3), on a source and on a target image.
#ifndef YOCO_APPS_REPORT_CLUSTERS_H
#define YOCO_APPS_REPORT_CLUSTERS_H

#include "models/training/trainer.h"

// For a trainer that has target images.
void page_cluster_maps(YocoBuffer *page, const YocoTrainer *trainer);

#endif

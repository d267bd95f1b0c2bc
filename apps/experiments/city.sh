# Sim-to-Real City (the paper's Table 1): cars, from SIM10k to Cityscapes. YOCO adapts to the images
# of Cityscapes' train split, and both models are scored on its val split.
if has SIM10K "$SIM10K" && has CITYSCAPES "$CITYSCAPES"; then
    both_models city "$SIM10K" "$CITYSCAPES/leftImg8bit/train" "$CITYSCAPES" --classes car
    side_by_side city cityscapes "$CITYSCAPES/leftImg8bit/val"
fi

# Which parts of the paper's method matter? Its recipe, on a small network and on crops.
if has MARS "$MARS/themis"; then
    flags="--recipe paper --arch nano --fit native --batch 16"
    unlabelled=$MARS/themis/unlabelled
    echo '| Set | Training | Crater AP50 | Seeds |'
    echo '|---|---|---|---|'
    real_row "Source only" ablation-source themis $flags
    real_row "All λ at 0" ablation-zero themis $flags --target "$unlabelled" --lambda 0,0,0,0
    real_row "Image discriminator alone" ablation-image themis $flags --target "$unlabelled" --lambda 1,0,0,0
    real_row "Full YOCO" ablation-yoco themis $flags --target "$unlabelled"
    real_row "Our default" default-themis themis --target "$unlabelled" --sun 270
fi

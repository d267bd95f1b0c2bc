# Which parts of the paper's method matter? All rows share the default recipe's network, loss and
# augmentation, and differ only in how they use the target.
if has MARS "$MARS/themis"; then
    themis_row() { real_row "$1" "$2" themis --target "$MARS/themis/unlabelled" --sun 270 ${3:+--self-train 0 --lambda "$3"}; }
    echo '| Set | Training | Crater AP50 | Seeds |'
    echo '|---|---|---|---|'
    real_row "Source only" default themis
    themis_row "All λ at 0" ablation-zero 0,0,0,0
    themis_row "Image discriminator alone" ablation-image 0.1,0,0,0
    themis_row "Full YOCO" ablation-yoco 0.1,0.1,0.1,0.1
    themis_row "Our default" default-themis
fi

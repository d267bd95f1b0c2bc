# Which parts of the paper's method matter? All rows share the default recipe's network, loss and
# augmentation, and differ only in how they use the target.
if has MARS "$MARS/themis"; then
    adapted_row() { real_row "$@" --target "$MARS/themis/unlabelled" --sun 270; }
    echo '| Set | Training | Crater AP50 | Seeds |'
    echo '|---|---|---|---|'
    real_row "Source only" default themis
    adapted_row "All λ at 0" ablation-zero themis --self-train 0 --lambda 0,0,0,0
    adapted_row "Image discriminator alone" ablation-image themis --self-train 0 --lambda 0.1,0,0,0
    adapted_row "Full YOCO" ablation-yoco themis --self-train 0 --lambda 0.1,0.1,0.1,0.1
    adapted_row "Our default" default-themis themis
fi

# Does adaptation earn its place in the default recipe? Each set adapts to its own unlabelled folder.
if has MARS "$MARS/themis" && has MARS "$MARS/hrsc"; then
    echo '| Set | Training | Crater AP50 | Seeds |'
    echo '|---|---|---|---|'
    for camera in themis hrsc; do
        real_row "Default recipe, source only" default $camera
        real_row "Default recipe with --target" default-$camera $camera --target "$MARS/$camera/unlabelled" --sun 270
    done
fi

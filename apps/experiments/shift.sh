# Is the adaptation alive? The target is the source's kind of terrain, faded. Nothing else may close
# the gap: augmentation is plain, pixels are not standardised, batch norm is shared, and there is no
# self-training.
simulate clean --count 3000 --size 192 --seed 1 --look clean
simulate faded --count 800 --size 192 --seed 2 --look faded --sun 270
simulate faded-test --count 150 --size 256 --seed 3 --look faded

# nano, with the paper's activation.
leaky_nano="yolov3 widths 8 16 32 64 128 256 blocks 1 1 2 2 1 heads 128 64 32 pairs 3 slope 0.1"

shift_row() {
    title=$1 name=$2 scores=
    shift 2
    for seed in 1 2 3; do
        train "shift-$name-$seed" --source "$out/clean" --arch "$leaky_nano" --augment plain \
            --normalise none --self-train 0 --size 160 --batch 8 --steps 1500 --rate 0.002 --seed $seed "$@"
        scores="$scores $(crater_ap50 "shift-$name-$seed" "$out/faded-test")"
    done
    row "$title" $scores
}

echo '| Training | Crater AP50 on faded images | Seeds |'
echo '|---|---|---|'
shift_row "YOCO" yoco --target "$out/faded/images" --sun 270 --lambda 0.1,0.1,0.1,0.1
shift_row "Target in the batch, all λ at 0" zero --target "$out/faded/images" --sun 270 --lambda 0,0,0,0
shift_row "Source only" source

# Shared by the experiments. Expects $program and $out. A step that has finished is not run again,
# and training resumes, so an interrupted experiment goes on where it stopped.

yoco() { "$program" "$@" ${THREADS:+--threads "$THREADS"}; }

# simulate NAME FLAGS...: scenes.csv is written last, so a folder without it is unfinished.
simulate() {
    folder=$out/$1
    shift
    [ -e "$folder/scenes.csv" ] || { rm -rf "$folder" && yoco simulate --out "$folder" "$@"; }
}

# train NAME FLAGS...
train() {
    run=$out/$1
    shift
    yoco train --out "$run" --resume "$@" >&2
}

# crater_ap50 RUN DATA FLAGS...: of the run's last weights, in per cent.
crater_ap50() {
    model=$out/$1/last.safetensors data=$2
    shift 2
    yoco eval --model "$model" --data "$data" --classes crater --min-size 10 "$@" 2>/dev/null |
        awk '$1 == "AP50" { print $4; found = 1 } END { exit !found }'
}

# row LABEL SCORE...: a table's row with the mean, and each seed's score.
row() {
    label=$1
    shift
    echo "$@" | awk -v label="$label" '{
        for (i = 1; i <= NF; i++) sum += $i
        printf "| %s | %.1f | %s |\n", label, sum / NF, $0 }'
}

# has NAME PATH: says so, and fails, if the folder for an experiment is missing.
has() { [ -d "$2" ] || { echo "Not run: $1 does not name a folder with its data." && return 1; }; }

# real_row LABEL NAME SET FLAGS...: three seeds of a short run, scored on a real set. NAME may be
# shared between sets if the flags give no target.
real_row() {
    title=$1 name=$2 set=$3 scores=
    shift 3
    simulate terrain --count $((2 * images)) --size 320 --world both --seed 1
    for seed in 1 2 3; do
        train "$name-$seed" --source "$out/terrain" $short --seed $seed "$@"
        scores="$scores $(crater_ap50 "$name-$seed" "$MARS/$set/test" --sun 270)"
    done
    row "$set | $title" $scores
}

# both_models NAME SOURCE TARGET TEST FLAGS...: the paper's YOLOv3 and YOCO, and their tables.
both_models() {
    name=$1 source=$2 target=$3 test=$4
    shift 4
    train "$name-yolov3" --recipe paper --source "$source" $paper ${INIT:+--init "$INIT"} "$@"
    train "$name-yoco" --recipe paper --source "$source" $paper ${INIT:+--init "$INIT"} "$@" --target "$target"
    for model in yolov3 yoco; do
        printf '%s, %s:\n\n```\n' "$name-$model" "$([ -n "$INIT" ] && echo pretrained || echo from scratch)"
        yoco eval --model "$out/$name-$model/best.safetensors" --data "$test" --out "$out/$name-$model/scores" "$@"
        printf '```\n\n'
    done
}

# side_by_side NAME PAGE IMAGES: a page with both models' boxes on each image.
side_by_side() {
    for model in yolov3 yoco; do
        yoco detect --model "$out/$1-$model/best.safetensors" "$3" --out "$out/$1-$model/$2" >/dev/null
    done
    {
        echo '<!doctype html><meta charset=utf-8><style>img{width:49%}</style><h1>YOLOv3 left, YOCO right</h1>'
        for picture in "$out/$1-yoco/$2"/*.png; do
            address=$(printf %s "${picture##*/}" | od -An -v -tx1 | tr -d '\n' | sed 's/  */%/g; s/%$//')
            echo "<p><img src=\"$1-yolov3/$2/$address\"> <img src=\"$1-yoco/$2/$address\">"
        done
    } >"$out/$2.html"
    echo "Pictures: $2.html"
}

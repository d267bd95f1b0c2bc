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

# Sim-to-Sim Mars (the paper's Tables 2 and 3), and the same two models on real pictures. YOCO adapts
# to Perseverance's descent, less every sixth frame. HiRISE is a domain that neither has seen.
if has MARS "$MARS/perseverance"; then
    simulate mars --count $((images - images / 10)) --size $size --seed 1
    simulate mars-test --count $((images / 10)) --size $size --seed 2
    frames=$(cd "$MARS/perseverance" && pwd)
    printf '%s\n' "$frames"/* | awk 'NR % 6 != 1' >"$out/seen.txt"
    printf '%s\n' "$frames"/* | awk 'NR % 6 == 1' >"$out/held-out.txt"
    both_models mars "$out/mars" "$out/seen.txt" "$out/mars-test"
    side_by_side mars perseverance "$out/held-out.txt"
    if has MARS "$MARS/hirise"; then side_by_side mars hirise "$MARS/hirise"; fi
fi

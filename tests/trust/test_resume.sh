# No lost work: a run that is stopped in any way goes on to the bytes of an unbroken one.
. "$SOURCE/tests/trust/tiny.sh"
make_data
tiny unbroken >unbroken.out 2>unbroken.log

# hold RUN FLAGS...: starts a run that waits after step 10, because its results.csv is a pipe that
# nobody reads yet. So no test here depends on timing.
hold() {
    mkdir "$1" && mkfifo "$1/results.csv"
    LAUNCH='exec' tiny "$@" --resume &
    held=$!
    wait_for "$1/best.safetensors" $held
}

# release RUN: lets it go on, and returns its exit status.
release() {
    kill -0 $held && cat "$1/results.csv" >"$1.csv"
    mv "$1.csv" "$1/results.csv"
    wait $held
}

# resumes RUN STEP: from that step, and ends with the same files and no others.
resumes() { exits 0 "resuming after step $2" tiny "$1" --resume && diff -r unbroken "$1"; }

for signal in INT TERM; do
    hold $signal 2>held.log
    kill -s $signal $held
    release $signal
    check "SIG$signal ends with status 1" test $? = 1
    check "and saves first" grep "stopped after step 11 and saved" held.log
    check "and the run resumes to the same bytes" resumes $signal 11
done

hold killed --checkpoint 0 2>held.log
check "a folder is not shared by two runs" exits 1 "another run is using" tiny killed --resume
{ kill -s KILL $held && wait $held; } 2>/dev/null
rm killed/results.csv
echo "half a file" | tee killed/.last.safetensors.partial >killed/.best.safetensors.partial
check "after kill -9 it resumes from the clock's checkpoint, and tidies up" resumes killed 9

check "--resume after the end changes nothing" resumes killed 12
check "and names the best model" prints "killed/best.safetensors: step" tiny killed --resume

check "a new run does not overwrite an old one" exits 1 "add --resume" tiny killed --seed 1
mv killed/last.safetensors .
check "nor does --resume without a checkpoint" exits 1 "would overwrite" tiny killed --resume
mv last.safetensors killed

refuses() {
    expected=$1
    shift
    exits 1 "$expected" tiny killed --resume "$@"
}
check "changed settings are named" \
    refuses "--batch was 2 and is now 4; --seed was 0 and is now 7" --batch 4 --seed 7
check "an added target is named" refuses "--target was not given and is now 3" --target target/images
cp -R source moved
check "moved data resumes, on other threads" tiny killed --resume --source moved --threads 3
echo "0 0.5 0.5 0.2 0.2" >>moved/labels/000003.txt
check "a changed label is named" refuses "--source was 6 images" --source moved
cp source/labels/000003.txt moved/labels && cp target/images/000000.png moved/images/000003.png
check "a changed image is named" refuses "--source was 6 images" --source moved
check "and no refusal touched the run" diff -r unbroken killed

size=$(wc -c <unbroken/last.safetensors)
printf 'rot!' | dd of=killed/last.safetensors bs=1 seek=$((size / 2)) conv=notrunc 2>/dev/null
check "a damaged checkpoint is refused" refuses "last.safetensors: damaged"
dd if=unbroken/last.safetensors of=killed/last.safetensors bs=$((size - 1)) count=1 2>/dev/null
check "so is a short one" refuses "last.safetensors: truncated"
cp unbroken/best.safetensors killed/last.safetensors
check "and a model that is no checkpoint" refuses "use --init"

tiny reseeded --seed 1 >/dev/null 2>&1
check "another seed gives other weights" differ unbroken/best.safetensors reseeded/best.safetensors

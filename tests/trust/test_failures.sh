# What goes wrong in a run gets a clear message, and costs no checkpoint.
. "$SOURCE/tests/trust/tiny.sh"
make_data

is_a_model() { yoco detect --model "$1" --sun 0 source/images/000000.png; }
lacks() { [ ! -e "$1" ]; }
no_leftovers() { ! ls -a "$1" | grep partial; }

check "a folder that cannot be made is named" exits 1 "source/classes.txt/run" tiny source/classes.txt/run
mkdir locked && chmod 555 locked
if [ ! -w locked ]; then # root may write anywhere: tests/full/disks.sh covers that
    check "an unwritable folder fails at once" exits 1 "locked: cannot write there" tiny locked
fi

# A limit on the size of files fails a write halfway, as a full disk does.
cramped() { (ulimit -f 8 && tiny "$@"); }
check "no room shows before the first step" exits 1 "cramped/last.safetensors: File too large" \
    cramped cramped --steps 1000000
check "and leaves no part of a file" no_leftovers cramped
check "with room again, --resume starts the run" tiny cramped --resume --steps 1

check "a loss that is no number stops the run" exits 1 "not a number" tiny wild --rate 1e30 --checkpoint 0
check "and says where the checkpoint is" grep "kept in wild/last.safetensors" exits.err
check "which still loads" is_a_model wild/last.safetensors
check "so does a last step that ruins the weights" exits 1 "not a number" tiny late --rate 1e30 --steps 1
check "and that model is not offered as the best" lacks late/best.safetensors

check "a batch too large is refused, with one that fits" exits 1 "would fit" tiny huge --size 1024 --batch 65536
check "before anything is written" lacks huge

ln -s /dev/stdout output
echo "before" >found.json
yoco detect --model cramped/best.safetensors source/images/000000.png --json output >>found.json
check "standard output is written to, never replaced" test -h output -a "$(head -n 1 found.json)" = before

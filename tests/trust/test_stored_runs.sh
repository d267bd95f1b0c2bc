# Files that a release wrote open in every later one. format-1 is a run that version 0.1.0 stopped
# after step 11, with its simulated data. Never make it again: a new format gets a new folder.
. "$SOURCE/tests/trust/tiny.sh"
cp -R "$SOURCE/tests/trust/format-1/." . && chmod -R u+w .

check "a model of format 1 finds what it found" prints "sand 0.01 at 9,10 size 23x22" \
    yoco detect --model run/best.safetensors source/images/000000.png --conf 0.001 --sun 270
check "a checkpoint of format 1 resumes" \
    exits 0 "resuming after step 11" tiny run --target target --self-train 0.3 --resume
check "with its history" grep "^10," run/results.csv

# This machine gives the bytes that every other does. After a change that is meant to alter
# results, `make digests` records the new ones.
. "$SOURCE/tests/check.sh"

matches() { sh "$SOURCE/tests/trust/print_digests.sh" >digests.txt && diff "$1" digests.txt; }
check "simulate, train and detect give the recorded bytes" matches "$SOURCE/tests/trust/digests.txt"

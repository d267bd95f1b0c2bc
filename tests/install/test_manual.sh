# The manual page lists each command with the flags that its --help does.
. "$SOURCE/tests/check.sh"

# The flags under a command's own heading, and then those of every command.
flags_in_manual() {
    sed 's/\\-/-/g' "$SOURCE/docs/yoco.1" | awk -v command="$1" '
        /^\.S[HS] / { wanted = $2 == command || $2 == "OPTIONS" }
        wanted && previous == ".TP" { for (i = 2; i <= NF; i++) if ($i ~ /^--/) print $i }
        { previous = $0 }'
}

agrees() {
    yoco "$1" --help | sed -n 's/^  \(--[a-z-]*\).*/\1/p' >help
    test -s help && flags_in_manual "$1" | diff help -
}

for command in $(yoco --help | sed -n 's/^  \([a-z]*\) .*/\1/p'); do
    check "the manual has the flags of $command" agrees $command
done
check "help takes a command" prints "Usage: yoco train" yoco help train

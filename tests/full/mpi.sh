# yoco-mpi, with all ranks on this machine's loopback.
. "$SOURCE/tests/full/common.sh"
needs "yoco-mpi" mpicc mpirun || exit 0
check "make mpi" make_in "$BUILD" mpi
check "yoco itself has no MPI in it" sh -c '! nm "$0" | grep " _*MPI_"' "$BUILD/yoco"

export HYDRA_IFACE=lo UCX_TLS=self,sm # MPICH
export OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_rmaps_base_oversubscribe=1 \
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
make_data && tiny start --steps 1 --recipe paper --arch "$NARROW" >/dev/null 2>&1

# Each rank leaves its process number in a file, then becomes yoco-mpi.
cat >rank <<'END'
#!/bin/sh
rank=${PMI_RANK:-$OMPI_COMM_WORLD_RANK}
echo $$ >"pid$rank"
shift
exec "$BUILD/yoco-mpi" "$@" $([ "$rank" = 1 ] && echo "$RANK_1_FLAGS")
END
chmod +x rank

alone() { tiny "$@" --arch "$NARROW" --target target/images; }
ranks() (RUNNER="mpirun -host 127.0.0.1 -n $1 ./rank" && shift && alone "$@" </dev/null)

# equals_one_process RANKS FLAGS...
equals_one_process() {
    count=$1
    shift
    rm -rf one many
    alone one --accumulate "$count" "$@" && ranks "$count" many "$@" && diff -r one many
}
check "2 ranks equal --accumulate 2" equals_one_process 2 --batch 4 --size 64
check "3 ranks equal --accumulate 3" equals_one_process 3 --batch 3 --steps 2
check "and with the paper's frozen stage" equals_one_process 2 --steps 4 --recipe paper --init start/best.safetensors
check "and with the default network" eval 'NARROW=nano equals_one_process 2 --steps 2 --size 128'

alone unbroken --accumulate 2 --steps 40 >/dev/null 2>&1

# interrupt RUN SIGNAL RANK: hits one rank of two, soon after the first validation.
interrupt() {
    ranks 2 "$1" --steps 40 --checkpoint 0 >"$1.log" 2>&1 &
    wait_for "$1/results.csv" $! && kill -s "$2" "$(cat "pid$3")" && ! wait $!
}
resumes() { exits 0 "resuming after step" "$@" --steps 40 --resume && diff -r unbroken "$run"; }

for rank in 0 1; do
    run=killed$rank
    check "a killed rank $rank ends the job" interrupt $run KILL $rank
    check "and two ranks resume it to the same bytes" resumes ranks 2 $run
done
run=stopped
check "SIGTERM to rank 1 stops both" interrupt $run TERM 1
check "after rank 0 has saved" grep "stopped after step" $run.log
check "and one process resumes it to the same bytes" resumes alone $run --accumulate 2

# Launchers differ in the status that they pass on.
refuses() {
    expected=$1
    export RANK_1_FLAGS="$2"
    shift 2
    ! ranks 2 "$@" >refused.log 2>&1 && grep -- "$expected" refused.log
}
check "a finished run is not overwritten" refuses "already holds a run" "" stopped
check "a batch must divide among the ranks" refuses "does not divide" "" odd --batch 3
check "ranks must see the same data" refuses "differ in their data" "--source target" other
check "and the same folder" refuses "a folder that all share" "--out elsewhere" stopped --steps 40 --resume

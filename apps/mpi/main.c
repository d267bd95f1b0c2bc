// yoco-mpi: `yoco train` on several processes, each of which computes one part of every batch.
//
// MPI_Allreduce may add in any order, so its last bits would depend on the MPI library and the
// network. Here each rank collects one slice from all ranks, adds those in the order of their
// ranks, and hands the sums round. That sends as many bytes as a ring would, and gives the bits of
// one process that accumulates the parts one after another.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "apps/command.h"
#include "apps/training/loop.h"

enum { LONGEST_SLICE = 1 << 16 }; // floats in one message

typedef struct {
    size_t ranks;
    float *outgoing, *incoming; // [ranks, LONGEST_SLICE]
} Exchange;

// An MPI call that fails ends the whole job, with MPI's own message.
static void sum_piece(const Exchange *exchange, float *values, size_t count) {
    size_t slice = YOCO_DIVIDE_UP(count, exchange->ranks);
    float *padded = exchange->outgoing, *slices = exchange->incoming;
    memcpy(padded, values, count * sizeof(float));
    memset(padded + count, 0, (slice * exchange->ranks - count) * sizeof(float));
    MPI_Alltoall(padded, (int)slice, MPI_FLOAT, slices, (int)slice, MPI_FLOAT, MPI_COMM_WORLD);
    for (size_t rank = 1; rank < exchange->ranks; rank++)
        for (size_t i = 0; i < slice; i++)
            slices[i] += slices[rank * slice + i];
    MPI_Allgather(slices, (int)slice, MPI_FLOAT, padded, (int)slice, MPI_FLOAT, MPI_COMM_WORLD);
    memcpy(values, padded, count * sizeof(float));
}

static bool sum_over_ranks(void *context, float *values, size_t count, YocoError *error) {
    (void)error;
    const Exchange *exchange = context;
    size_t piece = exchange->ranks * LONGEST_SLICE;
    for (size_t first = 0; first < count; first += piece)
        sum_piece(exchange, values + first, YOCO_MIN(piece, count - first));
    return true;
}

static int train_on_all_ranks(int count, char **words) {
    YocoError error;
    Exchange exchange;
    YocoWorkers workers = {.sum = sum_over_ranks, .context = &exchange};
    MPI_Comm_rank(MPI_COMM_WORLD, &workers.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &workers.count);
    exchange.ranks = (size_t)workers.count;
    exchange.outgoing = yoco_allocate_floats(exchange.ranks * LONGEST_SLICE, &error);
    exchange.incoming = yoco_allocate_floats(exchange.ranks * LONGEST_SLICE, &error);
    require(exchange.outgoing && exchange.incoming, &error);
    int status = train_with_workers(count, words, &workers);
    free(exchange.outgoing);
    free(exchange.incoming);
    return status;
}

int main(int count, char **words) {
    if (count == 2 && strcmp(words[1], "--version") == 0)
        return puts("yoco-mpi " YOCO_VERSION) < 0;
    if (count == 2 && strcmp(words[1], "--help") == 0)
        return puts("Train on several processes, with the flags of yoco train.\n\n"
                    "Example: mpirun -n 4 yoco-mpi train --source simulated --out run") < 0;
    if (count < 2 || strcmp(words[1], "train") != 0)
        fail_usage("usage: mpirun -n N yoco-mpi train FLAGS, with the flags of yoco train");
    signal(SIGXFSZ, SIG_IGN); // a file size limit is then an error message, like a full disk

    int provided; // the pool's threads never call MPI
    MPI_Init_thread(&count, &words, MPI_THREAD_FUNNELED, &provided);
    int status = train_on_all_ranks(count - 2, words + 2);
    fflush(stdout);
    MPI_Barrier(MPI_COMM_WORLD); // a rank that ended early could have rank 0 killed as it saves
    MPI_Finalize();
    return status;
}

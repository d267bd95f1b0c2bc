# `make mpi` builds $(BUILD)/yoco-mpi, with Open MPI or MPICH. Nothing else links MPI.
MPICC ?= mpicc
MPI_SHARED_OBJECTS = $(call objects,$(filter-out apps/main.c,$(COMMAND_SOURCES)))

.PHONY: mpi
mpi: $(BUILD)/yoco-mpi

$(BUILD)/yoco-mpi: apps/mpi/main.c $(MPI_SHARED_OBJECTS) $(BUILD)/libyoco.a
	$(MPICC) $(REQUIRED) $(CFLAGS) $(LDFLAGS) $(filter %.c %.o %.a,$^) -lm -o $@

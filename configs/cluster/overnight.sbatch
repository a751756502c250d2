#!/bin/bash
# A search that outlives its time limit: it checkpoints on Slurm's warning, is requeued, and resumes.
#
#   sbatch --nodes 8 configs/cluster/overnight.sbatch check model.pml
#
# TRAWL names the binary, and TRAWL_MPIRUN the launcher of its MPI. STORE names the store; by default each job
# has its own, in the folder it was submitted from. It must be on a file system that all nodes share, since a
# requeued job may get other nodes.
#
#SBATCH --job-name=trawl
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --time=8:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

trawl=${TRAWL:-trawl}
store=${STORE:-$PWD/trawl-$SLURM_JOB_ID}
max_restarts=${MAX_RESTARTS:-20}

# One worker on each node, with a thread for each core. `mpirun` inside the allocation needs no PMIx in Slurm,
# and passes the warning on to the ranks.
export OMPI_MCA_orte_execute_quiet=1
launch=("${TRAWL_MPIRUN:-mpirun}" --bind-to none -np "$SLURM_NTASKS" "$trawl")
if "$trawl" runs show --store "$store" >/dev/null 2>&1; then
  "${launch[@]}" resume --store "$store" &
else
  "${launch[@]}" "$@" --store "$store" &
fi
search=$!
trap 'kill -USR1 "$search"' USR1

# The first wait ends early if the warning comes.
wait "$search"
status=$?
if kill -0 "$search" 2>/dev/null; then
  wait "$search"
  status=$?
fi

# A run that stopped unfinished was warned, or lost a node. Statuses 2 and 4 need a person.
state=$("$trawl" runs show --store "$store" --json 2>/dev/null | sed -n 's/^  "state": "\(.*\)".*/\1/p')
if [[ -n $state && $state != finished && $status != [24] && ${SLURM_RESTART_COUNT:-0} -lt $max_restarts ]]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"

#!/bin/bash
# A scalability run inside one allocation, with a worker for each task.
#
#   sbatch --ntasks 64 configs/cluster/scale.sbatch model.pml --workers 1,2,4,8,16,32,64
#
# Submit it from the root of trawl's checkout, which all nodes must share.
#
#SBATCH --job-name=trawl-scale
#SBATCH --exclusive
#SBATCH --time=2:00:00
exec scripts/scale "$@"

"""What every other layer stands on: declarations, kernels, columns, blocks and motion."""

"""Fills the kernel cache. Otherwise each test worker and window would compile the same ones."""

from multiprocessing import Pool

import sandbox.app.required_kernels  # noqa: F401 (it imports every kernel)
from sandbox.compute.jit import KERNELS


def load(name):
    KERNELS[name].load()


if __name__ == "__main__":
    with Pool(2) as pool:
        pool.map(load, [name for name, kernel in KERNELS.items() if not kernel.ready], chunksize=1)

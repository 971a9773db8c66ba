import gc
import os

# Under pytest-xdist each worker has a core, and more threads would only fight over it.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_NUM_THREADS"] = "1"


def pytest_collection_finish():
    # By now PyTorch and transformers are imported. Every full collection would walk their objects again.
    gc.freeze()

"""Memory, and forked processes."""

import os
import subprocess
import sys

import pytest

from refimpl import methods

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork and memory limits")

FORK = """
import multiprocessing, torch
from refimpl import datasets, deep

def threads_around_training(_):
    before, graph = torch.get_num_threads(), datasets.block_model([1500, 1500], 0.01, 0.001)
    deep.GAE(epochs=2).embed(graph)
    deep.GCN(epochs=2).fit(graph).predict(graph)
    return before, torch.get_num_threads()

torch.set_num_threads(2)
threads_around_training(0)  # starts the threads that a fork then loses
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.map_async(threads_around_training, [0]).get(timeout=100))
"""

CAPPED = """
import resource
from refimpl import datasets, deep
deep.GAE(epochs=1).embed(datasets.load("karate"))
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28,) * 2)
deep.GAE(dim=10_000).embed(datasets.load("karate"))
"""


@linux_only
def test_a_forked_child_trains_and_keeps_its_number_of_threads():
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", FORK], env=environment, text=True)
    assert printed == "[(2, 2)]\n"


@linux_only
def test_running_out_of_memory_is_named():
    errors = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True).stderr
    assert errors.splitlines()[-1].startswith("ValueError: there is not enough memory")


@pytest.mark.parametrize("name", ["gae", "gravity_vae", "sdne", "dngr"])
def test_an_absurd_network_is_refused_before_it_is_built(name, karate):
    with pytest.raises(ValueError, match="GiB of memory to train; lower dim, or raise most_gib"):
        methods.get(name)(dim=60_000).embed(karate)

"""Life inside another program: threads, signals, memory and shutting down."""

import gc
import itertools
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import signed

import photopeak


def python(script, *arguments):
    line = [sys.executable, "-c", "import photopeak, sys\n" + script, *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, timeout=120)


def test_ctrl_c_stops_a_run_and_leaves_the_study_usable(torso_file):
    # The timer's thread can send the signal only because the run has released the GIL.
    script = f"""
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)
study = photopeak.Study(sys.argv[1], device="cpu")
threading.Timer(0.2, os.kill, (os.getpid(), {signal.SIGINT.value})).start()
try:
    photopeak.reconstruct(study, iterations=10**6)
except KeyboardInterrupt:
    print(photopeak.reconstruct(study, iterations=1).method)
"""
    ended = python(script, torso_file)
    assert (ended.stdout, ended.stderr) == ("OSEM 1 x 6\n", "")


def test_the_process_may_end_while_a_daemon_thread_works(torso_file):
    script = """
import threading
running = threading.Event()
options = {"iterations": 10**6, "device": "cpu", "callback": lambda _: running.set()}
threading.Thread(target=photopeak.reconstruct, args=sys.argv[1:], kwargs=options, daemon=True).start()
running.wait()
"""
    ended = python(script, torso_file)
    assert (ended.returncode, ended.stderr) == (0, "")


def test_a_forked_process_can_reconstruct(torso_file):
    script = """
import functools, multiprocessing
work = functools.partial(photopeak.reconstruct, device="cpu")
here = work(sys.argv[1])
with multiprocessing.get_context("fork").Pool(2) as pool:
    print([(result.image == here.image).all().item() for result in pool.map(work, sys.argv[1:] * 2)])
"""
    assert python(script, torso_file).stdout == "[True, True]\n"


def test_threads_may_use_two_studies_or_share_one(torso_file, torso, device):
    A = torso.projector(device=device)

    def work(turn):
        study = torso if turn % 2 else torso_file
        return photopeak.reconstruct(study, iterations=1 + turn, device=device).image, A.forward(
            signed(A.image_shape, turn)
        )

    with ThreadPoolExecutor(4) as pool:
        for turn, together in enumerate(pool.map(work, range(8))):
            assert all(map(np.array_equal, together, work(turn)))


def test_objects_may_be_dropped_in_any_order(torso_file, device, tmp_path):
    uses = {
        "study": lambda study: study.projector(),
        "projector": lambda A: A.sensitivity().sum(),
        "result": lambda result: result.save(tmp_path / "image.dcm", force=True),
    }
    for order in itertools.permutations(uses):
        held = {"study": photopeak.Study(torso_file, device=device, iterations=1)}
        held.update(projector=held["study"].projector(), result=photopeak.reconstruct(held["study"]))
        image = held["result"].image
        total = image.sum()
        for dropped in order:
            del held[dropped]
            for name, kept in held.items():
                uses[name](kept)
            kept = None
        assert image.sum() == total


def resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


@pytest.mark.filterwarnings("ignore::photopeak.StudyWarning")
def test_ten_thousand_calls_leave_memory_flat(device, record_property):
    A = photopeak.simulate("torso", size=8, views=4, device="cpu").projector(device=device, subsets=2)
    x = signed(A.image_shape)
    sizes = []
    for calls in (500, 5_000):
        for _ in range(calls):
            A.adjoint(A.forward(x, 1))
        sizes.append(resident_bytes())
    record_property("growth_bytes", sizes[1] - sizes[0])
    # One array of these calls is 1 kB or more.
    assert sizes[1] - sizes[0] < 500_000

"""The projector on the standard study, beside the built-in iteration: operator_bench.py cpu|cuda ..."""

import gc
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import photopeak


def median_ms(work: Callable[[], object], repeats: int, wait: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        work()
        wait()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[2:])


def row(what: str, figure: float, unit: str = "ms") -> None:
    print(f"| {what} | {figure:.3g} {unit} |", flush=True)


def import_ms(module: str) -> float:
    return median_ms(lambda: subprocess.run([sys.executable, "-c", f"import {module}"], check=True), 9)


def host_mb() -> float:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6


def time_projector(study: photopeak.Study, device: str, array: Any, wait: Callable[[], object]) -> None:
    """`array` takes NumPy's to the library that is to be timed."""
    repeats = 200 if device == "cuda" else 11
    built_in = photopeak.reconstruct(study, iterations=repeats, device=device)
    row(
        f"a built-in iteration on {built_in.device}",
        1e3 * statistics.median(each.seconds for each in built_in.history),
    )

    row("`reconstruct(study)`, 4 x 8", median_ms(lambda: photopeak.reconstruct(study, device=device), 5))

    whole, split = study.projector(device=device), study.projector(device=device, subsets=8)
    x, y, r = array(built_in.image), array(study.counts), array(study.scatter + 1e-12)
    row("a forward and an adjoint", median_ms(lambda: whole.adjoint(whole.forward(x)), repeats, wait))
    row("the same with `subsets=8`", median_ms(lambda: split.adjoint(split.forward(x)), repeats, wait))

    s = [array(np.maximum(split.sensitivity(k), 1e-12)) for k in range(8)]

    def osem() -> Any:
        image = x
        for k in range(8):
            image = image * split.adjoint(y / (split.forward(image, k) + r), k) / s[k]
        return image

    row("an iteration of OSEM by hand", median_ms(osem, repeats, wait))


def watch_card(study: photopeak.Study, torch: Any) -> None:
    A = study.projector(device="cuda", subsets=8)
    x = torch.ones(A.image_shape, device="cuda", requires_grad=True)
    used = []
    for calls in (200, 5_000):
        for call in range(calls):
            A.forward(x, call % 8).sum().backward()
        torch.cuda.synchronize()
        used.append((host_mb(), -torch.cuda.mem_get_info()[0] / 1e6))
    row("growth of the host's memory in 10,000 calls", used[1][0] - used[0][0], "MB")
    row("growth of the card's", used[1][1] - used[0][1], "MB")


def main(devices: list[str]) -> None:
    print("| | |\n|---|--:|")
    row("`import photopeak` beyond `import numpy`", import_ms("photopeak") - import_ms("numpy"))
    study = photopeak.simulate("torso")
    if "cpu" in devices:
        time_projector(study, "cpu", np.asarray, lambda: None)
    if "cuda" in devices:
        import torch

        time_projector(
            study, "cuda", lambda values: torch.as_tensor(values, device="cuda"), torch.cuda.synchronize
        )
        watch_card(study, torch)


if __name__ == "__main__":
    main(sys.argv[1:])

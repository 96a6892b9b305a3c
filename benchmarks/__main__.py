"""`python -m benchmarks [NAME]...` measures, and prints a Markdown table. Run it on an idle machine."""

import argparse
import os
import pkgutil
import platform

import torch
from threadpoolctl import threadpool_limits

BENCHMARKS = {  # imported when run: each needs other packages
    "peers": "peers:run",
    "regularisers": "updates:regularisers",
    "hybrid": "updates:hybrid",
    "scaling": "updates:scaling",
    "cuda": "updates:cuda",
    "sweeps": "sweeps:run",
    "verdicts": "verdicts:run",
    "claims": "claims:run",
    "demos": "demos:run",
    "joint": "joint:run",
    "criterion": "criterion:run",
    "samples": "generation:samples",
    "likelihood": "generation:likelihood",
    "time-to-quality": "generation:time_to_quality",
    "photographs": "photographs:run",
    "few-labels": "few_labels:run",
    "unfamiliar": "model_file:unfamiliar",
    "small-classifier": "model_file:small_classifier",
    "watching": "watching:run",
    "stalls": "stalls:run",
    "guards": "guards:run",
    "classroom": "classroom:run",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; by default all")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := set(names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark {min(unknown)!r}")
    threads = torch.get_num_threads()
    print(f"{platform.machine()}, {os.cpu_count()} cores, {threads} threads, torch {torch.__version__}\n")
    print("| Work | Result | Detail |\n|---|---|---|")
    for name in names:
        benchmark = pkgutil.resolve_name(f"benchmarks.{BENCHMARKS[name]}")
        with threadpool_limits(threads):  # the same for numpy's libraries as for torch
            for row in benchmark():
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

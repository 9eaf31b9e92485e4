"""How often the faulty code is in the first request of `cc fix`, and what that request costs. No model is involved."""

import argparse
import re
import shutil
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.faults import cases, large, projects
from benchmarks.faults.requests import Job, first_request, is_sent, lay_out, rank_of_fault


def small_jobs(data: Path, held_back: bool) -> Iterator[Job]:
    projects.install_tools(data)
    variables = projects.environment(data)
    for package in projects.PACKAGES:
        if package.held_back == held_back:
            for case in cases.cases_of(data, package):
                release = projects.release(data, package, case.version)
                kinds = ("planted, committed", "planted, uncommitted") if case.planted else ("real fix",)
                yield from (Job(case, kind, release, variables) for kind in kinds)


def large_jobs(data: Path, held_back: bool) -> Iterator[Job]:
    for project in large.PROJECTS:
        if project.held_back == held_back:
            for case in large.cases_of(data, project):
                release = large.release(data, project, case.version)
                yield Job(case, "real bug", release, large.environment(data, project), large.OFFLINE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", metavar="FOLDER", type=Path, help="where the packages and cases are kept")
    parser.add_argument("--large", action="store_true", help="use real bugs in projects of over 30,000 lines")
    parser.add_argument("--held-back", action="store_true", help="use the packages that were set aside")
    parser.add_argument("--only", default="", metavar="PATTERN", help="use the cases whose name matches")
    args = parser.parse_args()
    (data := args.data.resolve()).mkdir(exist_ok=True)
    shares, sizes, waits, work = defaultdict(list), [], [], []
    for job in (large_jobs if args.large else small_jobs)(data, args.held_back):
        case, kind = job.case, job.kind
        if not re.search(args.only, f"{case.name} {kind}"):
            continue
        folder = lay_out(data, job)
        request = first_request(data, folder, job)
        sent = [is_sent(request.text, folder, *place) for place in case.places]
        rank = rank_of_fault(request.suspects, folder, case)
        shares[f"{kind}, every place is sent"].append(all(sent))
        if not case.planted:
            shares[f"{kind}, some place is sent"].append(any(sent))
        shares[f"{kind}, first suspect"].append(rank == 1)
        shares[f"{kind}, in the first three"].append(rank in (1, 2, 3))
        sizes.append(request.size)
        if request.plain.seconds > 1:
            waits.append(request.cost.seconds / request.plain.seconds)
        work.append(request.cost.cpu_seconds / request.plain.cpu_seconds)
        times = f"{request.cost.seconds:.1f} s against {request.plain.seconds:.1f} s"
        print(f"{case.name}, {kind}: {sum(sent)} of {len(sent)}; rank {rank}; {request.size:,}; {times}", flush=True)
        shutil.rmtree(folder)
    for kind, hits in shares.items():
        print(f"{kind}: {sum(hits)} of {len(hits)}")
    print(f"median size, with the tools: {statistics.median(sizes):,.0f} characters")
    print(f"median CPU time: {statistics.median(work):.1f} plain runs")
    if waits:
        print(f"median wait, for the {len(waits)} checks over a second: {statistics.median(waits):.1f} plain runs")


main()

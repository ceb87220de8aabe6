"""Times every public host call on a small and a large input, beside NumPy on `reference` and dpctl's own on `dpctl`.

A call is listed if it has a peer or takes 100 µs. The last table sums up each family, with the calls that are not.
"""

import statistics
import timeit

import syclref as sycl
from host_calls import CALLS, LARGE, ON_DPCTL, SMALL, cpu_devices, objects
from syclref import harness

WORTH_A_LINE = 100
SECONDS_EACH = 0.03


def microseconds(statement, names):
    timer = timeit.Timer(statement, globals=names)
    timer.timeit(1)  # This may compile a kernel, or touch memory for the first time.
    once = timer.timeit(1)
    number = max(1, min(1000, int(SECONDS_EACH / 5 / once)))
    return 1e6 * min(once, *(taken / number for taken in timer.repeat(5 if once < 0.1 else 1, number)))


def time_family(calls, worlds, on_dpctl):
    for call in calls:
        try:
            ours = [microseconds(call.ours, names) for names in worlds]
        except sycl.exception as error:
            if error.code != sycl.errc.feature_not_supported:
                raise
            print(f"{'not supported':>24}{'':24}  {call.ours!r}")
            continue
        peer = call.dpctl if on_dpctl else call.numpy
        theirs = [microseconds(peer, names) for names in worlds] if peer else []
        if theirs or max(ours) >= WORTH_A_LINE:
            cells = "".join(f"{taken:12,.1f}" for taken in (*ours, *theirs))
            print(f"{cells:48}  {call.ours!r}", flush=True)
        yield ours


def main():
    print(f"Microseconds. Small is {SMALL}, and large is {LARGE}.")
    for device in cpu_devices():
        on_dpctl = device != "reference"
        families = CALLS | ({"Other libraries": ON_DPCTL} if on_dpctl else {})
        print(f"\n{device}\n{'small':>12}{'large':>12}{'peer small':>12}{'peer large':>12}")
        with harness.session(device):
            worlds = [objects(device, size) for size in (SMALL, LARGE)]
            times = {family: list(time_family(calls, worlds, on_dpctl)) for family, calls in families.items()}
        print(f"\n{device:34}{'calls':>6}{'small: median':>15}{'slowest':>10}{'large: median':>15}{'slowest':>12}")
        for family, rows in times.items():
            small, large = zip(*rows, strict=True)
            print(
                f"{family:34}{len(rows):6}{statistics.median(small):15,.1f}{max(small):10,.0f}"
                f"{statistics.median(large):15,.1f}{max(large):12,.0f}"
            )


if __name__ == "__main__":
    main()

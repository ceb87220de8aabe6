"""Loops whose variables take each other's values, with a trip count that differs between work-items."""

import numpy as np
import pytest
import syclref as sycl


def fibonacci(n):
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a


def fibonacci_in_floats(n):
    a, b = np.float32(0), np.float32(1)
    while n:
        a, b, n = b * 1, a + b, n - 1
    return int(a)


def fibonacci_in_disguise(n):
    x, y = 1, 0
    for _ in range(n):
        y = x + y
        x = y - x
    return y


def three_terms(n):
    a, b, c = np.int16(0), np.int16(0), np.int16(1)
    for _ in range(n):
        a, b, c = b, c, a + b + c
    return a


def through_a_branch(n):
    a, b = 0, 1
    for k in range(n):
        if k % 3 == 2:
            a, b = b, a + b + 1
            continue
        a, b = b, a + b
    return a


def flags(n):
    earlier, latest, count = False, n < 0, 0
    for k in range(n):
        count += earlier
        earlier, latest = latest, earlier == (k > 2)
    return count + 100 * earlier


def nested(n):
    a, b = 0, 1
    for k in range(n % 5):
        for _ in range(k + n % 2):
            a, b = b, a + b
    return a


@pytest.mark.parametrize(
    "function", [fibonacci, fibonacci_in_floats, fibonacci_in_disguise, three_terms, through_a_branch, flags, nested]
)
def test_the_device_agrees_with_the_host(q, function):
    out = sycl.malloc_shared(np.int64, 11, q)

    def kernel(i):
        out[i] = function(i[0])

    q.parallel_for(11, kernel).wait()
    assert np.asarray(out).tolist() == [function(n) for n in range(11)]

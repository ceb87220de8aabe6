"""Copies of many short rows are packed, and the checks see them as they do any other copy."""

import numpy as np
import pytest
import syclref as sycl

ROWS = 100


def column(buffer, index, rows=ROWS):
    return sycl.accessor(buffer, (rows, 1), (0, index))


def test_the_gaps_stay_unwritten(q):
    buffer = sycl.buffer(np.int32, (ROWS, 2))
    q.fill(column(buffer, 0), 7)
    with sycl.host_accessor(buffer, sycl.read_only) as values:
        assert values[ROWS - 1, 0] == 7
        with pytest.raises(sycl.undefined_behavior, match="uninitialized_read"):
            values[3, 1]


def test_a_copy_is_as_written_as_its_source(q):
    source, target = sycl.buffer(np.int32, (ROWS, 2)), sycl.buffer(np.zeros((ROWS, 2), np.int32))
    q.fill(column(source, 0, ROWS - 1), 7)
    q.copy(column(source, 0), column(target, 1)).wait()
    with sycl.host_accessor(target, sycl.read_only) as values:
        assert (values[ROWS - 2, 1], values[ROWS - 1, 0]) == (7, 0)
        with pytest.raises(sycl.undefined_behavior, match="uninitialized_read"):
            values[ROWS - 1, 1]


def test_two_columns_of_one_buffer_overlap_only_if_they_are_the_same(q):
    buffer = sycl.buffer(np.arange(2 * ROWS).reshape(ROWS, 2))
    q.copy(column(buffer, 0), column(buffer, 1)).wait()
    assert sycl.host_accessor(buffer).tolist() == [[2 * row] * 2 for row in range(ROWS)]
    with pytest.raises(sycl.undefined_behavior, match="overlap"):
        q.copy(column(buffer, 0), column(buffer, 0)).wait()


def test_usm_that_is_copied_to_a_column_is_still_watched(q):
    source = sycl.malloc_shared(np.int32, ROWS, q)
    source[:] = 1
    q.copy(source, column(sycl.buffer(np.int32, (ROWS, 2)), 0))
    with pytest.raises(sycl.undefined_behavior, match=r"(?s)unsynchronized_access.*a copy"):
        source[0] = 2

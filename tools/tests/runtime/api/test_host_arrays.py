"""On the host, an array is indexed as NumPy's is, and the device learns exactly which elements were touched."""

import numpy as np
import pytest
import syclref as sycl

KEYS = [
    (1, 2),
    (-1, np.int32(0)),
    1,
    slice(1, None),
    (slice(None), 1),
    (slice(None, None, -2), slice(1, 3)),
    ([0, 2], [1, 3]),
    np.eye(3, 4, dtype=bool),
    (..., None, 2),
    slice(0, 0),
]


def is_initialised(array, index):
    try:
        array[index]
    except sycl.undefined_behavior:
        return False
    return True


@pytest.mark.parametrize("key", KEYS, ids=str)
def test_a_write_initialises_what_numpy_selects(q, key):
    array, model = sycl.malloc_shared(np.int32, (3, 4), q), np.zeros((3, 4), np.int32)
    array[key] = model[key] = 7
    assert [is_initialised(array, index) for index in np.ndindex(3, 4)] == (model == 7).ravel().tolist()
    assert np.array_equal(array[key], model[key])


def test_views_write_through(q):
    points = sycl.malloc_shared(np.dtype([("x", np.int8), ("y", np.float32)]), (2, 2), q)
    points[:] = 0
    points["x"] = 1
    points[1][0]["y"] = 2
    points[sycl.id(1, 1)]["x"] += 4
    assert points.tolist() == [[(1, 0), (1, 0)], [(1, 2), (5, 0)]]


def test_it_passes_for_a_numpy_array(q):
    array = sycl.malloc_host(np.int32, 3, q)
    array[:] = [1, 2, 3]
    assert (len(array), list(array), np.sum(array), array.shape, array.nbytes) == (3, [1, 2, 3], 6, (3,), 12)
    assert (np.arange(1, 4) == array).all()
    assert (np.int64(1) + array)[1] == 3


def test_out_of_bounds_on_the_host_is_both_errors(q):
    with pytest.raises(IndexError) as caught:
        sycl.malloc_shared(np.int32, 3, q)[3]
    assert caught.value.kind == "out_of_bounds"


def test_a_view_outlives_free(q):
    array = sycl.malloc_shared(np.int32, 1 << 16, q)
    view = np.asarray(array)
    view[:] = 3
    sycl.free(array, q)
    del array
    assert view.sum() == 3 << 16


def test_a_buffer_moves_between_devices(q):
    buffer = sycl.buffer(np.arange(4, dtype=np.int32))

    def double(h):
        values = sycl.accessor(buffer, h)

        def kernel(i):
            values[i] *= 2

        h.parallel_for(4, kernel)

    for each in (q, sycl.queue("python"), q):
        each.submit(double)
    assert sycl.host_accessor(buffer).tolist() == [0, 8, 16, 24]


def test_a_strided_host_array_is_written_back(q):
    data = np.zeros((2, 3), np.int32)
    with sycl.buffer(data.T[::2]) as buffer:
        q.copy(np.arange(1, 5, dtype=np.int32), sycl.accessor(buffer))
    assert data.tolist() == [[1, 0, 3], [2, 0, 4]]


def test_vectors_are_one_more_axis(q):
    padded, host = sycl.malloc_shared(sycl.int3, 2, q), np.zeros((2, 4), np.int32)
    q.fill(padded, sycl.int3(1, 2, 3)).wait()
    padded[1, 0] = 7
    assert np.asarray(padded).tolist() == [[1, 2, 3], [7, 2, 3]]
    with sycl.buffer(sycl.int4, host) as buffer:
        q.fill(sycl.accessor(buffer, 1, 1), sycl.int4(1, 2, 3, 4))
    assert host.tolist() == [[0, 0, 0, 0], [1, 2, 3, 4]]


def test_temporaries_last_as_long_as_they_are_needed(q):
    data = np.zeros(2, np.int32)
    q.submit(lambda h: h.fill(sycl.accessor(sycl.buffer(data), h), 5))
    assert sycl.host_accessor(sycl.buffer(data)).get_pointer()[1] == 5


def test_a_field_is_touched_by_itself(q):
    pairs = sycl.malloc_shared(np.dtype([("x", np.int32), ("y", np.int32), ("z", np.int32)]), 4, q)

    def kernel(i):
        pairs[i]["x"] = 1

    q.parallel_for(4, kernel)
    pairs["y"] = 2
    q.wait()
    with pytest.raises(sycl.undefined_behavior, match=r"reads element \[0\]\['z'\]"):
        pairs.tolist()


def test_a_ufunc_reads_its_operands_and_writes_its_output(q):
    values, out = (sycl.malloc_shared(np.int32, 4, q) for _ in range(2))
    with pytest.raises(sycl.undefined_behavior, match="uninitialized_read"):
        np.sum(values)
    np.negative(np.arange(4, dtype=np.int32), out=values)
    assert np.sum(values) == -6
    q.copy(values, out, 4)
    with pytest.raises(sycl.undefined_behavior, match="unsynchronized_access: the host writes"):
        np.negative(np.arange(4, dtype=np.int32), out=values)


INNER = np.dtype([("p", np.int16), ("q", np.float32)], align=True)
NESTED = np.dtype([("a", np.int8), ("grid", np.int32, (2, 3)), ("inner", INNER, 2), ("z", np.float64)], align=True)


def scalars_of(array):
    """A function that reads each, from any array of this shape and type."""
    paths = [("a",), ("z",), *(("grid", index) for index in np.ndindex(2, 3))]
    paths += [("inner", index, name) for index in range(2) for name in INNER.names]
    for index in np.ndindex(array.shape):
        for path in paths:
            yield eval("lambda a: a" + "".join(f"[{key!r}]" for key in (index, *path)))


@pytest.mark.parametrize(
    "chain",
    [
        *("[1][2]", "[1][2]['z']", "[1, 2][3]", "[-1][::-2]['a']", "['grid'][1][0][1][2]", "['grid'][:, 1, :, ::2]"),
        *("[0][1]['grid'][1]", "[0][1]['inner'][1]", "[0][1]['inner']['q']", "['inner']['p'][1:]", "[1:][0][1:]"),
        *("[['a', 'z']][0]", "['grid'][[0, 1], [2, 0], 1, [0, 2]]", "[0][[0, 2]]", "[:, ::-1][0]['inner'][..., 0]"),
        *("[0][np.int64(1)]['a']", "[1][0 if a.ndim else 1]['z']", "['a'][np.eye(2, 3, dtype=bool)]", "[1][0:0]"),
    ],
)
def test_a_chain_of_subscripts_touches_only_what_it_selects(q, chain):
    array, model = sycl.malloc_shared(NESTED, (2, 3), q), np.zeros((2, 3), NESTED)
    for each in array, model:
        exec(f"a{chain} = 7", {"a": each, "np": np})
    for read in scalars_of(model):
        if read(model):
            assert read(array) == 7
        else:
            with pytest.raises(sycl.undefined_behavior, match="uninitialized_read"):
                read(array)


@pytest.mark.parametrize("device", ["reference", "python"])
def test_a_chain_of_subscripts_clashes_only_where_it_leads(device):
    q = sycl.queue(device)
    grid, out = sycl.malloc_shared(np.int32, (4, 3), q), sycl.malloc_shared(sycl.int3, 4, q)
    grid[:] = 1

    def kernel(i):
        out[i][0] = grid[i, 0]

    q.parallel_for(4, kernel)
    grid[2][1] += 1
    out[2][1] = out[3, 2] = grid[2][1]
    with pytest.raises(sycl.undefined_behavior, match=r"the host writes grid\[2, 0\]"):
        grid[2][0] = 0
    with pytest.raises(sycl.undefined_behavior, match=r"the host reads out\[2\]\[0\]"):
        (out + 1)[1][0]
    q.wait()
    assert (out[2, 0], out[2, 1], out[3][2]) == (1, 2, 2)


def test_a_chain_of_subscripts_is_checked_as_one_subscript_is():
    values = sycl.host_accessor(sycl.buffer(np.zeros((2, 2), np.int32)), sycl.read_only)
    with pytest.raises(sycl.undefined_behavior, match="out_of_bounds"):
        values[1][2]
    with pytest.raises(sycl.undefined_behavior, match="invalid_access"):
        values[1][1] = 0


def test_a_part_that_is_not_subscripted_at_once_is_numpy_s(q):
    grid, items = sycl.malloc_shared(np.int32, (3, 2), q), sycl.malloc_shared(INNER, 2, q)
    grid[:] = 1
    grid[1] += grid[0]
    assert isinstance(items[0], np.void)
    assert isinstance(grid[1:][0], np.ndarray)
    assert (grid[0] + grid[1])[0] == grid[1].T[0] + 1 == np.arange(4)[grid[1]][0] + 1 == 3
    assert [type(row) for row in (grid[0], grid[1] if len(grid) else grid[0])] == [np.ndarray] * 2
    assert type([grid[0]][0]) is type(list(grid)[0]) is np.ndarray  # noqa: RUF015


def test_a_pointer_does_not_reach_round_to_the_end(q):
    values = sycl.malloc_shared(np.int32, 4, q)
    values[:] = range(4)
    assert (values + 2)[-2] == 0
    with pytest.raises(sycl.undefined_behavior, match="out_of_bounds"):
        (values + 2)[-3]

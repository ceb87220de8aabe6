#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

__device__ int position(cg::thread_group g) { return 1000 * g.size() + g.thread_rank(); }

__global__ void tile_sums(const float *in, float *sums, int *ranks) {
    __shared__ cg::block_tile_memory<128> scratch;
    cg::thread_block block = cg::this_thread_block(scratch);
    auto warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> octet = cg::tiled_partition<8>(block);
    const int i = block.group_index().x * block.size() + block.thread_rank();

    sums[3 * i] = cg::reduce(warp, in[i], cg::plus<float>());
    sums[3 * i + 1] = cg::reduce(octet, in[i], cg::greater<float>());
    block.sync();
    sums[3 * i + 2] = octet.shfl_down(in[i], 2);

    ranks[4 * i] = position(block);
    ranks[4 * i + 1] = position(octet);
    ranks[4 * i + 2] = 100 * octet.meta_group_size() + octet.meta_group_rank();
    ranks[4 * i + 3] = octet.ballot(in[i] > 0);
}

// checked_kernels.h in OpenCL C, for Oclgrind.

#define KERNEL(name, T) __kernel void name(__global const T *a, __global const T *b, __global T *out, int n)
#define LOCAL_ARRAY(T, name) __local T name[256]
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_INCREMENT(place) atomic_inc(&place)
#define SQRT sqrt
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#define LOCAL_X get_local_id(0)
#define LOCAL_Y get_local_id(1)
#define GROUP_X get_group_id(0)

#include "checked_kernels.h"

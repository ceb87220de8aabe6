// The kernels of checked_kernels.py, as OpenCL C and as the bodies of SYCL kernels. Dimension X varies fastest.

KERNEL(vector_add, float) {
  int i = GLOBAL_X;
  out[i] = a[i] + b[i];
}

KERNEL(tree_reduction, float) {
  LOCAL_ARRAY(float, tile);
  int me = LOCAL_X;
  tile[me] = a[GLOBAL_X];
  for (int stride = 128; stride > 0; stride /= 2) {
    BARRIER();
    if (me < stride) tile[me] += tile[me + stride];
  }
  if (me == 0) out[GROUP_X] = tile[0];
}

KERNEL(tiled_matmul, float) {
  LOCAL_ARRAY(float, left);
  LOCAL_ARRAY(float, right);
  int row = GLOBAL_Y, column = GLOBAL_X, y = LOCAL_Y, x = LOCAL_X;
  float total = 0;
  for (int start = 0; start < n; start += 16) {
    left[y * 16 + x] = a[row * n + start + x];
    right[y * 16 + x] = b[(start + y) * n + column];
    BARRIER();
    for (int k = 0; k < 16; k++) total += left[y * 16 + k] * right[k * 16 + x];
    BARRIER();
  }
  out[row * n + column] = total;
}

KERNEL(histogram, int) { ATOMIC_INCREMENT(out[a[GLOBAL_X] % 256]); }

KERNEL(mandelbrot, int) {
  int row = GLOBAL_Y, column = GLOBAL_X, count = 0;
  float real = (float)column * 3 / n - 2, imaginary = (float)row * 3 / n - 1.5f, x = 0, y = 0;
  for (; count < 256 && x * x + y * y <= 4; count++) {
    float next = x * x - y * y + real;
    y = 2 * x * y + imaginary;
    x = next;
  }
  out[row * n + column] = count;
}

KERNEL(stencil, float) {
  int row = GLOBAL_Y, column = GLOBAL_X, here = row * n + column;
  if (0 < row && row < n - 1 && 0 < column && column < n - 1)
    out[here] = 0.25f * (a[here - n] + a[here + n] + a[here - 1] + a[here + 1]);
}

KERNEL(transpose, float) {
  int row = GLOBAL_Y, column = GLOBAL_X;
  out[column * n + row] = a[row * n + column];
}

KERNEL(scatter, int) {
  int i = GLOBAL_X;
  out[b[i]] += a[i];
}

KERNEL(prefix_sum, int) {
  LOCAL_ARRAY(int, tile);
  int me = LOCAL_X;
  tile[me] = a[GLOBAL_X];
  for (int offset = 1; offset < 256; offset *= 2) {
    BARRIER();
    int before = me >= offset ? tile[me - offset] : 0;
    BARRIER();
    tile[me] += before;
  }
  out[GLOBAL_X] = tile[me];
}

KERNEL(bitonic_sort, int) {
  LOCAL_ARRAY(int, tile);
  int me = LOCAL_X;
  tile[me] = a[GLOBAL_X];
  for (int stage = 1; stage < 9; stage++)
    for (int step = stage - 1; step >= 0; step--) {
      BARRIER();
      int partner = me ^ (1 << step);
      if (partner > me && (tile[me] > tile[partner]) == ((me & (1 << stage)) == 0)) {
        int mine = tile[me];
        tile[me] = tile[partner];
        tile[partner] = mine;
      }
    }
  BARRIER();
  out[GLOBAL_X] = tile[me];
}

KERNEL(n_body, float) {
  int i = GLOBAL_X;
  float force = 0;
  for (int k = 0; k < 256; k++) {
    float distance = b[k] - a[i];
    force += distance / SQRT(distance * distance + 1);
  }
  out[i] = force;
}

KERNEL(sparse_product, int) {
  int i = GLOBAL_X, total = 0;
  for (int k = 0; k < a[i] % 16; k++) total += a[b[(i + k) % n]];
  out[i] = total;
}

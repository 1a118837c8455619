/* Tells which PTX ran. */
extern "C" __global__ void architecture(const int *, int *out)
{
    *out = __CUDA_ARCH__ / 10;
}

/* Prints the bytes a second at which the first GPU reads its memory. */
#include <cstdio>

constexpr size_t BYTES = size_t(1) << 30;
constexpr int LAPS = 10;

__global__ void read_all(const uint4 *memory, unsigned *sink)
{
    unsigned sum = 0;
#pragma unroll 4
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < BYTES / sizeof(uint4); i += gridDim.x * blockDim.x) {
        const uint4 quad = memory[i];
        sum += quad.x ^ quad.y ^ quad.z ^ quad.w;
    }
    if (sum == 1) /* never, but the compiler must keep the loads */
        *sink = sum;
}

int main()
{
    uint4 *memory = nullptr;
    cudaEvent_t start;
    cudaEvent_t end;
    cudaMalloc(&memory, BYTES);
    cudaMemset(memory, 0x5A, BYTES);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    float best_milliseconds = 1e9F;
    for (int lap = 0; lap < LAPS; lap++) {
        float milliseconds = best_milliseconds;
        cudaEventRecord(start);
        read_all<<<8192, 256>>>(memory, &memory->x);
        cudaEventRecord(end);
        cudaEventSynchronize(end);
        cudaEventElapsedTime(&milliseconds, start, end);
        best_milliseconds = fminf(best_milliseconds, milliseconds);
    }
    const cudaError_t error = cudaGetLastError();
    if (error != cudaSuccess) {
        fprintf(stderr, "gpu_bandwidth: %s\n", cudaGetErrorString(error));
        return 1;
    }
    printf("%.0f\n", BYTES / (best_milliseconds / 1000.0));
}

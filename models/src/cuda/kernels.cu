// The steps between the encoder's matrix products, each in one launch. A step also adds the bias of
// the product before it. Arithmetic is in f32 whatever the stored type.
#include <cuda_fp16.h>

constexpr unsigned WARP = 32;
// In the order of `Activation`.
enum Activation : unsigned { GELU, ROUGH_GELU, RELU, TANH };

template <typename T> __device__ float at_or_zero(const T *values, size_t place) {
    return values ? float(values[place]) : 0.0f;
}

__device__ float warp_sum(float value) {
    for (unsigned step = WARP / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
    return value;
}

// A block for each row.
template <typename T> __device__ void activate(T *rows, const T *bias, unsigned width, unsigned activation) {
    T *row = rows + size_t(blockIdx.x) * width;
    for (unsigned column = threadIdx.x; column < width; column += blockDim.x) {
        float x = float(row[column]) + at_or_zero(bias, column);
        switch (activation) {
        case GELU: x *= 0.5f + 0.5f * erff(x * 0.70710678f); break;
        case ROUGH_GELU: x *= 0.5f + 0.5f * tanhf(0.79788456f * (x + 0.044715f * x * x * x)); break;
        case RELU: x = fmaxf(x, 0.0f); break;
        case TANH: x = tanhf(x); break;
        }
        row[column] = T(x);
    }
}

// A block of one warp for each row.
template <typename T>
__device__ void normalize(T *rows, const T *bias, const T *residual, const T *gain, const T *shift, unsigned width,
                          float epsilon) {
    size_t start = size_t(blockIdx.x) * width;
    auto value = [&](unsigned column) {
        return float(rows[start + column]) + at_or_zero(bias, column) + at_or_zero(residual, start + column);
    };
    float sum = 0.0f, squares = 0.0f;
    for (unsigned column = threadIdx.x; column < width; column += WARP) sum += value(column);
    float mean = warp_sum(sum) / width;
    for (unsigned column = threadIdx.x; column < width; column += WARP) {
        float deviation = value(column) - mean;
        squares += deviation * deviation;
    }
    float scale = rsqrtf(warp_sum(squares) / width + epsilon);
    for (unsigned column = threadIdx.x; column < width; column += WARP)
        rows[start + column] = T((value(column) - mean) * scale * float(gain[column]) + float(shift[column]));
}

// A block for each window, head and run of queries, and a thread for each query. Keys and values
// pass through shared memory a tile at a time, and the softmax is rescaled as its maximum grows.
// A head narrower than SIZE is filled with zeros.
template <typename T, unsigned SIZE>
__device__ void attend(T *out, const T *qkv, const T *bias, const unsigned *starts, unsigned size) {
    constexpr unsigned TILE = 32, GROUP = 8;
    __shared__ __align__(16) float keys[TILE][SIZE], values[TILE][SIZE];
    unsigned start = starts[blockIdx.x], length = starts[blockIdx.x + 1] - start, width = gridDim.y * size;
    unsigned position = blockIdx.z * blockDim.x + threadIdx.x;
    if (blockIdx.z * blockDim.x >= length) return;
    auto load = [&](unsigned token, unsigned part, unsigned column) {
        unsigned place = part * width + blockIdx.y * size + column;
        bool is_real = token < length && column < size;
        return is_real ? float(qkv[size_t(start + token) * 3 * width + place]) + at_or_zero(bias, place) : 0.0f;
    };
    float query[SIZE], context[SIZE] = {}, highest = -INFINITY, total = 0.0f;
#pragma unroll
    for (unsigned column = 0; column < SIZE; column++) query[column] = load(position, 0, column) * rsqrtf(size);

    for (unsigned tile = 0; tile < length; tile += TILE) {
        __syncthreads();
#pragma unroll 8
        for (unsigned place = threadIdx.x; place < TILE * SIZE; place += blockDim.x) {
            keys[place / SIZE][place % SIZE] = load(tile + place / SIZE, 1, place % SIZE);
            values[place / SIZE][place % SIZE] = load(tile + place / SIZE, 2, place % SIZE);
        }
        __syncthreads();
        for (unsigned group = 0; group < TILE && tile + group < length; group += GROUP) {
            float scores[GROUP] = {}, before = highest;
#pragma unroll
            for (unsigned key = 0; key < GROUP; key++) {
#pragma unroll
                for (unsigned column = 0; column < SIZE; column++) scores[key] += query[column] * keys[group + key][column];
                if (tile + group + key >= length) scores[key] = -INFINITY;
                highest = fmaxf(highest, scores[key]);
            }
            float shrink = __expf(before - highest);
            total *= shrink;
#pragma unroll
            for (unsigned column = 0; column < SIZE; column++) context[column] *= shrink;
#pragma unroll
            for (unsigned key = 0; key < GROUP; key++) {
                float weight = __expf(scores[key] - highest);
                total += weight;
#pragma unroll
                for (unsigned column = 0; column < SIZE; column++) context[column] += weight * values[group + key][column];
            }
        }
    }
#pragma unroll
    for (unsigned column = 0; column < SIZE; column++)
        if (position < length && column < size)
            out[size_t(start + position) * width + blockIdx.y * size + column] = T(context[column] / total);
}

#define EXPORT_ATTEND(T, TYPE, SIZE)                                                                                  \
    extern "C" __global__ void attend_##SIZE##_##TYPE(T *out, const T *qkv, const T *bias, const unsigned *starts,    \
                                                      unsigned size) {                                                \
        attend<T, SIZE>(out, qkv, bias, starts, size);                                                                \
    }

#define EXPORT(T, TYPE)                                                                                               \
    extern "C" __global__ void activate_##TYPE(T *rows, const T *bias, unsigned width, unsigned activation) {         \
        activate(rows, bias, width, activation);                                                                      \
    }                                                                                                                 \
    extern "C" __global__ void normalize_##TYPE(T *rows, const T *bias, const T *residual, const T *gain,             \
                                                const T *shift, unsigned width, float epsilon) {                      \
        normalize(rows, bias, residual, gain, shift, width, epsilon);                                                 \
    }                                                                                                                 \
    EXPORT_ATTEND(T, TYPE, 32)                                                                                        \
    EXPORT_ATTEND(T, TYPE, 64)

EXPORT(float, f32)
EXPORT(__half, f16)

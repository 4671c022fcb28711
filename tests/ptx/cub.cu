// Instantiates CUB's block and device algorithms, as correct kernels to analyse. Never run.
#include <cub/cub.cuh>

template <typename T, int Threads, cub::BlockReduceAlgorithm Algorithm>
__global__ void block_reduce(const T *in, T *out, int count)
{
    using Reduce = cub::BlockReduce<T, Threads, Algorithm>;
    __shared__ typename Reduce::TempStorage storage;
    int i = blockIdx.x * Threads + threadIdx.x;
    T sum = Reduce(storage).Sum(i < count ? in[i] : T());
    if (threadIdx.x == 0)
        out[blockIdx.x] = sum;
}

template <typename T, int Threads, cub::BlockScanAlgorithm Algorithm>
__global__ void __launch_bounds__(Threads) block_scan(T *data, int count)
{
    using Load = cub::BlockLoad<T, Threads, 4, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
    using Scan = cub::BlockScan<T, Threads, Algorithm>;
    using Store = cub::BlockStore<T, Threads, 4, cub::BLOCK_STORE_TRANSPOSE>;
    __shared__ typename Load::TempStorage load;
    __shared__ typename Scan::TempStorage scan;
    __shared__ typename Store::TempStorage store;
    for (int at = blockIdx.x * Threads * 4; at < count; at += gridDim.x * Threads * 4) {
        T items[4];
        Load(load).Load(data + at, items, count - at, T());
        Scan(scan).InclusiveSum(items, items);
        Store(store).Store(data + at, items, count - at);
        __syncthreads();
    }
}

template <typename T, int Threads> __global__ void __launch_bounds__(Threads) block_sort(T *data)
{
    using Sort = cub::BlockRadixSort<T, Threads, 4>;
    __shared__ typename Sort::TempStorage storage;
    T items[4];
    cub::LoadDirectStriped<Threads>(threadIdx.x, data + blockIdx.x * Threads * 4, items);
    Sort(storage).SortBlockedToStriped(items);
    cub::StoreDirectStriped<Threads>(threadIdx.x, data + blockIdx.x * Threads * 4, items);
}

template <typename T, int Threads> void block_algorithms(T *data, int count)
{
    block_reduce<T, Threads, cub::BLOCK_REDUCE_RAKING><<<1, Threads>>>(data, data, count);
    block_reduce<T, Threads, cub::BLOCK_REDUCE_WARP_REDUCTIONS><<<1, Threads>>>(data, data, count);
    block_scan<T, Threads, cub::BLOCK_SCAN_RAKING><<<1, Threads>>>(data, count);
    block_scan<T, Threads, cub::BLOCK_SCAN_WARP_SCANS><<<1, Threads>>>(data, count);
    block_sort<T, Threads><<<1, Threads>>>(data);
}

struct less {
    __device__ bool operator()(int a, int b) const { return a < b; }
};

void instantiate(void *scratch, size_t bytes, int *ints, float *floats, double *doubles, int count)
{
    block_algorithms<int, 128>(ints, count);
    block_algorithms<double, 256>(doubles, count);
    cub::DeviceReduce::Sum(scratch, bytes, floats, floats, count);
    cub::DeviceScan::ExclusiveSum(scratch, bytes, ints, ints, count);
    cub::DeviceRadixSort::SortPairs(scratch, bytes, floats, floats, ints, ints, count);
    cub::DeviceMergeSort::SortKeys(scratch, bytes, ints, count, less());
    cub::DeviceSelect::Unique(scratch, bytes, ints, ints, ints, count);
    cub::DeviceRunLengthEncode::Encode(scratch, bytes, ints, ints, ints, ints, count);
    cub::DeviceHistogram::HistogramEven(scratch, bytes, floats, ints, 65, 0.f, 1.f, count);
    cub::DeviceSegmentedReduce::Sum(scratch, bytes, doubles, doubles, count, ints, ints + 1);
}

// Instantiates Thrust's algorithms, as correct kernels to analyse. Never run.
#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_ptr.h>
#include <thrust/extrema.h>
#include <thrust/merge.h>
#include <thrust/partition.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/set_operations.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

struct is_odd {
    __host__ __device__ bool operator()(int value) const { return value & 1; }
};

struct soften {
    __host__ __device__ float operator()(float a, float b) const { return tanhf(a) * b; }
};

void instantiate(thrust::device_ptr<int> keys, thrust::device_ptr<float> values, int count)
{
    auto end = keys + count;
    thrust::transform(values, values + count, values, values, soften());
    thrust::sort(keys, end);
    thrust::reduce_by_key(keys, end, values, keys, values);
    thrust::inclusive_scan_by_key(keys, end, values, values);
    thrust::copy_if(keys, end, end, is_odd());
    thrust::stable_partition(keys, end, is_odd());
    thrust::merge(keys, end, keys, end, end);
    thrust::set_intersection(keys, end, keys, end, end);
    thrust::lower_bound(keys, end, keys, end, end);
    thrust::minmax_element(values, values + count);
}

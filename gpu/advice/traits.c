#include "gpu/advice/traits.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

enum {
    /* A kernel that opts in to more shared memory than this, and has the registers for an
     * accumulator, is built around its tiles whatever it is called. */
    TILED_SHARED_BYTES = 48 * 1024,
    TILED_REGISTERS = 96,
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Case does not matter. A word with ^ must start the name, and one with | a word of the name:
 * "small_reduce" is no all-reduce. Any other may be anywhere in it. */
static const struct {
    unsigned traits;
    const char *const *words;
} marks[] = {
    {TRAIT_LIBRARY | TRAIT_COMMUNICATION,
     WORDS("nccl", "rccl", "msccl", "nvshmem", "rocshmem", "deep_ep", "cross_device_reduce",
           "multimem_", "userbuffers", "quickreduce")},
    {TRAIT_COMMUNICATION, WORDS("|all_reduce", "|allreduce", "|all_gather", "|allgather",
                                "reduce_scatter", "reducescatter", "|all_to_all", "|alltoall")},

    {TRAIT_LIBRARY,
     WORDS("|at::", "at_cuda_detail", "2at6native",
           "c10d::", "caffe2::", "|cub::", "thrust::", "rocprim", "cublas", "cudnn", "cusparse",
           "cusolver", "cufft", "miopen", "fbgemm", "vllm", "sglang", "sgl_hip",
           "aiter::", "5aiter", "flashinfer", "tensorrt_llm", "moe::dev", "transformer_engine",
           "multi_tensor_apply", "^fft2d_", "^regular_fft", "^vector_fft", "^gemv2", "^gemvNSP",
           "^gemmSN_", "^gemmk1_", "^splitKreduce", "^epilogue::impl", "^softmax_warp_", "^cunn_",
           "^paged_attention", "^Eigen::", "^linearize_index_kernel", "^split_embedding_")},
    {TRAIT_LIBRARY | TRAIT_TILED,
     WORDS("cutlass::", "cutlass_", "7cutlass", "xmma", "^nvjet_", "^Cijk_", "ck_tile",
           "^ck::", "^maxwell_", "^volta_", "^turing_", "^ampere_", "^hopper_", "^magma_",
           "|flash::", "^fmha", "^bmm_Bfloat16", "^bmm_Fp16", "^bmm_Mx", "^bmm_E", "marlin",
           "deep_gemm", "implicit_convolve", "^precomputed_convolve", "grad_engine", "grad_alg",
           "^winograd")},
    {TRAIT_TRITON | TRAIT_TILED, WORDS("^_attn_fwd", "^_attn_bwd", "^fused_moe_kernel")},
    {TRAIT_TILED,
     WORDS("wmma", "wgmma", "mfma", "|mma", "|hmma", "tcgen05", "tensorop", "tensor_core",
           "tensorcore", "warpspecial", "warp_special", "flash_fwd", "flash_bwd", "flash_attn")},
    {TRAIT_PERSISTENT, WORDS("persistent", "megakernel", "streamk", "stream_k")},

    {TRAIT_ATTENTION, WORDS("fmha", "attention", "attn", "flash_fwd", "flash_bwd", "sdpa")},
    {TRAIT_CONVOLUTION,
     WORDS("convol", "conv2d", "conv3d", "fprop", "dgrad", "wgrad", "scudnn", "winograd")},
    {TRAIT_MATMUL, WORDS("gemm", "gemv", "matmul", "^nvjet_", "^Cijk_", "^bmm_")},
    {TRAIT_REDUCTION, WORDS("reduce")},

    {TRAIT_FUSIBLE,
     WORDS("^at::native::elementwise_kernel", "^at::native::vectorized_elementwise_kernel",
           "^at::native::unrolled_elementwise_kernel", "^at::native::reduce_kernel",
           "CatArrayBatchedCopy")},
    {TRAIT_UNVECTORISED,
     WORDS("^at::native::elementwise_kernel", "^at::native::unrolled_elementwise_kernel")},
    {TRAIT_PER_CHANNEL, WORDS("_1C11_")},
    {TRAIT_COPY, WORDS("copy_kernel", "CatArrayBatchedCopy")},
    {TRAIT_TRANSPOSE, WORDS("nchwToNhwc", "nhwcToNchw")},
};

/* The name without its return type and parameters, whose types say nothing of the author: the
 * user's own kernel may well take an at::Half. */
struct title {
    const char *start;
    const char *arguments; /* where those of its template start */
    const char *end;
};

/* Past the bracket that closes the one at `at`. Inside parentheses, < and > may be operators. */
static const char *skip_arguments(const char *at)
{
    size_t angles = 0;
    size_t parentheses = 0;
    for (; *at; at++) {
        if (*at == '(')
            parentheses++;
        else if (*at == ')' && parentheses)
            parentheses--;
        else if (*at == '<' && !parentheses)
            angles++;
        else if (*at == '>' && !parentheses && --angles == 0)
            return at + 1;
    }
    return at;
}

static const char anonymous[] = "(anonymous namespace)::";

static bool is_anonymous(const char *at)
{
    return strncmp(at, anonymous, strlen(anonymous)) == 0;
}

static struct title title_of(const char *name)
{
    struct title title = {.start = name};
    const char *at = name;
    while (*at) {
        if (is_anonymous(at)) {
            title.start += at == title.start ? strlen(anonymous) : 0;
            at += strlen(anonymous);
        } else if (*at == '(') {
            break;
        } else if (*at == '<') {
            title.arguments = title.arguments ? title.arguments : at;
            at = skip_arguments(at);
        } else if (*at++ == ' ' && *at != '[' && (*at != '(' || is_anonymous(at))) {
            title = (struct title){.start = at};
        }
    }
    title.end = at;
    title.arguments = title.arguments ? title.arguments : at;
    return title;
}

static bool starts_word(const char *start, const char *at)
{
    return at == start || !isalpha((unsigned char)at[-1]) || isupper((unsigned char)*at);
}

static bool has_word(const char *start, const char *end, const char *word)
{
    char sign = *word;
    word += sign == '^' || sign == '|';
    size_t len = strlen(word);
    for (const char *at = start; (size_t)(end - at) >= len && (at == start || sign != '^'); at++)
        if ((*at | 0x20) == (*word | 0x20) && strncasecmp(at, word, len) == 0 &&
            (sign != '|' || starts_word(start, at)))
            return true;
    return false;
}

/* CUTLASS ends a name with the alignment in elements. Four are 16 bytes only for TF32. */
static bool is_unaligned(const char *name)
{
    const char *align = strstr(name, "_align");
    if (!align || !strstr(name, "tensorop_") || !strstr(name, "gemm"))
        return false;
    align += strlen("_align");
    bool is_half = strstr(name, "f16") != NULL;
    return (*align == '1' || *align == '2' || (*align == '4' && is_half)) &&
           !isdigit((unsigned char)align[1]) && !strstr(name, "d884gemm") &&
           !strstr(name, "z884gemm");
}

/* Inductor goes on to name the operations around a kernel, so only the start is about itself. */
static unsigned triton_traits(const char *kind)
{
    if (strncmp(kind, "tem_", 4) == 0 || strncmp(kind, "mm", 2) == 0)
        return TRAIT_TRITON | TRAIT_TILED;
    if (strncmp(kind, "red_", 4) == 0 || strncmp(kind, "per_", 4) == 0)
        return TRAIT_TRITON | TRAIT_REDUCTION;
    return TRAIT_TRITON;
}

unsigned kernel_traits(const char *name)
{
    if (strncmp(name, "triton_", strlen("triton_")) == 0)
        return triton_traits(name + strlen("triton_"));

    struct title title = title_of(name);
    unsigned traits = 0;
    for (size_t i = 0; i < ARRAY_LEN(marks); i++) {
        /* A library's launcher names its work in the template's arguments. */
        const char *end = traits & TRAIT_LIBRARY ? title.end : title.arguments;
        bool is_origin = marks[i].traits & (TRAIT_LIBRARY | TRAIT_COMMUNICATION);
        for (const char *const *word = marks[i].words; *word; word++)
            if (has_word(title.start, is_origin ? title.arguments : end, *word))
                traits |= marks[i].traits;
    }
    if (!(traits & TRAIT_TILED) && strstr(name, "fbgemm")) /* a library, mostly of embeddings */
        traits &= ~(unsigned)TRAIT_MATMUL;
    if (!strpbrk(name, "(<:") && strncmp(name, "_Z", 2) != 0)
        traits |= TRAIT_PLAIN_NAME;
    return traits | (is_unaligned(name) ? TRAIT_UNALIGNED : 0);
}

unsigned launch_traits(const struct workload_launch *launch)
{
    bool tiled = launch->shared_bytes > TILED_SHARED_BYTES && launch->registers >= TILED_REGISTERS;
    return tiled ? TRAIT_TILED : 0;
}

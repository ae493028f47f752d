/* Small helpers that hide the vendor: the only home of inline PTX and vendor conditionals.
 * PTX is the NVIDIA compute capability times ten, or 0 for plain OpenCL C 1.2. */
#if REAL_BITS == 64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
/* Every fused multiply-add is spelled out, so round-off is the same on every device. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))

/* A loop over [0, count) that must vanish, so that the arrays it indexes stay in registers.
 * `count` may be known only after inlining, hence the literal bound `most`. */
#define UNROLLED(i, count, most) _Pragma("unroll") for (int i = 0; i < (most); i++) if (i < (count))

#define group_sync() barrier(CLK_LOCAL_MEM_FENCE)

#define mad_low(a, b, c) ((int)((uint)(a) * (uint)(b) + (uint)(c)))

/* The unit in which points are stored and moved. */
typedef ulong Cell;

/* How each compiler learns the registers that a kernel may take; see gpu_kernel_options. NVIDIA's
 * ignores its cap on a kernel that states its group size. */
#define GROUP_SIZE reqd_work_group_size(THREADS, 1, 1)
#if defined NVIDIA_CAP || PTX
#define KERNEL kernel
#elif defined AMD_WAVES && defined __AMDGCN__
#define KERNEL kernel __attribute__((GROUP_SIZE, amdgpu_waves_per_eu(AMD_WAVES)))
#elif defined INTEL_WARP
#define KERNEL kernel __attribute__((GROUP_SIZE, intel_reqd_sub_group_size(INTEL_WARP)))
#else
#define KERNEL kernel __attribute__((GROUP_SIZE))
#endif

/* AMD's compiler spills unless it is kept from starting work early, from putting it off, and from
 * holding on to what it could compute again. No instruction is moved across keep_order, and
 * `settle` has a variable computed there and then, and makes its origin unknown. That also spares
 * NVIDIA's compiler some spills, except on Hopper, where they were timed and left. */
#ifdef __AMDGCN__
#define settle(variable) __asm__ volatile("" : "+v"(variable))
#if __has_builtin(__builtin_amdgcn_sched_barrier)
#define keep_order() __builtin_amdgcn_sched_barrier(0)
#endif
#elif PTX && PTX != 90
#define settle(variable)                                                                           \
    ((variable) = sizeof(variable) > 4 ? settled_long(variable) : settled_int(variable))
#define SETTLED(type, reg)                                                                         \
    INLINE type settled_##type(type v)                                                             \
    {                                                                                              \
        __asm__ volatile("" : "+" reg(v));                                                         \
        return v;                                                                                  \
    }
SETTLED(int, "r")
SETTLED(long, "l")
#else
#define settle(variable) (void)0
#endif
#ifdef keep_order
#define KEEPS_ORDER 1
#else
#define KEEPS_ORDER 0
#define keep_order() (void)0
#endif

INLINE uint item_id(void)
{
    uint id = get_local_id(0);
    settle(id);
#if defined NVIDIA_CAP || PTX || defined __AMDGCN__
    __builtin_assume(id < THREADS);
#endif
    return id;
}

/* The second form holds no register until it is needed; the first is faster on Hopper. */
#if PTX == 90
#define global_item_id() get_global_id(0)
#else
#define global_item_id() ((uint)get_group_id(0) * THREADS + item_id())
#endif

#if PTX

/* Here any barrier also orders the group's accesses to device memory. */
#define group_sync_all() group_sync()
#define WARP 32
#define warp_sync() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define back_off() __asm__ volatile("nanosleep.u32 64;")

/* Opens a block in which `policy` tells the last cache what to evict. Volta has no such hints. */
#if PTX >= 80
#define POLICY(rule) "{.reg .b64 policy; createpolicy.fractional." rule ";"
#define HINT ".L2::cache_hint"
#define END_HINT ",policy;}"
#else
#define POLICY(rule)
#define HINT
#define END_HINT ";"
#endif

/* Points are touched once in a pass, so unless spared they should be the first to go. */
#define PASSING POLICY("L2::evict_first.b64 policy,1.0")
#define SPARED POLICY("L2::evict_unchanged.b64 policy,1.0")
#define LASTING POLICY("L2::evict_last.b64 policy,1.0")

/* Other groups of the same launch see these. Each cell is atomic by itself. */
#define LOAD_CELLS PASSING "ld.relaxed.gpu.global.L1::no_allocate" HINT
#define STORE_CELLS "st.relaxed.gpu.global.L1::no_allocate" HINT

INLINE Cell load_cell(global const Cell *from)
{
    Cell v;
    __asm__ volatile(LOAD_CELLS ".b64 %0,[%1]" END_HINT : "=l"(v) : "l"(from));
    return v;
}

INLINE ulong2 load_two_cells(global const Cell *from)
{
    Cell x, y;
    __asm__ volatile(LOAD_CELLS ".v2.b64 {%0,%1},[%2]" END_HINT : "=l"(x), "=l"(y) : "l"(from));
    return (ulong2)(x, y);
}

#define STORE_ONE(policy, to, v)                                                                   \
    __asm__ volatile(policy STORE_CELLS ".b64 [%0],%1" END_HINT ::"l"(to), "l"(v))
/* Halves of cells save the compiler a copy of each, but only a whole cell is atomic. */
#if REAL_BITS == 64 || TAGGED
#define STORE_TWO(policy, to, v)                                                                   \
    __asm__ volatile(policy STORE_CELLS ".v2.b64 [%0],{%1,%2}" END_HINT ::"l"(to), "l"((v).x),     \
                     "l"((v).y))
#else
#define STORE_TWO(policy, to, v)                                                                   \
    __asm__ volatile(policy STORE_CELLS ".v4.b32 [%0],{%1,%2,%3,%4}" END_HINT ::"l"(to),           \
                     "r"(as_uint4(v).x), "r"(as_uint4(v).y), "r"(as_uint4(v).z),                   \
                     "r"(as_uint4(v).w))
#endif

INLINE void store_cell(global Cell *to, Cell v, bool spared)
{
    if (spared)
        STORE_ONE(SPARED, to, v);
    else
        STORE_ONE(PASSING, to, v);
}

INLINE void store_two_cells(global Cell *to, ulong2 v, bool spared)
{
    if (spared)
        STORE_TWO(SPARED, to, v);
    else
        STORE_TWO(PASSING, to, v);
}

/* For integers through which running groups talk to each other. */
#define LIVE_ACCESS(type, bits, reg)                                                               \
    INLINE type load_live_##type(global const type *from)                                          \
    {                                                                                              \
        type v;                                                                                    \
        __asm__ volatile(LASTING "ld.relaxed.gpu.global" HINT bits " %0,[%1]" END_HINT             \
                         : "=" reg(v)                                                              \
                         : "l"(from));                                                             \
        return v;                                                                                  \
    }                                                                                              \
    INLINE void store_live_##type(global type *to, type v)                                         \
    {                                                                                              \
        __asm__ volatile(LASTING "st.relaxed.gpu.global" HINT bits " [%0],%1" END_HINT ::"l"(to),  \
                         reg(v));                                                                  \
    }

LIVE_ACCESS(int, ".b32", "r")
LIVE_ACCESS(long, ".b64", "l")

INLINE int swap_live_int(global int *to, int v)
{
    int old;
    __asm__ volatile(LASTING "atom.relaxed.gpu.global.exch" HINT ".b32 %0,[%1],%2" END_HINT
                     : "=r"(old)
                     : "l"(to), "r"(v));
    return old;
}

/* Returns v, in a way that keeps the compiler from computing with it ahead of a branch. */
INLINE Cell pinned(Cell v)
{
    __asm__ volatile("" : "+l"(v));
    return v;
}

/* In C, a factor that a loop does not change would be widened ahead of it, and the product would
 * take three instructions. */
INLINE long mul_wide(int a, int b)
{
    long product;
    __asm__("mul.wide.s32 %0,%1,%2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}

/* a * b + c. Written as one instruction, it would become a product and two additions. It still
 * becomes two products if a factor is the result of a negation. */
INLINE long mad_wide(int a, int b, long c)
{
    __asm__("{.reg .b32 l,h; mov.b64 {l,h},%0; mad.lo.cc.s32 l,%1,%2,l; madc.hi.s32 h,%1,%2,h;"
            "mov.b64 %0,{l,h};}"
            : "+l"(c)
            : "r"(a), "r"(b));
    return c;
}

/* (a * b + c) / 2^32, which must be whole. */
#define mad_exact(a, b, c) as_int2(mad_wide(a, b, c)).y

/* (a >> 16) * b + c, for 0 <= b < 256, in half the time of a whole product. */
INLINE int mad_top(int a, int b, int c)
{
    __asm__("dp2a.lo.s32.u32 %0,%1,%2,%0;" : "+r"(c) : "r"(a), "r"(b << 8));
    return c;
}

/* One instruction. Left to itself, the compiler would share b + c between sums, and take more. */
INLINE int add_three(int a, int b, int c)
{
    __asm__("add.s32 %0,%0,%1; add.s32 %0,%0,%2;" : "+&r"(a) : "r"(b), "r"(c));
    return a;
}

/* The low `bits` bits of v as a signed number, for 1 <= bits <= 32. */
INLINE int sign_extend(int v, uint bits)
{
    int low;
    __asm__("szext.clamp.s32 %0,%1,%2;" : "=r"(low) : "r"(v), "r"(bits));
    return low;
}

/* Bits `bits` to `bits` + 31 of v, for bits <= 32. */
INLINE uint shift_down(long v, uint bits)
{
    uint result;
    __asm__("shf.r.clamp.b32 %0,%1,%2,%3;"
            : "=r"(result)
            : "r"(as_uint2(v).x), "r"(as_uint2(v).y), "r"(bits));
    return result;
}

/* v >> bits, without the step that OpenCL takes to bring `bits` under 64. */
INLINE long shift_long(long v, uint bits)
{
    __asm__("shr.s64 %0,%0,%1;" : "+l"(v) : "r"(bits));
    return v;
}

#else

#define group_sync_all() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define WARP THREADS
#define warp_sync() group_sync()
#define back_off()
#define CELLS_AT(place, type)                                                                      \
    (TAGGED ? *(global const volatile type *)(place) : *(global const type *)(place))
#define SET_CELLS(place, type, v)                                                                  \
    (TAGGED ? (*(global volatile type *)(place) = (v)) : (*(global type *)(place) = (v)))
#define load_cell(from) CELLS_AT(from, Cell)
#define load_two_cells(from) CELLS_AT(from, ulong2)
#define store_cell(to, v, spared) SET_CELLS(to, Cell, v)
#define store_two_cells(to, v, spared) SET_CELLS(to, ulong2, v)
#define pinned(v) (v)
#define swap_live_int(to, v) atomic_xchg(to, v)
#define load_live_int(from) atomic_or(from, 0)
#define store_live_int(to, v) atomic_xchg(to, v)
#define load_live_long(from) (*(global const volatile long *)(from))
#define store_live_long(to, v) (*(global volatile long *)(to) = (v))
#define mul_wide(a, b) ((long)(int)(a) * (b))
#define mad_wide(a, b, c) (mul_wide(a, b) + (c))
/* NVIDIA's compiler would take three instructions for the whole product. */
#define mad_exact(a, b, c) (as_int2(c).y - mul_hi((int)-(uint)(a), b))
#define mad_top(a, b, c) (((a) >> 16) * (b) + (c))
#define add_three(a, b, c) ((a) + ((b) + (c)))

INLINE int sign_extend(int v, uint bits)
{
    return (int)((uint)v << (32 - bits)) >> (32 - bits);
}

#define shift_down(v, bits) ((uint)((v) >> (bits)))
#define shift_long(v, bits) ((v) >> (bits))

#endif

/* Starts bringing so many cells into the last cache. Asking line by line costs more than it gains.
 */
INLINE void warm_cells(global const Cell *from, uint count)
{
#if PTX >= 90
    __asm__ volatile("cp.async.bulk.prefetch.L2.global [%0],%1;" ::"l"(from), "r"(8 * count));
#endif
}

/* The larger of `peak` and the magnitude of a floating-point number with this high word. High words
 * order as the magnitudes do, and an infinity or a NaN outranks every number. */
INLINE uint raise_peak(uint peak, uint high_word)
{
#if PTX >= 80
    __asm__("{.reg .b32 h; abs.f32 h,%1; max.NaN.f32 %0,%0,h;}" : "+r"(peak) : "r"(high_word));
    return peak;
#else
    return max(peak, high_word & 0x7fffffff);
#endif
}

#if REAL_BITS == 64
/* A positive x scaled into [2^exponent, 2^(exponent + 1)). */
INLINE double with_exponent(double x, int exponent)
{
#if PTX
    __asm__("{.reg .b32 l,h; mov.b64 {l,h},%0; lop3.b32 h,h,0xfffff,%1,0xea; mov.b64 %0,{l,h};}"
            : "+d"(x)
            : "r"((1023 + exponent) << 20));
    return x;
#else
    return as_double((as_ulong(x) & 0xfffffffffffffUL) | (ulong)(1023 + exponent) << 52);
#endif
}
#endif

/* Reads a word that others raise atomically, where any older value will do. A race detector
 * cannot know that, so runs under one define STRICT_ATOMICS. */
#ifdef STRICT_ATOMICS
#define peek(from) atomic_or(from, 0)
#else
#define peek(from) (*(from))
#endif

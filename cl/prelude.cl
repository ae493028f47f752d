/* Small helpers that hide the vendor: the only home of inline PTX and vendor conditionals.
 * PTX is the NVIDIA compute capability times ten, or 0 for plain OpenCL C 1.2. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
/* Every fused multiply-add is spelled out, so round-off is the same on every device. */
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))

/* A loop over [0, count) that must vanish, so that the arrays it indexes stay in registers.
 * `count` may be known only after inlining, hence the literal bound `most`. */
#define UNROLLED(i, count, most) _Pragma("unroll") for (int i = 0; i < (most); i++) if (i < (count))

#define group_sync() barrier(CLK_LOCAL_MEM_FENCE)

#if PTX

/* The compiler ignores its register cap on a kernel that states its group size. */
#define KERNEL kernel
/* Here any barrier also orders the group's accesses to device memory. */
#define group_sync_all() group_sync()
#define WARP 32
#define warp_sync() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define back_off() __asm__ volatile("nanosleep.u32 64;")

INLINE uint item_id(void)
{
    const uint id = get_local_id(0);
    __builtin_assume(id < THREADS);
    return id;
}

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

/* Other groups of the same launch see these. Each half of a point is atomic by itself. */
INLINE double2 load_point(global const double2 *from)
{
    double x, y;
    __asm__ volatile(PASSING "ld.relaxed.gpu.global.L1::no_allocate" HINT
                             ".v2.f64 {%0,%1},[%2]" END_HINT
                     : "=d"(x), "=d"(y)
                     : "l"(from));
    return (double2)(x, y);
}

#define STORE_POINT(policy, to, v)                                                                 \
    __asm__ volatile(policy "st.relaxed.gpu.global.L1::no_allocate" HINT                           \
                            ".v2.f64 [%0],{%1,%2}" END_HINT ::"l"(to),                             \
                     "d"((v).x), "d"((v).y))

INLINE void store_point(global double2 *to, double2 v, bool spared)
{
    if (spared)
        STORE_POINT(SPARED, to, v);
    else
        STORE_POINT(PASSING, to, v);
}

INLINE int load_live_int(global const int *from)
{
    int v;
    __asm__ volatile(LASTING "ld.relaxed.gpu.global" HINT ".s32 %0,[%1]" END_HINT
                     : "=r"(v)
                     : "l"(from));
    return v;
}

INLINE void store_live_int(global int *to, int v)
{
    __asm__ volatile(LASTING "st.relaxed.gpu.global" HINT ".s32 [%0],%1" END_HINT ::"l"(to),
                     "r"(v));
}

INLINE int swap_live_int(global int *to, int v)
{
    int old;
    __asm__ volatile(LASTING "atom.relaxed.gpu.global.exch" HINT ".b32 %0,[%1],%2" END_HINT
                     : "=r"(old)
                     : "l"(to), "r"(v));
    return old;
}

/* Returns v, in a way that keeps the compiler from computing with it ahead of a branch. */
INLINE double2 pinned(double2 v)
{
    double x = v.x, y = v.y;
    __asm__ volatile("" : "+d"(x), "+d"(y));
    return (double2)(x, y);
}

/* The low `bits` bits of v as a signed number, for 1 <= bits <= 31. */
INLINE int sign_extend(int v, uint bits)
{
    int low;
    __asm__("szext.clamp.s32 %0,%1,%2;" : "=r"(low) : "r"(v), "r"(bits));
    return low;
}

/* Bits `bits` to `bits` + 31 of v, for bits <= 31. */
INLINE uint shift_down(long v, uint bits)
{
    uint result;
    __asm__("shf.r.wrap.b32 %0,%1,%2,%3;"
            : "=r"(result)
            : "r"(as_uint2(v).x), "r"(as_uint2(v).y), "r"(bits));
    return result;
}

/* A positive x scaled into [2^exponent, 2^(exponent + 1)). */
INLINE double with_exponent(double x, int exponent)
{
    __asm__("{.reg .b32 l,h; mov.b64 {l,h},%0; lop3.b32 h,h,0xfffff,%1,0xea; mov.b64 %0,{l,h};}"
            : "+d"(x)
            : "r"((1023 + exponent) << 20));
    return x;
}

#else

#define KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#define group_sync_all() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define WARP THREADS
#define warp_sync() group_sync()
#define back_off()
#define item_id() ((uint)get_local_id(0))
#define load_point(from) (TAGGED ? *(global const volatile double2 *)(from) : *(from))
#define store_point(to, v, spared)                                                                 \
    (TAGGED ? (*(global volatile double2 *)(to) = (v)) : (*(to) = (v)))
#define pinned(v) (v)
#define swap_live_int(to, v) atomic_xchg(to, v)
#define load_live_int(from) atomic_or(from, 0)
#define store_live_int(to, v) atomic_xchg(to, v)

INLINE int sign_extend(int v, uint bits)
{
    return (int)((uint)v << (32 - bits)) >> (32 - bits);
}

#define shift_down(v, bits) ((uint)((v) >> (bits)))

INLINE double with_exponent(double x, int exponent)
{
    return as_double((as_ulong(x) & 0xfffffffffffffUL) | (ulong)(1023 + exponent) << 52);
}

#endif

/* Starts bringing so many points into the last cache. Asking line by line costs more than it gains.
 */
INLINE void warm_points(global const double2 *from, uint count)
{
#if PTX >= 90
    __asm__ volatile("cp.async.bulk.prefetch.L2.global [%0],%1;" ::"l"(from), "r"(16 * count));
#endif
}

/* The larger of `peak` and the high word of |x|. High words order as the magnitudes do, and an
 * infinity or a NaN outranks every number. */
INLINE uint raise_peak(uint peak, double x)
{
#if PTX >= 80
    __asm__("{.reg .b32 l,h; mov.b64 {l,h},%1; abs.f32 h,h; max.NaN.f32 %0,%0,h;}"
            : "+r"(peak)
            : "d"(x));
    return peak;
#else
    return max(peak, (uint)(as_ulong(x) >> 32) & 0x7fffffff);
#endif
}

/* Reads a word that others raise atomically, where any older value will do. A race detector
 * cannot know that, so runs under one define STRICT_ATOMICS. */
#ifdef STRICT_ATOMICS
#define peek(from) atomic_or(from, 0)
#else
#define peek(from) (*(from))
#endif

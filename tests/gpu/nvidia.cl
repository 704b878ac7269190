/* The built-in functions that the kernels use, on NVIDIA's libdevice. NVIDIA's own OpenCL front end
 * comes only with its driver, so compilers.py puts Clang's before its optimiser and assembler. */
#define BUILT_IN static __attribute__((overloadable, always_inline))

#define UNARY(name)                                                                                \
    float __nv_##name##f(float);                                                                   \
    BUILT_IN float name(float x) { return __nv_##name##f(x); }                                     \
    BUILT_IN float4 name(float4 x) { return (float4)(name(x.x), name(x.y), name(x.z), name(x.w)); }

#define BINARY(name)                                                                               \
    float __nv_##name##f(float, float);                                                            \
    BUILT_IN float name(float a, float b) { return __nv_##name##f(a, b); }                         \
    BUILT_IN float4 name(float4 a, float4 b) {                                                     \
        return (float4)(name(a.x, b.x), name(a.y, b.y), name(a.z, b.z), name(a.w, b.w));           \
    }

#define SPECIAL(name, part)                                                                        \
    BUILT_IN size_t name(uint d) {                                                                 \
        return d ? __nvvm_read_ptx_sreg_##part##_y() : __nvvm_read_ptx_sreg_##part##_x();          \
    }

/* clang-format off */
UNARY(exp) UNARY(log) UNARY(log1p) UNARY(tanh) UNARY(sqrt) UNARY(rsqrt) UNARY(cospi) UNARY(sinpi)
UNARY(fabs) BINARY(fmin) BINARY(fmax)
SPECIAL(get_local_id, tid) SPECIAL(get_local_size, ntid)
SPECIAL(get_group_id, ctaid) SPECIAL(get_num_groups, nctaid)

float __nv_fmaf(float, float, float);
/* clang-format on */
uint __nv_float2uint_rz(float);
int __nv_clz(int);

BUILT_IN float fma(float a, float b, float c) { return __nv_fmaf(a, b, c); }
BUILT_IN float4 fma(float4 a, float4 b, float4 c) {
    return (float4)(fma(a.x, b.x, c.x), fma(a.y, b.y, c.y), fma(a.z, b.z, c.z), fma(a.w, b.w, c.w));
}
BUILT_IN float sign(float a) { return a > 0 ? 1 : a < 0 ? -1 : 0; }
BUILT_IN uint min(uint a, uint b) { return a < b ? a : b; }
BUILT_IN uint max(uint a, uint b) { return a > b ? a : b; }
BUILT_IN uint sub_sat(uint a, uint b) { return a > b ? a - b : 0; }
BUILT_IN uint clz(uint a) { return __nv_clz(a); }
BUILT_IN uint convert_uint_sat(float a) { return __nv_float2uint_rz(a); }
BUILT_IN size_t get_global_id(uint d) {
    return get_group_id(d) * get_local_size(d) + get_local_id(d);
}
BUILT_IN size_t get_global_size(uint d) { return get_num_groups(d) * get_local_size(d); }
#define barrier(fence) __syncthreads()

// CLOBBER_SIMD_CLONES marks a hot function that is also compiled for wider SIMD instruction sets
// than the build's baseline. The function must have internal linkage and must not be a template.
#ifndef CLOBBER_REFERENCE_SIMD_CLONES_H_
#define CLOBBER_REFERENCE_SIMD_CLONES_H_

// The dynamic loader would run the ifunc resolver before ThreadSanitizer is initialized.
#if defined(__x86_64__) && !__has_feature(thread_sanitizer)
#define CLOBBER_SIMD_CLONES __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define CLOBBER_SIMD_CLONES
#endif

#endif  // CLOBBER_REFERENCE_SIMD_CLONES_H_

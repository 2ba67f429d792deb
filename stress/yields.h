/*
 * Given to the compiler with -include, this lets a thread lose its processor before any atomic
 * step, so that windows of a few instructions are met often. A macro does not expand inside itself,
 * so each of these ends in the builtin of the same name.
 */
#ifndef STRESS_YIELDS_H
#define STRESS_YIELDS_H

void maybe_yield(void);

/* What clang's <stdatomic.h> is made of. */
#define __c11_atomic_load(...) (maybe_yield(), __c11_atomic_load(__VA_ARGS__))
#define __c11_atomic_store(...) (maybe_yield(), __c11_atomic_store(__VA_ARGS__))
#define __c11_atomic_exchange(...) (maybe_yield(), __c11_atomic_exchange(__VA_ARGS__))
#define __c11_atomic_fetch_add(...) (maybe_yield(), __c11_atomic_fetch_add(__VA_ARGS__))
#define __c11_atomic_compare_exchange_weak(...) \
	(maybe_yield(), __c11_atomic_compare_exchange_weak(__VA_ARGS__))

/* What the header's inline paths use. */
#define __atomic_load_n(...) (maybe_yield(), __atomic_load_n(__VA_ARGS__))
#define __atomic_store_n(...) (maybe_yield(), __atomic_store_n(__VA_ARGS__))

#endif

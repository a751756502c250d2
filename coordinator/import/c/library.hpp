#pragma once

#include <string_view>

// The C that trawl adds to a program. Names that start with `__trawl_` are built into the lowering.
namespace trawl::c {

/// Read before each unit. It spells the compiler's atomic operations as calls, since libclang hides them.
inline constexpr std::string_view prelude = R"(
long long __trawl_exchange(const volatile void *, long long);
long long __trawl_compare_swap(const volatile void *, long long, long long);
long long __trawl_fetch(const volatile void *, long long, int);
#define __trawl_value(p) __typeof__((void)0, *(p))
#define __trawl_swap(p, v) ((__trawl_value(p))__trawl_exchange(p, (long long)(v)))
#define __trawl_cas(p, a, b) ((__trawl_value(p))__trawl_compare_swap(p, (long long)(a), (long long)(b)))
#define __trawl_before(p, v, op) ((__trawl_value(p))__trawl_fetch(p, v, op))
#define __trawl_after(p, v, op, c) \
  ({ __auto_type __operand = (v); (__trawl_value(p))(__trawl_before(p, __operand, c) op __operand); })
#define __trawl_strong(p, e, v) \
  ({ __auto_type __wanted = *(e); __auto_type __found = __trawl_cas(p, __wanted, v); \
     if (__found != __wanted) *(e) = __found; __found == __wanted; })
_Bool __VERIFIER_nondet___trawl(void);
#define __trawl_weak(p, e, v) (__VERIFIER_nondet___trawl() && __trawl_strong(p, e, v))
#define __c11_atomic_init(p, v) ((void)(*(p) = (v)))
#define __c11_atomic_load(p, o) ((__trawl_value(p))*(p))
#define __c11_atomic_store(p, v, o) ((void)(*(p) = (v)))
#define __c11_atomic_exchange(p, v, o) __trawl_swap(p, v)
#define __c11_atomic_compare_exchange_strong(p, e, v, s, f) __trawl_strong(p, e, v)
#define __c11_atomic_compare_exchange_weak(p, e, v, s, f) __trawl_weak(p, e, v)
#define __c11_atomic_fetch_add(p, v, o) __trawl_before(p, v, '+')
#define __c11_atomic_fetch_sub(p, v, o) __trawl_before(p, v, '-')
#define __c11_atomic_fetch_and(p, v, o) __trawl_before(p, v, '&')
#define __c11_atomic_fetch_or(p, v, o) __trawl_before(p, v, '|')
#define __c11_atomic_fetch_xor(p, v, o) __trawl_before(p, v, '^')
#define __c11_atomic_thread_fence(o) ((void)0)
#define __c11_atomic_signal_fence(o) ((void)0)
#define __atomic_load_n __c11_atomic_load
#define __atomic_store_n __c11_atomic_store
#define __atomic_exchange_n __c11_atomic_exchange
#define __atomic_compare_exchange_n(p, e, v, w, s, f) \
  ((!(w) || __VERIFIER_nondet___trawl()) && __trawl_strong(p, e, v))
#define __atomic_fetch_add __c11_atomic_fetch_add
#define __atomic_fetch_sub __c11_atomic_fetch_sub
#define __atomic_fetch_and __c11_atomic_fetch_and
#define __atomic_fetch_or __c11_atomic_fetch_or
#define __atomic_fetch_xor __c11_atomic_fetch_xor
#define __atomic_add_fetch(p, v, o) __trawl_after(p, v, +, '+')
#define __atomic_sub_fetch(p, v, o) __trawl_after(p, v, -, '-')
#define __atomic_test_and_set(p, o) (__trawl_swap(p, 1) != 0)
#define __atomic_clear(p, o) ((void)(*(p) = 0))
#define __atomic_thread_fence(o) ((void)0)
#define __atomic_signal_fence(o) ((void)0)
#define __sync_fetch_and_add(p, v) __trawl_before(p, v, '+')
#define __sync_fetch_and_sub(p, v) __trawl_before(p, v, '-')
#define __sync_fetch_and_and(p, v) __trawl_before(p, v, '&')
#define __sync_fetch_and_or(p, v) __trawl_before(p, v, '|')
#define __sync_fetch_and_xor(p, v) __trawl_before(p, v, '^')
#define __sync_add_and_fetch(p, v) __trawl_after(p, v, +, '+')
#define __sync_sub_and_fetch(p, v) __trawl_after(p, v, -, '-')
#define __sync_val_compare_and_swap __trawl_cas
#define __sync_bool_compare_and_swap(p, a, b) \
  ({ __trawl_value(p) __wanted = (a); __trawl_cas(p, __wanted, b) == __wanted; })
#define __sync_lock_test_and_set __trawl_swap
#define __sync_lock_release(p) ((void)(*(p) = 0))
#define __sync_synchronize() ((void)0)
)";

/// In place of the system's. A checker must not drop assertions, so it ignores NDEBUG.
inline constexpr std::string_view assert_header = R"(
#undef assert
void assert(_Bool);
#define assert(condition) assert(condition)
#undef static_assert
#define static_assert _Static_assert
)";

/// Functions that a program may call without defining them. Each definition starts a line.
inline constexpr std::string_view library = R"(typedef __SIZE_TYPE__ size_t;
void *malloc(size_t);
void free(void *);
size_t __trawl_block_size(void *);
void __trawl_clear(void *, size_t);
void *memset(void *to, int byte, size_t n) {
  __trawl_clear(to, n);
  for (size_t i = 0; i < n; i++) ((unsigned char *)to)[i] = byte;
  return to;
}
void *memcpy(void *to, const void *from, size_t n) {
  if ((size_t)to + n <= (size_t)from || (size_t)from + n <= (size_t)to) __trawl_clear(to, n);
  for (size_t i = 0; i < n; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
void *memmove(void *to, const void *from, size_t n) {
  if ((size_t)to < (size_t)from) return memcpy(to, from, n);
  for (; n > 0; n--) ((char *)to)[n - 1] = ((const char *)from)[n - 1];
  return to;
}
int memcmp(const void *a, const void *b, size_t n) {
  const unsigned char *left = a, *right = b;
  for (size_t i = 0; i < n; i++)
    if (left[i] != right[i]) return left[i] - right[i];
  return 0;
}
size_t strlen(const char *text) {
  size_t n = 0;
  while (text[n]) n++;
  return n;
}
int strncmp(const char *a, const char *b, size_t n) {
  for (size_t i = 0; i < n; i++) {
    if (a[i] != b[i]) return (unsigned char)a[i] - (unsigned char)b[i];
    if (!a[i]) break;
  }
  return 0;
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, 1 << 30); }
char *strcpy(char *to, const char *from) { return memcpy(to, from, strlen(from) + 1); }
char *strncpy(char *to, const char *from, size_t n) {
  for (size_t i = 0; i < n; i++) to[i] = *from ? *from++ : 0;
  return to;
}
char *strcat(char *to, const char *from) {
  strcpy(to + strlen(to), from);
  return to;
}
char *strchr(const char *text, int wanted) {
  for (; *text != (char)wanted; text++)
    if (!*text) return 0;
  return (char *)text;
}
char *strdup(const char *text) { return strcpy((char *)malloc(strlen(text) + 1), text); }
void *realloc(void *old, size_t n) {
  void *moved = malloc(n);
  if (old) memcpy(moved, old, n < __trawl_block_size(old) ? n : __trawl_block_size(old));
  free(old);
  return moved;
}
static _Thread_local int errno;
int *__errno_location(void) { return &errno; }
int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
int __VERIFIER_nondet_int(void);
int rand(void) {
  int n = __VERIFIER_nondet_int();
  return n < 0 ? 0 : n;
}
)";

}  // namespace trawl::c

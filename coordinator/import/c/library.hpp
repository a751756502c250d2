#pragma once

#include <string_view>

// The C that trawl adds to a program. Names that start with `__trawl_` are built into the lowering.
namespace trawl::c {

/// Read before each unit. It spells the compiler's atomic operations as calls, since libclang hides them.
inline constexpr std::string_view prelude = R"(
#define __NO_CTYPE 1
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

/// In place of the system's: C11's threads in terms of POSIX's.
inline constexpr std::string_view threads_header = R"(#pragma once
#include <pthread.h>
#include <time.h>
typedef pthread_t thrd_t;
typedef pthread_mutex_t mtx_t;
typedef pthread_cond_t cnd_t;
typedef int (*thrd_start_t)(void *);
enum { thrd_success, thrd_busy, thrd_error, thrd_nomem, thrd_timedout };
enum { mtx_plain, mtx_recursive, mtx_timed };
#define once_flag pthread_once_t
#define ONCE_FLAG_INIT 0
#define call_once pthread_once
#define thread_local _Thread_local
#define thrd_create(t, f, a) pthread_create(t, 0, (void *(*)(void *))(f), a)
#define thrd_join(t, r) \
  ({ void *__got; int *__to = (r); pthread_join(t, &__got); if (__to) *__to = (long)__got; thrd_success; })
#define thrd_exit(r) pthread_exit((void *)(long)(r))
#define thrd_current pthread_self
#define thrd_equal pthread_equal
#define thrd_detach pthread_detach
#define thrd_sleep nanosleep
#define thrd_yield sched_yield
#define mtx_init(m, k) \
  ({ pthread_mutexattr_t __kind; pthread_mutexattr_settype(&__kind, (k) & mtx_recursive); \
     pthread_mutex_init(m, &__kind); })
#define mtx_lock pthread_mutex_lock
#define mtx_trylock(m) (pthread_mutex_trylock(m) ? thrd_busy : thrd_success)
#define mtx_timedlock(m, t) (pthread_mutex_timedlock(m, t) ? thrd_timedout : thrd_success)
#define mtx_unlock(m) (pthread_mutex_unlock(m) ? thrd_error : thrd_success)
#define mtx_destroy pthread_mutex_destroy
#define cnd_init(c) pthread_cond_init(c, 0)
#define cnd_wait pthread_cond_wait
#define cnd_timedwait(c, m, t) (pthread_cond_timedwait(c, m, t) ? thrd_timedout : thrd_success)
#define cnd_signal pthread_cond_signal
#define cnd_broadcast pthread_cond_broadcast
#define cnd_destroy pthread_cond_destroy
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
  if (to + n <= from || from + n <= to) __trawl_clear(to, n);
  for (size_t i = 0; i < n; i++) ((char *)to)[i] = ((const char *)from)[i];
  return to;
}
void *memmove(void *to, const void *from, size_t n) {
  if (to < from) return memcpy(to, from, n);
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
long random(void) { return rand(); }
long long llabs(long long n) { return n < 0 ? -n : n; }
int isdigit(int c) { return c >= '0' && c <= '9'; }
int isupper(int c) { return c >= 'A' && c <= 'Z'; }
int islower(int c) { return c >= 'a' && c <= 'z'; }
int isalpha(int c) { return isupper(c) || islower(c); }
int isalnum(int c) { return isalpha(c) || isdigit(c); }
int isspace(int c) { return c == ' ' || (c >= 9 && c <= 13); }
int isprint(int c) { return c >= ' ' && c <= '~'; }
int toupper(int c) { return islower(c) ? c - 32 : c; }
int tolower(int c) { return isupper(c) ? c + 32 : c; }
int atoi(const char *text) {
  while (isspace(*text)) text++;
  int n = 0, sign = *text == '-' ? -1 : 1;
  if (*text == '-' || *text == '+') text++;
  while (isdigit(*text)) n = 10 * n + (*text++ - '0');
  return sign * n;
}
void *memchr(const void *from, int wanted, size_t n) {
  for (const char *at = from; n > 0; n--, at++)
    if (*at == (char)wanted) return (void *)at;
  return 0;
}
size_t strnlen(const char *text, size_t most) {
  size_t n = 0;
  while (n < most && text[n]) n++;
  return n;
}
char *strncat(char *to, const char *from, size_t most) {
  size_t n = strnlen(from, most);
  ((char *)memcpy(to + strlen(to), from, n))[n] = 0;
  return to;
}
char *strrchr(const char *text, int wanted) {
  for (size_t n = strlen(text) + 1; n > 0; n--)
    if (text[n - 1] == (char)wanted) return (char *)text + n - 1;
  return 0;
}
char *strstr(const char *text, const char *wanted) {
  for (size_t n = strlen(wanted); strncmp(text, wanted, n); text++)
    if (!*text) return 0;
  return (char *)text;
}
unsigned __VERIFIER_nondet_uint(void);
long time(long *to) {
  long now = __VERIFIER_nondet_uint();
  if (to) *to = now;
  return now;
}
int clock_gettime(int clock, long *to) {
  time(to);
  long fraction = __VERIFIER_nondet_uint();
  to[1] = fraction < 1000000000 ? fraction : 0;
  return 0;
}
int timespec_get(long *to, int base) { return clock_gettime(0, to) + base; }
int sem_wait(), sem_trywait(), sem_post();
typedef union { long count; } sem_t;
int sem_timedwait(sem_t *semaphore, const void *until) {
  if (sem_trywait(semaphore) == 0) return 0;
  errno = 110;
  return -1;
}
int pthread_once(int *state, void (*work)(void)) {
  // Afterwards it is a semaphore with room for all threads.
  if (__sync_bool_compare_and_swap(state, 0, -1)) {
    work();
    *state = 64;
  }
  sem_wait(state);
  return sem_post(state);
}
)";

}  // namespace trawl::c

/* SPDX-License-Identifier: LGPL-2.1-or-later
 * SPDX-FileCopyrightText: 2027 The xexec authors
 */

#include "heap.h"

#include <errno.h>
#include <stdatomic.h>

#include "scale.h"

static atomic_size_t allocations;
static atomic_size_t bytes;

static void
count (size_t size)
{
  atomic_fetch_add_explicit (&allocations, 1, memory_order_relaxed);
  atomic_fetch_add_explicit (&bytes, size, memory_order_relaxed);
}

TestHeapUse
test_heap_take_use (void)
{
  return (TestHeapUse){ atomic_exchange (&allocations, 0), atomic_exchange (&bytes, 0) };
}

#ifdef TEST_SANITIZED

/* The sanitizers have an allocator of their own, which takes hooks. gcc has no header for it. */
int __sanitizer_install_malloc_and_free_hooks (void (*on_malloc) (const volatile void *, size_t),
                                               void (*on_free) (const volatile void *));

static void
on_malloc (const volatile void *memory, size_t size)
{
  count (size);
}

static void
on_free (const volatile void *memory)
{
}

__attribute__ ((constructor)) static void
install_hooks (void)
{
  __sanitizer_install_malloc_and_free_hooks (on_malloc, on_free);
}

#else

void *__libc_malloc (size_t size);
void *__libc_calloc (size_t nmemb, size_t size);
void *__libc_realloc (void *ptr, size_t size);
void *__libc_memalign (size_t alignment, size_t size);

void *
malloc (size_t size)
{
  count (size);

  return __libc_malloc (size);
}

void *
calloc (size_t nmemb, size_t size)
{
  count (nmemb * size);

  return __libc_calloc (nmemb, size);
}

void *
realloc (void *ptr, size_t size)
{
  count (size);

  return __libc_realloc (ptr, size);
}

void *
aligned_alloc (size_t alignment, size_t size)
{
  count (size);

  return __libc_memalign (alignment, size);
}

int
posix_memalign (void **memptr, size_t alignment, size_t size)
{
  *memptr = aligned_alloc (alignment, size);

  return *memptr != NULL ? 0 : ENOMEM;
}

#endif

/*
 * The library as one translation unit, so that the compiler can inline across files at plain -O2,
 * and a static link sees only the public names. Each file also compiles by itself.
 *
 * Read core/table.h, slot.h and stripe.h first: they define the words that the rest uses.
 *
 * The folders are layers, and each uses only those below it:
 *
 *   api/      the public calls
 *   reclaim/  from a dead entry to a free slot: start at reclaim.c
 *   alloc/    from a free slot to a new entry: start at alloc.c
 *   core/     the data, and how a lookup reads it: start at table.h
 *   sys/      atomics, liburcu, threads, locks and memory
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#define INTERNAL static __attribute__((unused))

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "sys/grace.c"
#include "sys/lock.c"
#include "sys/memory.c"
#include "sys/os.c"
#include "sys/rcu.c"
#include "sys/service.c"
#include "sys/thread.c"

#include "core/directory.c"
#include "core/entry.c"
#include "core/epilogue.c"
#include "core/layout.c"
#include "core/page.c"
#include "core/stripe.c"
#include "core/wakeup.c"

#include "alloc/alloc.c"
#include "alloc/free_list.c"
#include "alloc/throttle.c"

#include "reclaim/old_value.c"
#include "reclaim/reclaim.c"
#include "reclaim/worker.c"

#include "api/capacity.c"
#include "api/chosen.c"
#include "api/create.c"
#include "api/debug.c"
#include "api/destroy.c"
#include "api/exit.c"
#include "api/fork.c"
#include "api/insert.c"
#include "api/inspect.c"
#include "api/lookup.c"
#include "api/modify.c"
#include "api/reference.c"
#include "api/remove.c"
#include "api/replace.c"
#include "api/wait.c"
/* NOLINTEND(bugprone-suspicious-include) */

#ifdef HANTAB_CHECKED
#include "core/invariants.c" /* NOLINT(bugprone-suspicious-include) */
#endif

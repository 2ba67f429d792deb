/*
 * The library as one translation unit. The compiler can then inline across parts at plain -O2,
 * and a static link sees no name but the public ones. Each part also compiles by itself.
 */
#define INTERNAL static __attribute__((unused))

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "ages.c"
#include "claim.c"
#include "collect.c"
#include "create.c"
#include "debug.c"
#include "describe.c"
#include "destroy.c"
#include "directory.c"
#include "entry.c"
#include "fork.c"
#include "free_list.c"
#include "grow.c"
#include "insert.c"
#include "inspect.c"
#include "layout.c"
#include "lookup.c"
#include "lull.c"
#include "memory.c"
#include "modify.c"
#include "old_value.c"
#include "options.c"
#include "os.c"
#include "own.c"
#include "page_format.c"
#include "rcu.c"
#include "reclaim.c"
#include "reclaimer.c"
#include "reference.c"
#include "remove.c"
#include "replace.c"
#include "reserve.c"
#include "shrink.c"
#include "stripe.c"
#include "thread.c"
#include "throttle.c"
/* NOLINTEND(bugprone-suspicious-include) */

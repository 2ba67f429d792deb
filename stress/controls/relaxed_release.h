/* Given to the compiler with -include, this makes the library's release stores relaxed. */
#include <stdatomic.h>

#define memory_order_release memory_order_relaxed

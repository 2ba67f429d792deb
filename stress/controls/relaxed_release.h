/* Given to the compiler with -include, this turns the library's release stores into relaxed ones.
 */
#include <stdatomic.h>

#define memory_order_release memory_order_relaxed

#include "contenders.h"

#include "../tests/common/length.h"
#include "config.h"

extern const struct contender contender_hantab, contender_hantab_values, contender_unsynchronised,
	contender_mutex, contender_rwlock, contender_rculfhash, contender_sharded_slab,
	contender_sharded_slab_take, contender_sharded_slab_values, contender_hantab_narrow,
	contender_hantab_collect, contender_hantab_in_insert, contender_hantab_scan,
	contender_hantab_chosen, contender_hantab_loaded, contender_hantab_values_scan,
	contender_hantab_at_once, contender_hantab_values_at_once, contender_hantab_cxx,
	contender_hantab_counted, contender_shared_ptr_map, contender_atomic_shared_ptr;

const struct contender *const contenders[] = {
	&contender_hantab,
	&contender_hantab_values,
	&contender_hantab_narrow,
	&contender_hantab_collect,
	&contender_hantab_in_insert,
	&contender_hantab_at_once,
	&contender_hantab_values_at_once,
	&contender_hantab_scan,
	&contender_hantab_chosen,
	&contender_hantab_loaded,
	&contender_hantab_values_scan,
#ifdef HAVE_CXX
	&contender_hantab_cxx,
	&contender_hantab_counted,
	&contender_shared_ptr_map,
#endif
	&contender_unsynchronised,
	&contender_mutex,
	&contender_rwlock,
#ifdef HAVE_SHARDED_SLAB
	&contender_sharded_slab,
	&contender_sharded_slab_take,
	&contender_sharded_slab_values,
#endif
#ifdef HAVE_RCULFHASH
	&contender_rculfhash,
#endif
#ifdef HAVE_ATOMIC_SHARED_PTR
	&contender_atomic_shared_ptr,
#endif
};
const size_t contender_count = LENGTH(contenders);

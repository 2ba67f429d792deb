/*
 * What a page holds. It is one block, with an array for each thing that the table needs per slot:
 *
 *   | slots | histories (debug mode) | rows | links | storage |
 */
#ifndef HANTAB_PAGE_FORMAT_H
#define HANTAB_PAGE_FORMAT_H

#include "internal.h"

#ifndef LARGEST_PAGE_SHIFT
#define LARGEST_PAGE_SHIFT 12U
#endif
/* A heapless table is a single page. */
#define HEAPLESS_PAGE_SHIFT 31U

struct page_format {
	uint32_t shift;
	uint32_t position_mask;
	uint32_t slots;		 /* 2^shift, or fewer if the whole table is */
	bool free_links_beside;	 /* see linking.h */
	size_t histories_offset; /* zero if there are none */
	size_t rows_offset;
	size_t links_offset; /* what lies before the links starts out zeroed */
	size_t storage_offset;
	size_t stride; /* of the storage */
	size_t size;
	size_t align;
};

/* The options have been resolved. */
INTERNAL struct page_format page_format_for(const hantab_options *options);

#endif

/*
 * libhantab for C++17: tables of objects, on top of <hantab.h>. cxx.md is its manual.
 *
 * A handle that does not resolve is ordinary, and gives false, null or an empty object. A full
 * table, a lack of memory and a misuse throw hantabxx::error. Without exceptions, those too give
 * false or null.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_HPP
#define HANTAB_HPP

#include "hantab/tables.hpp"

#undef HANTAB_SHARED_
#undef HANTAB_LOCAL_
#undef HANTAB_FORCE_INLINE_

#endif

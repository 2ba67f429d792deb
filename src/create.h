#ifndef HANTAB_CREATE_H
#define HANTAB_CREATE_H

#include "table.h"

/* Undoes creation. Nothing else can reach the table, and it has no values left. */
INTERNAL void table_free(hantab *table);

#endif

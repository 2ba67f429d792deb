#ifndef COMMON_LENGTH_H
#define COMMON_LENGTH_H

#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#endif

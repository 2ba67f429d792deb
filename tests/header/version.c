/* The header, the running library and configure.ac name the same version. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hantab.h>

#include "config.h"

int main(void)
{
	char header[32];

	snprintf(header, sizeof header, "%d.%d.%d", HANTAB_VERSION_MAJOR, HANTAB_VERSION_MINOR,
		 HANTAB_VERSION_PATCH);
	printf("header %s, library %s, package %s\n", header, hantab_version(), PACKAGE_VERSION);
	if (strcmp(header, hantab_version()) != 0 || strcmp(header, PACKAGE_VERSION) != 0)
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}

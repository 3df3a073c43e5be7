#include "store/foreign.h"

int foreign_read(const char *path, json_t **runs, json_t **profiles, struct error *error)
{
	*runs = *profiles = NULL;
	return error_set(error, EMEDIUMTYPE, "%s", path);
}

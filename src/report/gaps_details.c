#include "report/details.h"

void gaps_details_json(json_t *figures, const struct analysis *analysis)
{
	(void)figures, (void)analysis;
}

void gaps_details_write(struct layout *layout, const json_t *document)
{
	(void)layout, (void)document;
}

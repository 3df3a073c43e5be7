#include "tui/picture_form.h"

void picture_form_open(struct app *app, const int64_t *ids, size_t count, const char *kind)
{
	(void)app, (void)ids, (void)count, (void)kind;
}

#include "tui/diagnosis_panes.h"

void pane_buttons_draw(struct area area, const struct analysis *analysis, const struct result *result)
{
	(void)area, (void)analysis, (void)result;
}

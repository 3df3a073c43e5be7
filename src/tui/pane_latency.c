#include "base/i18n.h"
#include "tui/dashboard.h"

void pane_latency_draw(struct app *app, struct area area, bool focused)
{
	(void)app;
	area_centered(area_box(area, _("Latency"), _("no probe"), focused), ROLE_LABEL,
	              _("No probe is connected, so click latency is not measured."));
}

#include "input/demo_fault.h"

const char *const demo_fault_names[DEMO_FAULT_COUNT + 1] = {
	[DEMO_NO_FAULT] = "none",     [DEMO_COVERED] = "covered",     [DEMO_INVERTED] = "inverted",
	[DEMO_LATE] = "late",         [DEMO_SKIPS] = "skips",         [DEMO_STALLS] = "stalls",
	[DEMO_PERIODIC] = "periodic", [DEMO_LEVELS] = "levels",       [DEMO_CAPPED] = "capped",
	[DEMO_BUNCHED] = "bunched",   [DEMO_BOUNCE] = "bounce",       [DEMO_DROPOUT] = "dropout",
	[DEMO_REVERSAL] = "reversal", [DEMO_NOTCHES] = "notches",     [DEMO_HESITATION] = "hesitation",
	[DEMO_CLIPPING] = "clipping", [DEMO_SMOOTHING] = "smoothing", [DEMO_SNAPPING] = "snapping",
	[DEMO_CPI] = "cpi",
};

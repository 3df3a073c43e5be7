/* Rows for the tables of metrics, remarks and thresholds. */
#ifdef METRIC_NAMES
	METRIC_WHEEL_DETENTS_UP,
	METRIC_WHEEL_DETENTS_DOWN,
	METRIC_WHEEL_HIRES_UP,
	METRIC_WHEEL_HIRES_DOWN,
	METRIC_WHEEL_EVENTS,
	METRIC_WHEEL_REVERSALS,
	METRIC_WHEEL_IRREGULAR_GAPS,
	METRIC_WHEEL_HESITATIONS,
	METRIC_WHEEL_BURSTS,
	METRIC_WHEEL_NOTCHES_ASKED,
	METRIC_WHEEL_NOTCHES_COUNTED,
#endif
#ifdef METRIC_ROWS
	[METRIC_WHEEL_DETENTS_UP] = { WHEEL("detents_up", N_("Notches up or right"), "",
		N_("as the wheel reported them")), .whole = true, .headline = true },
	[METRIC_WHEEL_DETENTS_DOWN] = { WHEEL("detents_down", N_("Notches down or left"), "",
		N_("as the wheel reported them")), .whole = true, .headline = true },
	[METRIC_WHEEL_HIRES_UP] = { WHEEL("hires_up", N_("Hi-res up or right"), "",
		N_("the same turns, in 120ths of a notch")), .whole = true },
	[METRIC_WHEEL_HIRES_DOWN] = { WHEEL("hires_down", N_("Hi-res down or left"), "",
		N_("the same turns, in 120ths of a notch")), .whole = true },
	[METRIC_WHEEL_EVENTS] = { WHEEL("events", N_("Events"), "",
		N_("reports that held a notch or more")), .whole = true },
	[METRIC_WHEEL_REVERSALS] = { WHEEL("reversals", N_("Reversals"), "",
		N_("lone steps against the direction of a run")), .whole = true, .headline = true },
	[METRIC_WHEEL_IRREGULAR_GAPS] = { WHEEL("irregular_gaps", N_("Irregular gaps"), "",
		N_("short breaks; a finger makes them too")), .whole = true },
	[METRIC_WHEEL_HESITATIONS] = { WHEEL("hesitations", N_("Hesitations"), "",
		N_("such breaks too soon for a new grip")), .whole = true },
	[METRIC_WHEEL_BURSTS] = { WHEEL("bursts", N_("Bursts"), "",
		N_("events close together, as in a fast spin")), .whole = true },
	[METRIC_WHEEL_NOTCHES_ASKED] = { WHEEL("notches_asked", N_("Notches asked for"), "",
		N_("in the step that counts them")), .whole = true },
	[METRIC_WHEEL_NOTCHES_COUNTED] = { WHEEL("notches_counted", N_("Notches counted"), "",
		N_("what the wheel reported for those")), .whole = true, .headline = true },
#endif
#ifdef REMARK_NAMES
	REMARK_WHEEL_REVERSALS,
	REMARK_WHEEL_EXTRA_NOTCHES,
	REMARK_WHEEL_MISSED_NOTCHES,
	REMARK_WHEEL_HESITATION,
	REMARK_WHEEL_TOO_FEW,
	REMARK_WHEEL_STEP_SHORT,
	REMARK_WHEEL_NO_SIDEWAYS,
#endif
#ifdef REMARK_ROWS
	[REMARK_WHEEL_REVERSALS] = { "wheel_reversals",
		N_("The {axis} wheel stepped back in mid-run (reversals: {reversals} in {events} events). A dusty "
		   "or worn encoder does that. Blow out the wheel's slot, and retest in one direction."), true },
	[REMARK_WHEEL_EXTRA_NOTCHES] = { "wheel_extra_notches",
		N_("The wheel reported {counted} notches for {asked}, or {each} for each. Count again. If it "
		   "stays so, replug the mouse or its receiver, which resets a high-resolution mode."), true },
	[REMARK_WHEEL_MISSED_NOTCHES] = { "wheel_missed_notches",
		N_("The wheel reported {counted} notches for {asked}. Count again. If it stays so, blow out the "
		   "wheel's slot, and replug the mouse or its receiver."), true },
	[REMARK_WHEEL_HESITATION] = { "wheel_hesitation",
		N_("In steady scrolling the wheel kept falling silent after a notch or two (hesitations: "
		   "{hesitations}). It may be missing notches. Retest with long, even strokes."), true },
	[REMARK_WHEEL_TOO_FEW] = { "wheel_too_few",
		N_("A wheel test needs {min_events} notches or more, turned one after the other. Scroll for longer.") },
	[REMARK_WHEEL_STEP_SHORT] = { "wheel_step_short",
		N_("The step '{phase}' ended with {counted} of {asked} notches in its direction, and tells "
		   "nothing. Repeat the test. If you did turn the wheel that way, it did not report it.") },
	[REMARK_WHEEL_NO_SIDEWAYS] = { "wheel_no_sideways",
		N_("Sideways scrolling was not tested, as little or none arrived. Most mice have no such wheel.") },
#endif
#ifdef THRESHOLD_NAMES
	THRESHOLD_WHEEL_REVERSAL_MS,
	THRESHOLD_WHEEL_GAP_MS,
	THRESHOLD_WHEEL_PAUSE_MS,
	THRESHOLD_WHEEL_BURST_MS,
	THRESHOLD_WHEEL_MIN_HESITATIONS,
#endif
#ifdef THRESHOLD_ROWS
	[THRESHOLD_WHEEL_REVERSAL_MS] = { "wheel_reversal_ms", 250, 1, 5000,
	                                  N_("A lone wheel step this near both neighbours is a reversal") },
	[THRESHOLD_WHEEL_GAP_MS] = { "wheel_gap_ms", 250, 1, 5000,
	                             N_("A longer break in scrolling is an irregular gap") },
	[THRESHOLD_WHEEL_PAUSE_MS] = { "wheel_pause_ms", 1000, 1, 10000,
	                               N_("A longer break in scrolling is a pause, and no gap") },
	[THRESHOLD_WHEEL_BURST_MS] = { "wheel_burst_ms", 8, 0.1, 1000,
	                               N_("Wheel events this close together make a burst") },
	[THRESHOLD_WHEEL_MIN_HESITATIONS] = { "wheel_min_hesitations", 3, 1, 1000,
	                                      N_("Hesitations in one step that are worth a retest") },
#endif

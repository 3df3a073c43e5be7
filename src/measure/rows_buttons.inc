/* Rows for the tables of metrics, remarks and thresholds. */
#ifdef METRIC_NAMES
	METRIC_BUTTON_PRESSES,
	METRIC_BUTTON_CLICKS,
	METRIC_BUTTON_DOUBLE_CLICKS,
	METRIC_BUTTON_PRESS_BOUNCES,
	METRIC_BUTTON_RELEASE_BOUNCES,
	METRIC_BUTTON_DROPOUTS,
	METRIC_BUTTON_PAST_LIBINPUT,
	METRIC_BUTTON_HOLD_MIN_MS,
	METRIC_BUTTON_HOLD_MEDIAN_MS,
	METRIC_BUTTON_HOLD_MAX_MS,
	METRIC_BUTTON_GAP_MIN_MS,
	METRIC_BUTTON_GAP_MEDIAN_MS,
#endif
#ifdef METRIC_ROWS
	[METRIC_BUTTON_PRESSES] = { BUTTON("presses", N_("Presses"), "",
		N_("as the mouse reported them")), .whole = true },
	[METRIC_BUTTON_CLICKS] = { BUTTON("clicks", N_("Clicks"), "",
		N_("presses, joined across brief openings")), .whole = true, .headline = true },
	[METRIC_BUTTON_DOUBLE_CLICKS] = { BUTTON("double_clicks", N_("Double-clicks"), "",
		N_("pairs of clicks at a finger's pace")), .whole = true },
	[METRIC_BUTTON_PRESS_BOUNCES] = { BUTTON("press_bounces", N_("Press bounces"), "",
		N_("openings as a click began")), .whole = true, .headline = true },
	[METRIC_BUTTON_RELEASE_BOUNCES] = { BUTTON("release_bounces", N_("Release bounces"), "",
		N_("extra presses as a click ended")), .whole = true, .headline = true },
	[METRIC_BUTTON_DROPOUTS] = { BUTTON("dropouts", N_("Dropouts"), "",
		N_("contact lost during a hold")), .whole = true, .headline = true },
	[METRIC_BUTTON_PAST_LIBINPUT] = { BUTTON("past_libinput", N_("Past libinput"), "",
		N_("bounces and dropouts it would not hide")), .whole = true },
	[METRIC_BUTTON_HOLD_MIN_MS] = { BUTTON("shortest_hold_ms", N_("Hold, shortest"), "ms",
		N_("of any press, bounces included")), .decimals = 1 },
	[METRIC_BUTTON_HOLD_MEDIAN_MS] = { BUTTON("hold_median_ms", N_("Hold, median"), "ms",
		N_("of the latest 500 clicks")), .decimals = 1 },
	[METRIC_BUTTON_HOLD_MAX_MS] = { BUTTON("longest_hold_ms", N_("Hold, longest"), "ms",
		N_("of any click")), .decimals = 1 },
	[METRIC_BUTTON_GAP_MIN_MS] = { BUTTON("shortest_gap_ms", N_("Gap, shortest"), "ms",
		N_("from any release to the next press")), .decimals = 1 },
	[METRIC_BUTTON_GAP_MEDIAN_MS] = { BUTTON("gap_median_ms", N_("Gap, median"), "ms",
		N_("between the latest 500 clicks")), .decimals = 1 },
#endif
#ifdef REMARK_NAMES
	REMARK_BOUNCE,
	REMARK_DROPOUT,
	REMARK_LIBINPUT_HIDES,
	REMARK_LIBINPUT_PASSES,
	REMARK_DOUBLE_CLICK_BUTTON,
	REMARK_BRIEF_CLICKS,
	REMARK_DEBOUNCE_BOUND,
	REMARK_FEW_PRESSES,
	REMARK_NO_PRESSES,
	REMARK_COARSE_EDGES,
#endif
#ifdef REMARK_ROWS
	[REMARK_BOUNCE] = { "bounce",
		N_("The {button} button bounced (on press: {press_bounces}, on release: {release_bounces}, "
		   "clicks: {clicks}). Raise the mouse's debounce time if it has one, and retest. If the bounce "
		   "stays, clean or replace the switch."), true },
	[REMARK_DROPOUT] = { "dropout",
		N_("The {button} button let go while it was held (dropouts: {dropouts}, the longest {longest_ms} "
		   "ms). Retest with a firm finger, and on a cable if the mouse is wireless. If the dropouts "
		   "stay, clean or replace the switch."), true },
	[REMARK_LIBINPUT_HIDES] = { "libinput_hides",
		N_("libinput's own debouncing (25 ms) would hide all of these extra presses from the desktop. A "
		   "program that reads the event node, or another system, would still get them.") },
	[REMARK_LIBINPUT_PASSES] = { "libinput_passes",
		N_("libinput's own debouncing (25 ms) would let {passed} of {seen} extra presses through, to show "
		   "on the desktop as double-clicks or dropped drags.") },
	[REMARK_DOUBLE_CLICK_BUTTON] = { "double_click_button",
		N_("A button that the firmware turns into a double-click or rapid fire looks just like bounce. "
		   "If you pressed one, retest without it.") },
	[REMARK_BRIEF_CLICKS] = { "brief_clicks",
		N_("Some clicks were shorter than {bounce_ms} ms (clicks: {clicks}), which is quick for a finger. "
		   "A tap on a touchpad or a macro does that, and so does a bounce too late to join its click.") },
	[REMARK_DEBOUNCE_BOUND] = { "debounce_bound",
		N_("On the {button} button, the shortest hold was {hold_ms} ms and the shortest gap {gap_ms} ms. "
		   "The firmware let both through, so its debounce time is at most {bound_ms} ms, give or take a "
		   "poll. It may be far less.") },
	[REMARK_FEW_PRESSES] = { "few_presses",
		N_("The {button} button needs {min_presses} presses to be judged, and had {presses}. Click it "
		   "more often.") },
	[REMARK_NO_PRESSES] = { "no_presses",
		N_("No button was pressed. Click each button {min_presses} times or more.") },
	[REMARK_COARSE_EDGES] = { "coarse_edges",
		N_("Timestamps in steps of {grain_us} us cannot tell a bounce from a click. Record with "
		   "microsecond kernel times.") },
#endif
#ifdef THRESHOLD_NAMES
	THRESHOLD_BOUNCE_MS,
	THRESHOLD_DROPOUT_MS,
	THRESHOLD_DROPOUT_HOLD_MS,
	THRESHOLD_DOUBLE_CLICK_MS,
	THRESHOLD_MIN_PRESSES,
#endif
#ifdef THRESHOLD_ROWS
	[THRESHOLD_BOUNCE_MS] = { "bounce_ms", 25, 1, 100,
	                          N_("A shorter release joins two presses into one click") },
	[THRESHOLD_DROPOUT_MS] = { "dropout_ms", 80, 0, 1000,
	                           N_("The longest release that joins two long holds") },
	[THRESHOLD_DROPOUT_HOLD_MS] = { "dropout_hold_ms", 150, 100, 10000,
	                                N_("A hold is long from this length") },
	[THRESHOLD_DOUBLE_CLICK_MS] = { "double_click_ms", 400, 50, 2000,
	                                N_("Clicks that begin this close are a double-click") },
	[THRESHOLD_MIN_PRESSES] = { "min_presses", 3, 1, 1e6, N_("Presses needed to judge a button") },
#endif

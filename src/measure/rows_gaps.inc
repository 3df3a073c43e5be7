/* Rows for the tables of metrics, remarks and thresholds. */
/* clang-format off */
#ifdef METRIC_NAMES
	METRIC_GAPS_PERIOD_US,
	METRIC_GAPS_COUNT,
	METRIC_GAPS_HAND,
	METRIC_GAPS_LATE,
	METRIC_GAPS_SKIPPED,
	METRIC_GAPS_STALLS,
	METRIC_GAPS_UNEXPLAINED,
	METRIC_GAPS_OVERRUNS,
	METRIC_GAPS_SUSPENDS,
	METRIC_GAPS_SUMMED,
	METRIC_GAPS_LATE_PCT,
	METRIC_GAPS_SKIPPED_PCT,
	METRIC_GAPS_BUNCHED_PCT,
	METRIC_GAPS_PERIODIC_MS,
	METRIC_GAPS_LEVEL_SWITCHES,
	METRIC_GAPS_LINK_LIMIT_HZ,
#endif
#ifdef METRIC_ROWS
	[METRIC_GAPS_PERIOD_US] = { GAPS("period_us", N_("Period"), "us",
		N_("the usual interval in fast motion")) },
	[METRIC_GAPS_COUNT] = { GAPS("count", N_("Gaps"), "",
		N_("intervals well over the period")), .whole = true },
	[METRIC_GAPS_HAND] = { GAPS("hand", N_("Hand"), "",
		N_("it slowed, turned or rested; no fault")), .whole = true },
	[METRIC_GAPS_LATE] = { GAPS("late_reports", N_("Late reports"), "",
		N_("delayed, and the next ones caught up")), .whole = true },
	[METRIC_GAPS_SKIPPED] = { GAPS("skipped_polls", N_("Skipped polls"), "",
		N_("no report came, in steady motion")), .whole = true },
	[METRIC_GAPS_STALLS] = { GAPS("stalls", N_("Stalls"), "",
		N_("a freeze in mid-sweep, or a lifted mouse")), .whole = true },
	[METRIC_GAPS_UNEXPLAINED] = { GAPS("unexplained", N_("Unexplained"), "",
		N_("a stall or the hand; times cannot tell")), .whole = true },
	[METRIC_GAPS_OVERRUNS] = { GAPS("overruns", N_("Overruns"), "",
		N_("gaps of the reader's own making")), .whole = true },
	[METRIC_GAPS_SUSPENDS] = { GAPS("suspends", N_("Suspends"), "",
		N_("gaps in which the mouse was put to sleep")), .whole = true },
	[METRIC_GAPS_SUMMED] = { GAPS("summed_motion", N_("Motion made up"), "",
		N_("skips and stalls whose motion came after")), .whole = true },
	[METRIC_GAPS_LATE_PCT] = { GAPS("late_pct", N_("Share late"), "%",
		N_("of the intervals in fast motion")), .decimals = 2 },
	[METRIC_GAPS_SKIPPED_PCT] = { GAPS("skipped_pct", N_("Share skipped"), "%",
		N_("of the intervals in fast motion")), .decimals = 2 },
	[METRIC_GAPS_BUNCHED_PCT] = { GAPS("bunched_pct", N_("Share bunched"), "%",
		N_("of those, under half a period")), .decimals = 2 },
	[METRIC_GAPS_PERIODIC_MS] = { GAPS("periodic_ms", N_("Spikes every"), "ms",
		N_("long intervals that keep a rhythm")), .decimals = 2 },
	[METRIC_GAPS_LEVEL_SWITCHES] = { GAPS("level_switches", N_("Rate switches"), "",
		N_("from one steady rate to another")), .whole = true },
	[METRIC_GAPS_LINK_LIMIT_HZ] = { GAPS("link_limit_hz", N_("Link limit"), "Hz",
		N_("the most that this USB link polls")) },
#endif
#ifdef REMARK_NAMES
	REMARK_STALLS,
	REMARK_LATE_REPORTS,
	REMARK_SKIPPED_POLLS,
	REMARK_BUNCHED,
	REMARK_PERIODIC,
	REMARK_RATE_LEVELS,
	REMARK_LINK_CAPPED,
	REMARK_ENDPOINT_CAPPED,
	REMARK_RATE_FRACTION,
#endif
#ifdef REMARK_ROWS
	[REMARK_STALLS] = { "stalls",
		N_("The reports stopped in mid-sweep (stalls: {stalls}, the longest {longest_ms} ms). Lifting the "
		   "mouse does that too. If it stayed down, try another surface, then another cable or a nearer "
		   "receiver."), true },
	[REMARK_LATE_REPORTS] = { "late_reports",
		N_("Reports came late and the next ones caught up (late: {late_reports}, or {late_pct} %). They were "
		   "delayed, not missing. Retest on an idle machine, and on a port with no hub."), true },
	[REMARK_SKIPPED_POLLS] = { "skipped_polls",
		N_("Polls went by with no report in steady motion (skipped: {skipped_polls}, or {skipped_pct} %). Try "
		   "a port with no hub, a nearer receiver, or the next lower rate."), true },
	[REMARK_BUNCHED] = { "bunched",
		N_("The rate is about {sustained_hz} Hz and uneven: {bunched_pct} % of the reports come hard on the "
		   "heels of another. Bluetooth and remote links deliver in such bunches. Compare with a cable or "
		   "the mouse's own receiver."), true },
	[REMARK_PERIODIC] = { "periodic",
		N_("Long intervals recur every {periodic_ms} ms, as when two clocks beat or a timer on the host gets "
		   "in the way. Retest at another rate, and with monitoring programs and Wi-Fi off."), true },
	[REMARK_RATE_LEVELS] = { "rate_levels",
		N_("The rate switches between {low_hz} and {high_hz} Hz in fast motion (switches: {switches}). Turn "
		   "off the mouse's power saving or adaptive rate, charge it, and retest."), true },
	[REMARK_LINK_CAPPED] = { "link_capped",
		N_("The link runs at {link_mbps} Mbit/s, which caps the rate at {limit_hz} Hz; {wanted_hz} Hz needs "
		   "high speed. Plug the mouse straight into the machine, with no hub, KVM switch or extension."), true },
	[REMARK_ENDPOINT_CAPPED] = { "endpoint_capped",
		N_("The USB endpoint asks for only {limit_hz} polls a second, which caps the rate below the expected "
		   "{wanted_hz} Hz. Set the rate in the mouse's own software, then plug it in again."), true },
	[REMARK_RATE_FRACTION] = { "rate_fraction",
		N_("The rate is 1/{divisor} of the expected one. A link that serves only some of the polls looks like "
		   "this, and so does a lower setting. A port on another USB controller tells them apart.") },
#endif
#ifdef THRESHOLD_NAMES
	THRESHOLD_GAP_PERIODS,
	THRESHOLD_STALL_PERIODS,
	THRESHOLD_STALL_MS,
	THRESHOLD_MIN_STALLS,
	THRESHOLD_MIN_IRREGULAR,
	THRESHOLD_IRREGULAR_PCT,
	THRESHOLD_BUNCHED_PCT,
	THRESHOLD_PERIODIC_PCT,
	THRESHOLD_LEVEL_MS,
#endif
#ifdef THRESHOLD_ROWS
	[THRESHOLD_GAP_PERIODS] = { "gap_periods", 1.5, 1.25, 100,
		N_("An interval of this many periods is a gap") },
	[THRESHOLD_STALL_PERIODS] = { "stall_periods", 8, 2, 1e6,
		N_("A stall lasts this many periods at least") },
	[THRESHOLD_STALL_MS] = { "stall_ms", 10, 0, 1e6,
		N_("A stall lasts this long at least") },
	[THRESHOLD_MIN_STALLS] = { "min_stalls", 2, 1, 1e9,
		N_("This many stalls are worth a retest") },
	[THRESHOLD_MIN_IRREGULAR] = { "min_irregular", 10, 1, 1e9,
		N_("Late, skipped, bunched or recurring intervals needed for a finding") },
	[THRESHOLD_IRREGULAR_PCT] = { "irregular_pct", 2, 0, 100,
		N_("The share of late reports or skipped polls that is worth a retest") },
	[THRESHOLD_BUNCHED_PCT] = { "bunched_pct", 20, 1, 100,
		N_("The share of intervals under half a period that makes delivery bunched") },
	[THRESHOLD_PERIODIC_PCT] = { "periodic_pct", 40, 25, 100,
		N_("The share of spikes that must keep one rhythm") },
	[THRESHOLD_LEVEL_MS] = { "level_ms", 200, 10, 1000,
		N_("A rate that holds this long is a level") },
#endif
/* clang-format on */

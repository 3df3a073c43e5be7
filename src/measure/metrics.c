#include "measure/metrics.h"

#include "base/macros.h"

static const struct section_info sections[SECTION_COUNT] = {
	[SECTION_RATE] = { "rate", N_("Report rate") },
	[SECTION_GAPS] = { "gaps", N_("Gaps") },
	[SECTION_BUTTONS] = { "buttons", N_("Button"), "button" },
	[SECTION_WHEEL] = { "wheel", N_("Wheel"), "axis" },
	[SECTION_MOTION] = { "motion", N_("Motion") },
	[SECTION_LATENCY] = { "latency", N_("Latency") },
	[SECTION_KERNEL] = { "latency.kernel", N_("Latency, from the touch to the kernel's timestamp") },
	[SECTION_POWER] = { "power", N_("USB power") },
};

#define METRIC(section_, path_, label_, unit_, help_) \
	.section = (section_), .path = (path_), .label = (label_), .unit = (unit_), .help = (help_)
#define RATE(key, ...) METRIC(SECTION_RATE, "rate." key, __VA_ARGS__)
#define GAPS(key, ...) METRIC(SECTION_GAPS, "gaps." key, __VA_ARGS__)
#define BUTTON(key, ...) METRIC(SECTION_BUTTONS, "buttons.*." key, __VA_ARGS__)
#define WHEEL(key, ...) METRIC(SECTION_WHEEL, "wheel.*." key, __VA_ARGS__)
#define MOTION(key, ...) METRIC(SECTION_MOTION, "motion." key, __VA_ARGS__)
#define LATENCY(key, ...) METRIC(SECTION_LATENCY, "latency." key, __VA_ARGS__)
#define KERNEL(key, ...) METRIC(SECTION_KERNEL, "latency.kernel." key, __VA_ARGS__)
#define POWER(key, ...) METRIC(SECTION_POWER, "power." key, __VA_ARGS__)

/* clang-format off */
static const struct metric_info metrics[METRIC_COUNT] = {
	[METRIC_SUSTAINED_HZ] = { RATE("sustained_hz", N_("Sustained rate"), "Hz",
		N_("while the hand filled every poll")), .decimals = 1, .headline = true },
	[METRIC_NOMINAL_HZ] = { RATE("nominal_hz", N_("Nominal rate"), "Hz",
		N_("the standard rate that this is near")), .whole = true, .headline = true },
	[METRIC_REQUESTED_HZ] = { RATE("requested_hz", N_("Requested rate"), "Hz",
		N_("what the USB endpoint asks for")) },
	[METRIC_AVERAGE_HZ] = { RATE("average_hz", N_("Average rate"), "Hz",
		N_("over the whole run, pauses included")), .decimals = 1, .headline = true },
	[METRIC_STABILITY_PCT] = { RATE("stability_pct", N_("Stability"), "%",
		N_("how alike the 500 ms windows are")), .decimals = 2, .headline = true },
	[METRIC_LOWEST_HZ] = { RATE("lowest_500ms_hz", N_("Lowest window"), "Hz",
		N_("the slowest 500 ms")) },
	[METRIC_WINDOW_P5_HZ] = { RATE("window_p5_hz", N_("Window P5"), "Hz",
		N_("5 % of the windows are slower")) },
	[METRIC_WORST5_HZ] = { RATE("worst5_windows_hz", N_("Worst 5 % of windows"), "Hz",
		N_("their mean rate")) },
	[METRIC_PEAK_HZ] = { RATE("peak_hz", N_("Peak"), "Hz",
		N_("one bunched pair; not the mouse's rate")) },
	[METRIC_JITTER_US] = { RATE("jitter_us", N_("Jitter"), "us",
		N_("standard deviation of the intervals")), .decimals = 2 },
	[METRIC_JITTER_PCT] = { RATE("jitter_pct", N_("Relative jitter"), "%",
		N_("jitter over the mean interval")), .decimals = 2 },
	[METRIC_INTERVAL_MIN_US] = { RATE("interval_min_us", N_("Interval, shortest"), "us",
		N_("intervals leave out the pauses")), .whole = true },
	[METRIC_INTERVAL_P1_US] = { RATE("interval_p1_us", N_("Interval, P1"), "us",
		N_("1 in 100 is shorter")) },
	[METRIC_INTERVAL_MEDIAN_US] = { RATE("interval_median_us", N_("Interval, median"), "us",
		N_("half are shorter")) },
	[METRIC_INTERVAL_MEAN_US] = { RATE("interval_mean_us", N_("Interval, mean"), "us",
		N_("their sum over their number")), .decimals = 1 },
	[METRIC_INTERVAL_P95_US] = { RATE("interval_p95_us", N_("Interval, P95"), "us",
		N_("1 in 20 is longer")) },
	[METRIC_INTERVAL_P99_US] = { RATE("interval_p99_us", N_("Interval, P99"), "us",
		N_("1 in 100 is longer")) },
	[METRIC_INTERVAL_P999_US] = { RATE("interval_p999_us", N_("Interval, P99.9"), "us",
		N_("1 in 1000 is longer")) },
	[METRIC_INTERVAL_MAX_US] = { RATE("interval_max_us", N_("Interval, longest"), "us",
		N_("short of a pause")), .whole = true },
	[METRIC_LONG_INTERVALS] = { RATE("long_intervals", N_("Long intervals"), "",
		N_("well over the median, as in slow motion")), .whole = true },
	[METRIC_PAUSES] = { RATE("pauses", N_("Pauses"), "",
		N_("times the motion stopped and went on")), .whole = true },
	[METRIC_OVERRUNS] = { RATE("overruns", N_("Overruns"), "",
		N_("the reader fell behind; never the mouse")), .whole = true },
	[METRIC_SUSPENDS] = { RATE("suspends", N_("Suspends"), "",
		N_("pauses in which USB put the mouse to sleep")), .whole = true },
	[METRIC_REPORTS] = { RATE("reports", N_("Reports"), "",
		N_("those that held motion")), .whole = true, .headline = true },
	[METRIC_DURATION_S] = { RATE("duration_s", N_("Duration"), "s",
		N_("from the first report")), .decimals = 2, .headline = true },

#define METRIC_ROWS
#include "measure/rows_gaps.inc"
#include "measure/rows_buttons.inc"
#include "measure/rows_wheel.inc"
#include "measure/rows_motion.inc"
#undef METRIC_ROWS
	[METRIC_LATENCY_N] = { LATENCY("n", N_("Samples"), "",
		N_("each a touch with its click")), .whole = true, .headline = true },
	[METRIC_LATENCY_MEDIAN_MS] = { LATENCY("median_ms", N_("Median"), "ms",
		N_("half are quicker")), .decimals = 3, .headline = true },
	[METRIC_LATENCY_MEAN_MS] = { LATENCY("mean_ms", N_("Mean"), "ms",
		N_("outliers included")), .decimals = 3 },
	[METRIC_LATENCY_MIN_MS] = { LATENCY("min_ms", N_("Quickest"), "ms",
		N_("of the samples")), .decimals = 3 },
	[METRIC_LATENCY_P5_MS] = { LATENCY("p5_ms", N_("P5"), "ms",
		N_("1 in 20 is quicker")), .decimals = 3 },
	[METRIC_LATENCY_P95_MS] = { LATENCY("p95_ms", N_("P95"), "ms",
		N_("1 in 20 is slower")), .decimals = 3 },
	[METRIC_LATENCY_P99_MS] = { LATENCY("p99_ms", N_("P99"), "ms",
		N_("1 in 100 is slower")), .decimals = 3 },
	[METRIC_LATENCY_MAX_MS] = { LATENCY("max_ms", N_("Slowest"), "ms",
		N_("of the samples")), .decimals = 3 },
	[METRIC_LATENCY_SD_MS] = { LATENCY("sd_ms", N_("Deviation"), "ms",
		N_("the sample standard deviation")), .decimals = 3 },
	[METRIC_LATENCY_IQR_MS] = { LATENCY("iqr_ms", N_("IQR"), "ms",
		N_("the spread of the middle half")), .decimals = 3 },
	[METRIC_LATENCY_MAD_MS] = { LATENCY("mad_ms", N_("MAD"), "ms",
		N_("the median distance from the median")), .decimals = 3 },
	[METRIC_LATENCY_JITTER_MS] = { LATENCY("jitter_ms", N_("Jitter"), "ms",
		N_("P95 less P5")), .decimals = 3 },
	[METRIC_LATENCY_OUTLIERS] = { LATENCY("outliers", N_("Outliers"), "",
		N_("beyond 1.5 IQR; marked, and kept")), .whole = true },
	[METRIC_LATENCY_BOUND_MS] = { LATENCY("error_bound_max_ms", N_("Error bound"), "ms",
		N_("the widest of any sample, either way")), .decimals = 3 },
	[METRIC_LATENCY_FLAGGED] = { LATENCY("flagged", N_("Flagged"), "",
		N_("doubtful samples, which are kept")), .whole = true },
	[METRIC_LATENCY_MISSED] = { LATENCY("missed", N_("Missed"), "",
		N_("attempts that gave no sample")), .whole = true },
	[METRIC_LATENCY_TO_FLIP_MS] = { LATENCY("kernel_to_flip_median_ms", N_("Kernel to flip"), "ms",
		N_("median; the frame cap and vsync are in it")), .decimals = 3 },
	[METRIC_LATENCY_TO_LIGHT_MS] = { LATENCY("flip_to_light_median_ms", N_("Flip to light"), "ms",
		N_("median; scan-out, panel and sensor")), .decimals = 3 },
	[METRIC_LATENCY_FAILED_CALIBRATIONS] = { LATENCY("failed_calibrations", N_("Failed calibrations"), "",
		N_("of the light sensor")), .whole = true },

	[METRIC_KERNEL_N] = { KERNEL("n", N_("Samples"), "",
		N_("each a touch with its click")), .whole = true },
	[METRIC_KERNEL_MEDIAN_MS] = { KERNEL("median_ms", N_("Median"), "ms",
		N_("half are quicker")), .decimals = 3 },
	[METRIC_KERNEL_MEAN_MS] = { KERNEL("mean_ms", N_("Mean"), "ms",
		N_("outliers included")), .decimals = 3 },
	[METRIC_KERNEL_MIN_MS] = { KERNEL("min_ms", N_("Quickest"), "ms",
		N_("of the samples")), .decimals = 3 },
	[METRIC_KERNEL_P5_MS] = { KERNEL("p5_ms", N_("P5"), "ms",
		N_("1 in 20 is quicker")), .decimals = 3 },
	[METRIC_KERNEL_P95_MS] = { KERNEL("p95_ms", N_("P95"), "ms",
		N_("1 in 20 is slower")), .decimals = 3 },
	[METRIC_KERNEL_P99_MS] = { KERNEL("p99_ms", N_("P99"), "ms",
		N_("1 in 100 is slower")), .decimals = 3 },
	[METRIC_KERNEL_MAX_MS] = { KERNEL("max_ms", N_("Slowest"), "ms",
		N_("of the samples")), .decimals = 3 },
	[METRIC_KERNEL_SD_MS] = { KERNEL("sd_ms", N_("Deviation"), "ms",
		N_("the sample standard deviation")), .decimals = 3 },
	[METRIC_KERNEL_IQR_MS] = { KERNEL("iqr_ms", N_("IQR"), "ms",
		N_("the spread of the middle half")), .decimals = 3 },
	[METRIC_KERNEL_MAD_MS] = { KERNEL("mad_ms", N_("MAD"), "ms",
		N_("the median distance from the median")), .decimals = 3 },
	[METRIC_KERNEL_JITTER_MS] = { KERNEL("jitter_ms", N_("Jitter"), "ms",
		N_("P95 less P5")), .decimals = 3 },
	[METRIC_KERNEL_OUTLIERS] = { KERNEL("outliers", N_("Outliers"), "",
		N_("beyond 1.5 IQR; marked, and kept")), .whole = true },

	[METRIC_POWER_DEVICES] = { POWER("input_devices", N_("Input devices"), "",
		N_("those on USB")), .whole = true },
	[METRIC_POWER_AT_RISK] = { POWER("input_devices_at_risk", N_("Able to suspend"), "",
		N_("input devices that can stall after idle")), .whole = true, .headline = true },
	[METRIC_POWER_DURATION_S] = { POWER("duration_s", N_("Duration"), "s",
		N_("of the watch")), .decimals = 1, .headline = true },
	[METRIC_POWER_SUSPENDS] = { POWER("suspends", N_("Suspends"), "",
		N_("that began during it")), .whole = true },
	[METRIC_POWER_WAKEUPS] = { POWER("wakeups", N_("Wakes"), "",
		N_("leaving out those that we caused")), .whole = true, .headline = true },
	[METRIC_POWER_RESUME_MEDIAN_MS] = { POWER("resume_median_ms", N_("Resume, median"), "ms",
		N_("the kernel's resume of the device")), .decimals = 1 },
	[METRIC_POWER_RESUME_MAX_MS] = { POWER("resume_max_ms", N_("Resume, longest"), "ms",
		N_("the worst of those")), .decimals = 1, .headline = true },
	[METRIC_POWER_STALL_MAX_MS] = { POWER("with_hubs_max_ms", N_("With hubs, longest"), "ms",
		N_("from the first sleeping hub's resume")), .decimals = 1 },
	[METRIC_POWER_FIRST_REPORT_MEDIAN_MS] = { POWER("first_report_median_ms", N_("First report, median"), "ms",
		N_("from the start of the resume")), .decimals = 1 },
	[METRIC_POWER_FIRST_REPORT_MAX_MS] = { POWER("first_report_max_ms", N_("First report, latest"), "ms",
		N_("the worst of those")), .decimals = 1 },
	[METRIC_POWER_RESETS] = { POWER("resets", N_("Resets"), "",
		N_("from the kernel's log")), .whole = true },
	[METRIC_POWER_DISCONNECTS] = { POWER("disconnects", N_("Disconnects"), "",
		N_("a BMC's console makes them as people leave")), .whole = true },
	[METRIC_POWER_TEST_WAKEUPS] = { POWER("test_wakeups", N_("Test wakes"), "",
		N_("resumes started from the host")), .whole = true },
	[METRIC_POWER_TEST_MEDIAN_MS] = { POWER("test_resume_median_ms", N_("Test resume, median"), "ms",
		N_("sleeping hubs included")), .decimals = 1, .headline = true },
	[METRIC_POWER_TEST_MAX_MS] = { POWER("test_resume_max_ms", N_("Test resume, longest"), "ms",
		N_("the worst of those")), .decimals = 1 },
	[METRIC_POWER_AUTO_MOVES] = { POWER("guided.auto_moves", N_("Moves with auto"), "",
		N_("each after a rest")), .whole = true },
	[METRIC_POWER_AUTO_WAKEUPS] = { POWER("guided.auto_wakeups", N_("Wakes with auto"), "",
		N_("moves that had to wait for a resume")), .whole = true },
	[METRIC_POWER_ON_MOVES] = { POWER("guided.on_moves", N_("Moves with on"), "",
		N_("each after a rest")), .whole = true },
	[METRIC_POWER_ON_WAKEUPS] = { POWER("guided.on_wakeups", N_("Wakes with on"), "",
		N_("moves that had to wait for a resume")), .whole = true },
};
/* clang-format on */

const struct metric_info *metric_info(enum metric metric)
{
	return &metrics[metric];
}

const struct section_info *section_info(enum section section)
{
	return &sections[section];
}

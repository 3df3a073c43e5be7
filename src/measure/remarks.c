#include "measure/remarks.h"

#include <string.h>

#include "base/macros.h"

/* clang-format off */
static const struct remark_info table[REMARK_CODE_COUNT] = {
	[REMARK_BELOW_EXPECTED] = { "below_expected",
		N_("The sustained rate of {sustained_hz} Hz is below the expected {expected_hz} Hz. Check the "
		   "mouse's own setting, then try a port on the machine itself, with no hub."), true },
	[REMARK_BELOW_REQUESTED] = { "below_requested",
		N_("The USB endpoint asks for {requested_hz} polls a second and {sustained_hz} were used. "
		   "Many mice ask for more than they are set to.") },
	[REMARK_HAND_PAUSED] = { "hand_paused",
		N_("The motion paused or slowed, and a mouse with nothing to say sends nothing. Pauses of the "
		   "hand lower the average and the stability, and raise the jitter: go by the sustained rate.") },
	[REMARK_MOVE_FASTER] = { "move_faster",
		N_("There was too little fast motion to tell the rate. Move faster, in wide circles.") },
	[REMARK_TOO_SHORT] = { "too_short",
		N_("A rate test needs {min_duration_s} s and {min_reports} reports. Keep moving for longer.") },
	[REMARK_COARSE_CLOCK] = { "coarse_clock",
		N_("The timestamps are too coarse for these intervals: steps of {grain_us} us, and {zero_pct} % "
		   "of the intervals are zero. Record with microsecond kernel times.") },
	[REMARK_OVERRUN] = { "overrun",
		N_("The reader fell behind and the kernel threw reports away (overruns: {overruns}). That is "
		   "not the mouse's doing. Retest on a quieter machine, or as root for real-time priority.") },
	[REMARK_UNPLUGGED] = { "unplugged",
		N_("The mouse went away during the run. What arrived before that is kept.") },
	[REMARK_TIME_BACKWARDS] = { "time_backwards",
		N_("Time goes backwards in the data (steps: {steps}). The intervals across that are left out.") },
	[REMARK_CRASHED] = { "crashed",
		N_("The program ended before the run did. These figures come from what it had stored.") },
	[REMARK_NO_INPUT] = { "no_input", N_("Nothing arrived from the mouse.") },
	[REMARK_NO_MOTION] = { "no_motion", N_("Buttons or the wheel reported, but there was no motion.") },
	[REMARK_TIMES_ONLY] = { "times_only",
		N_("The data holds times only, so every report counts as fast motion, and a slow hand would look "
		   "like a slow mouse.") },
	[REMARK_FILE_WARNING] = { "file_warning", N_("Warning: {warning}") },
	[REMARK_OTHER_READERS] = { "other_readers",
		N_("The device is also open in {programs}. A program that grabs it keeps every report to itself.") },
	[REMARK_SUSPENDED] = { "suspended",
		N_("USB power management suspended the mouse while it rested (pauses: {suspends}, the longest "
		   "{longest_ms} ms). Such a gap ends only when the resume is over. 'mousebench power' has the fix.") },
	[REMARK_CAN_SUSPEND] = { "can_suspend",
		N_("{name} ({product}) is suspended when idle, so its next input has to wait for a resume."), true },
	[REMARK_NO_USB_INPUT] = { "no_usb_input",
		N_("No USB input device was found. A BMC attaches its own only while a console is open.") },
	[REMARK_POLICY_UNKNOWN] = { "policy_unknown",
		N_("The power policy of {name} ({product}) cannot be read.") },
	[REMARK_WOKE] = { "woke",
		N_("{name} ({product}) was asleep when it was needed (wakes: {wakes})."), true },
	[REMARK_RESET] = { "reset",
		N_("{name} ({product}) was reset (resets: {resets}). Try another cable or port."), true },
	[REMARK_DISCONNECTED] = { "disconnected",
		N_("{name} ({product}) went away (disconnects: {disconnects}). That is no stall: KVM switches and "
		   "BMC consoles detach their devices.") },
	[REMARK_SAMPLED] = { "sampled",
		N_("Without tracefs ({reason}), sysfs was sampled. That proves suspends and wakes, but cannot time "
		   "them, and several between two samples count as one.") },
	[REMARK_TRACE_LOST] = { "trace_lost",
		N_("The kernel dropped trace events, so some wakes may be missing.") },
	[REMARK_NEVER_SUSPENDED] = { "never_suspended",
		N_("{name} did not suspend when it was allowed to. Something keeps it awake: input, a held button, "
		   "or a program that has open a device with no remote wakeup.") },
	[REMARK_TEST_FAILED] = { "test_failed", N_("The wake test failed: {cause}."), true },
	[REMARK_TEST_UNFINISHED] = { "test_unfinished",
		N_("The test ended early, after {done} of {wanted} cycles.") },
	[REMARK_MISALIGNED] = { "click_before_touch",
		N_("The click came before the touch (samples: {samples}), so the tip meets the tape too late. "
		   "Those samples are flagged and kept. Align the tip, and measure again."), true },
	[REMARK_OUT_OF_RANGE] = { "out_of_range",
		N_("Some samples are flagged and kept (samples: {samples}): they lie outside the range that the "
		   "firmware accepts, or are so late that they may belong to a later touch.") },
	[REMARK_NO_CLICKS] = { "no_clicks",
		N_("Neither a touch nor a click arrived. 'mousebench doctor --probe' checks the rig.") },
	[REMARK_FEW_SAMPLES] = { "few_samples",
		N_("A latency test needs {min_samples} samples at least.") },
	[REMARK_PROBE_LOST] = { "probe_lost",
		N_("The probe went away during the run. The samples before that are kept.") },
	[REMARK_UNCALIBRATED] = { "uncalibrated",
		N_("The probe's calibration failed, so it subtracted its default of 500 us."), true },
	[REMARK_OLD_FIRMWARE] = { "old_firmware",
		N_("Firmware 1.x times the way to this program and back, less {calibration_us} us from its "
		   "calibration, and gives no error bound. 'mousebench flash' loads 2.0.") },
	[REMARK_LIGHT_UNCALIBRATED] = { "light_calibration_failed",
		N_("The light sensor read {dark} on black and {bright} on white, and needs them {separation} apart. "
		   "Uncover it, aim it at the target, and shield it from the room's light."), true },
	[REMARK_FLICKER] = { "backlight_flicker",
		N_("The backlight flickers: white swings by {flicker} counts, which makes the time of the light "
		   "uncertain. Turn the monitor's brightness up and its strobing off."), true },
	[REMARK_INVERTED_SENSOR] = { "inverted_sensor",
		N_("This light sensor reads lower in more light. The calibration allows for that.") },
	[REMARK_REMOTE_TARGET] = { "remote_target",
		N_("The target was a terminal over SSH, so the network and the remote terminal are in the figure.") },
	[REMARK_PHOTORESISTOR] = { "photoresistor",
		N_("A photoresistor takes milliseconds to answer, and drifts. Use these figures to compare one "
		   "set-up with itself, not as absolute times.") },
	[REMARK_FLASH_ANIMATION] = { "flash_animation",
		N_("A flash includes the other program's own animation.") },
#define REMARK_ROWS
#include "measure/rows_gaps.inc"
#include "measure/rows_buttons.inc"
#include "measure/rows_wheel.inc"
#include "measure/rows_motion.inc"
#undef REMARK_ROWS
};
/* clang-format on */

const struct remark_info *remark_info(enum remark_code code)
{
	return &table[code];
}

const struct remark_info *remark_info_by_code(const char *code)
{
	for (size_t i = 0; i < ARRAY_LEN(table); i++) {
		if (strcmp(table[i].code, code) == 0)
			return &table[i];
	}
	return NULL;
}

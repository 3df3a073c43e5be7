/* Whatever the finger, the mouse or the port does, no sample is made up and the next click is measured. */
#include "base/macros.h"
#include "base/random.h"
#include "support/probe_rig.h"
#include "support/unit.h"

#define MS US_PER_MS
#define SETTLE_US (8 * US_PER_S)

/* One of each kind: without rearming, with it, and with stamps. */
static const int versions[] = { FIRMWARE(1, 1), FIRMWARE(1, 5), FIRMWARE(2, 0) };

/* What a fault may leave behind. */
struct toll {
	size_t samples;
	unsigned misses[MISS_COUNT];
};

static void assert_misses(const struct probe_rig *rig, const struct toll *toll)
{
	for (enum latency_miss miss = 0; miss < MISS_COUNT; miss++)
		if (rig->latency.misses[miss] != toll->misses[miss])
			fail_msg("firmware %d: %u misses of kind %s, not %u", rig->status->firmware,
			         rig->latency.misses[miss], latency_miss_term(miss)->key, toll->misses[miss]);
}

/* A good click, the fault, and another good click. */
static void survive_on(int firmware, void (*fault)(struct probe_rig *rig), struct toll toll)
{
	struct probe_rig *rig = probe_rig_ready(firmware);

	probe_rig_click(rig, 5 * MS);
	assert_last_sample(rig, 1, 5 * MS);
	fault(rig);
	probe_rig_run(rig, SETTLE_US);
	probe_rig_click(rig, 13 * MS);
	assert_last_sample(rig, toll.samples + 2, 13 * MS);
	assert_misses(rig, &toll);
	probe_rig_free(rig);
}

static void survive(void (*fault)(struct probe_rig *rig), struct toll toll)
{
	for (size_t v = 0; v < ARRAY_LEN(versions); v++)
		survive_on(versions[v], fault, toll);
}

static void begin_touch(struct probe_rig *rig)
{
	probe_rig_touch(rig);
	probe_rig_run(rig, 3 * MS);
	assert_int_equal(rig->status->state, SESSION_PENDING);
}

static void click_alone(struct probe_rig *rig)
{
	probe_rig_press(rig, 0, RIG_HOLD_US);
}

TEST(a_click_with_no_touch)
{
	survive(click_alone, (struct toll){ .misses[MISS_NO_TOUCH] = 1 });
}

TEST(a_touch_with_no_click)
{
	survive(probe_rig_touch, (struct toll){ .misses[MISS_NO_CLICK] = 1 });
}

/* The busy probe does not report the second touch, so nothing tells this from a very slow click. */
static void touch_twice(struct probe_rig *rig)
{
	probe_rig_touch(rig);
	probe_rig_run(rig, 400 * MS);
	probe_rig_click(rig, 5 * MS);
	assert_last_sample(rig, 2, 405 * MS);
	assert_int_equal(rig->latency.samples[1].flag, LATENCY_OUT_OF_RANGE);
}

TEST(a_click_long_after_its_touch_is_flagged)
{
	survive(touch_twice, (struct toll){ .samples = 1 });
}

static void other_buttons(struct probe_rig *rig)
{
	begin_touch(rig);
	probe_rig_report(rig, MS,
	                 (struct report){ .pressed = 2, .released = 1, .dx = 3, .flags = REPORT_MOTION });
}

TEST(only_a_left_press_is_a_click)
{
	survive(other_buttons, (struct toll){ .misses[MISS_NO_CLICK] = 1 });
}

static void stale_click(struct probe_rig *rig)
{
	probe_rig_press(rig, 0, RIG_HOLD_US);
	probe_rig_run(rig, 250 * MS);
	probe_rig_click(rig, 8 * MS);
	assert_last_sample(rig, 2, 8 * MS);
}

TEST(an_old_click_is_not_matched)
{
	survive(stale_click, (struct toll){ .samples = 1, .misses[MISS_NO_TOUCH] = 1 });
}

static void early_click(struct probe_rig *rig)
{
	probe_rig_press(rig, 0, RIG_HOLD_US);
	probe_rig_run(rig, 6 * MS);
	probe_rig_touch(rig);
	probe_rig_run(rig, 300 * MS);
	assert_int_equal(rig->latency.count, 2);
	assert_int_equal(rig->latency.samples[1].flag, LATENCY_CLICK_BEFORE_TOUCH);
	if (rig->status->firmware >= FIRMWARE(2, 0))
		assert_last_sample(rig, 2, -6 * MS);
}

TEST(a_click_before_the_touch_is_kept_and_flagged)
{
	survive(early_click, (struct toll){ .samples = 1 });
}

static void bounce_tip(struct probe_rig *rig, int edges)
{
	for (int i = 0; i < edges; i++) {
		simulator_touch(rig->simulator, 400, rig->now_us);
		probe_rig_run(rig, MS);
	}
}

static void tip_bounces_as_it_lands(struct probe_rig *rig)
{
	probe_rig_press(rig, 8 * MS, RIG_HOLD_US);
	bounce_tip(rig, 5);
	probe_rig_touch(rig);
	probe_rig_run(rig, 300 * MS);
	assert_last_sample(rig, 2, 8 * MS);
}

TEST(a_tip_that_bounces_as_it_lands_gives_one_sample)
{
	survive(tip_bounces_as_it_lands, (struct toll){ .samples = 1 });
}

/* Firmware without rearming takes this for a touch, which must not be paired with the next click. */
TEST(a_tip_that_bounces_as_it_lifts_gives_no_sample)
{
	for (size_t v = 0; v < ARRAY_LEN(versions); v++) {
		struct probe_rig *rig = probe_rig_ready(versions[v]);

		probe_rig_touch(rig);
		probe_rig_press(rig, 8 * MS, RIG_HOLD_US);
		probe_rig_run(rig, RIG_HOLD_US + MS);
		bounce_tip(rig, 3);
		probe_rig_run(rig, 400 * MS);
		probe_rig_click(rig, 11 * MS);
		probe_rig_run(rig, SETTLE_US);
		if (rig->latency.count > 1 || versions[v] >= FIRMWARE(1, 3))
			assert_last_sample(rig, 2, 11 * MS);
		else
			assert_last_sample(rig, 1, 8 * MS);
		assert_int_equal(rig->latency.misses[MISS_BOUNCE], versions[v] < FIRMWARE(1, 3));
		probe_rig_free(rig);
	}
}

/* The next touch comes within 200 ms of the last bounce, which could pass for its early click. */
TEST(a_switch_that_bounces_gives_one_sample)
{
	for (size_t v = 1; v < ARRAY_LEN(versions); v++) {
		struct probe_rig *rig = probe_rig_ready(versions[v]);

		probe_rig_touch(rig);
		probe_rig_press(rig, 8 * MS, MS);
		probe_rig_press(rig, 10 * MS, 50 * MS);
		probe_rig_press(rig, 63 * MS, MS);
		probe_rig_run(rig, 180 * MS);
		assert_last_sample(rig, 1, 8 * MS);
		probe_rig_click(rig, 11 * MS);
		assert_last_sample(rig, 2, 11 * MS);
		assert_int_equal(rig->latency.misses[MISS_NO_TOUCH], 0);
		probe_rig_free(rig);
	}
}

/* After an overrun, libevdev makes up the press that it missed, at the wrong time. */
static void overrun(struct probe_rig *rig)
{
	begin_touch(rig);
	probe_rig_report(rig, 20 * MS, (struct report){ .kind = REPORT_OVERRUN });
	probe_rig_report(rig, 21 * MS, (struct report){ .pressed = 1, .flags = REPORT_PARTIAL });
	probe_rig_report(rig, 60 * MS, (struct report){ .released = 1 });
}

TEST(an_overrun_voids_the_touch)
{
	survive(overrun, (struct toll){ .misses[MISS_OVERRUN] = 1 });
}

static void mouse_leaves(struct probe_rig *rig)
{
	begin_touch(rig);
	probe_rig_report(rig, MS, (struct report){ .kind = REPORT_UNPLUG });
}

TEST(the_mouse_is_unplugged_during_a_touch)
{
	survive(mouse_leaves, (struct toll){ .misses[MISS_UNPLUG] = 1 });
}

TEST(the_probe_is_unplugged_during_a_touch)
{
	for (size_t v = 0; v < ARRAY_LEN(versions); v++) {
		struct probe_rig *rig = probe_rig_ready(versions[v]);

		probe_rig_click(rig, 5 * MS);
		begin_touch(rig);
		session_hang_up(rig->session);
		assert_int_equal(rig->latency.count, 1);
		assert_misses(rig, &(struct toll){ .misses[MISS_UNPLUG] = 1 });
		probe_rig_free(rig);
	}
}

static void reboot_during_touch(struct probe_rig *rig)
{
	begin_touch(rig);
	simulator_reboot(rig->simulator, rig->now_us);
	probe_rig_press(rig, 5 * MS, RIG_HOLD_US);
}

TEST(a_reboot_during_a_touch_is_followed_by_a_new_calibration)
{
	survive(reboot_during_touch, (struct toll){ .misses[MISS_REBOOT] = 1 });
}

static void reboot(struct probe_rig *rig)
{
	simulator_reboot(rig->simulator, rig->now_us);
	probe_rig_run(rig, SETTLE_US);
	assert_int_equal(rig->status->oled, OLED_PRESENT);
	assert_int_equal(rig->status->test_mode, rig->status->firmware >= FIRMWARE(1, 3));
}

TEST(a_reboot_between_touches_costs_nothing)
{
	survive(reboot, (struct toll){ 0 });
}

TEST(a_reboot_at_any_point_of_the_preparation)
{
	for (size_t v = 0; v < ARRAY_LEN(versions); v++) {
		for (int64_t at_us = 50; at_us < 2 * US_PER_S; at_us += at_us / 2) {
			struct simulator_setup setup = { versions[v], .up_us = RIG_UP_US,
				                         .down_us = RIG_DOWN_US };
			struct probe_rig *rig = probe_rig_new(&setup, true);

			probe_rig_run(rig, at_us);
			simulator_reboot(rig->simulator, rig->now_us);
			probe_rig_run(rig, SETTLE_US);
			probe_rig_start(rig);
			probe_rig_click(rig, 5 * MS);
			assert_last_sample(rig, 1, 5 * MS);
			probe_rig_free(rig);
		}
	}
}

static void answer_is_lost(struct probe_rig *rig)
{
	begin_touch(rig);
	rig->cut = true;
	probe_rig_press(rig, 2 * MS, RIG_HOLD_US);
	probe_rig_run(rig, 4 * US_PER_S);
	rig->cut = false;
}

TEST(an_answer_that_is_lost)
{
	survive_on(FIRMWARE(1, 1), answer_is_lost, (struct toll){ .misses[MISS_TIMEOUT] = 1 });
	survive_on(FIRMWARE(1, 5), answer_is_lost, (struct toll){ .misses[MISS_TIMEOUT] = 1 });
}

static void noise(struct probe_rig *rig)
{
	probe_rig_inject(
		rig, "\xff\xfe\x1b[2J\r\n\r\n\nNEW_THING:7\r\nLAT:\r\nTRIGGER\r\nTRIG:12\r\nLIGHT:99999\r\n"
		     "LAT:4.000,min:4.000,max:4.000,avg:4.000,n:1\r\nDROP:OUT_OF_RANGE:1.000\r\n"
		     "SYNC:80,000000000001,0000\r\nBTN3:PRESS\r\nP\r\nCALIB_OK:9999,samples:50\r\n");
	assert_contains(rig->received_log, "NEW_THING:7\n");
	assert_in_range(rig->status->light + 1, 0, 1024);
	assert_int_not_equal(rig->status->calibration_us, 9999);
}

TEST(noise_and_lines_out_of_turn_are_only_logged)
{
	survive(noise, (struct toll){ 0 });
}

TEST(a_mangled_figure_is_no_sample)
{
	static const char *const lines[] = {
		"LAT:\r\n",
		"LAT:1\r\n",
		"LAT:nan,min:1.000,max:1.000,avg:1.000,n:1\r\n",
		"LAT:1e9,min:1.000,max:1.000,avg:1.000,n:1\r\n",
		"LAT:1LAT:2.000,min:1.000,max:1.000,avg:1.000,n:1\r\n",
		"LAT:99999.000,min:1.000,max:1.000,avg:1.000,n:1\r\n",
		"DROP:OUT_OF_RANGE:\r\n",
		"DROP:OUT_OF_RANGE:1\r\n",
		"DROP:OUT_OF_RANGE:inf\r\n",
	};

	for (size_t i = 0; i < ARRAY_LEN(lines); i++) {
		struct probe_rig *rig = probe_rig_ready(FIRMWARE(1, 5));

		begin_touch(rig);
		probe_rig_press(rig, 0, RIG_HOLD_US);
		probe_rig_run(rig, RIG_READ_DELAY_US);
		rig->cut = true;
		probe_rig_inject(rig, lines[i]);
		probe_rig_run(rig, SETTLE_US);
		if (rig->latency.count > 0)
			fail_msg("a sample came of %s", lines[i]);
		assert_misses(rig, &(struct toll){ .misses[MISS_TIMEOUT] = 1 });
		probe_rig_free(rig);
	}
}

static void half_line(struct probe_rig *rig)
{
	probe_rig_inject(rig, "LAT:12.3");
}

TEST(half_a_line_does_not_spoil_a_later_one)
{
	survive(half_line, (struct toll){ 0 });
}

static void endless_line(struct probe_rig *rig)
{
	for (int i = 0; i < 100000; i++)
		probe_rig_inject(rig, "TRIG");
	probe_rig_inject(rig, "\r\n");
}

TEST(an_endless_line_is_no_message)
{
	survive(endless_line, (struct toll){ 0 });
}

TEST(bytes_may_be_split_anywhere)
{
	for (size_t v = 0; v < ARRAY_LEN(versions); v++) {
		for (size_t size = 1; size <= 30; size++) {
			struct simulator_setup setup = { versions[v], .up_us = RIG_UP_US,
				                         .down_us = RIG_DOWN_US };
			struct probe_rig *rig = probe_rig_new(&setup, true);

			rig->piece_size = size;
			probe_rig_start(rig);
			probe_rig_click(rig, 12345);
			assert_last_sample(rig, 1, 12345);
			probe_rig_free(rig);
		}
	}
}

static void assert_is_left_alone(const char *chatter)
{
	struct probe_rig *rig = probe_rig_new(&(struct simulator_setup){ FIRMWARE(1, 5) }, true);

	rig->cut = true;
	session_set_measuring(rig->session, true, rig->now_us);
	for (int i = 0; i < 600; i++) {
		if (i == 300) {
			assert_int_equal(rig->status->state, SESSION_SILENT);
			assert_in_range(rig->sent_total, 1, 30);
			rig->sent_total = 0;
		}
		probe_rig_press(rig, 0, MS);
		probe_rig_run(rig, 100 * MS);
		probe_rig_inject(rig, chatter);
	}
	assert_int_equal(rig->sent_total, 0);
	assert_int_equal(rig->latency.count, 0);
	probe_rig_free(rig);
}

TEST(a_silent_or_a_wrong_device_is_left_alone)
{
	assert_is_left_alone("");
	assert_is_left_alone("$GPGGA,123519,4807.038,N*47\r\n");
	assert_is_left_alone("no newline, ever ");
	assert_is_left_alone("READY\r\nRESET\r\nLIGHT:5\r\n");
}

/* Another program sent `bytes`, perhaps saw a touch, and went away. */
static void assert_takes_over(int firmware, const char *bytes, bool touched)
{
	struct simulator_setup setup = { firmware, .up_us = RIG_UP_US, .down_us = RIG_DOWN_US };
	struct probe_rig *rig = probe_rig_new(&setup, true);
	uint8_t flushed[1024];

	simulator_write(rig->simulator, (const uint8_t *)bytes, strlen(bytes), rig->now_us);
	rig->now_us += 100 * MS;
	if (touched)
		probe_rig_touch(rig);
	rig->now_us += 10 * MS;
	simulator_read(rig->simulator, flushed, sizeof(flushed), rig->now_us);
	probe_rig_start(rig);
	probe_rig_click(rig, 5 * MS);
	assert_last_sample(rig, 1, 5 * MS);
	assert_int_equal(probe_rig_misses(rig), 0);
	probe_rig_free(rig);
}

TEST(a_probe_that_another_program_left_busy)
{
	for (size_t v = 0; v < ARRAY_LEN(versions); v++) {
		assert_takes_over(versions[v], "C", false);
		assert_takes_over(versions[v], "CR", false);
		assert_takes_over(versions[v], "T", false);
		assert_takes_over(versions[v], "T", true);
		assert_takes_over(versions[v], "U", true);
	}
}

TEST(clicking_from_the_start_does_not_hold_up_the_preparation)
{
	for (size_t v = 1; v < ARRAY_LEN(versions); v++) {
		for (int64_t first_us = 0; first_us < 110 * MS; first_us += 499) {
			struct simulator_setup setup = { versions[v], .up_us = RIG_UP_US,
				                         .down_us = RIG_DOWN_US };
			struct probe_rig *rig = probe_rig_new(&setup, true);

			probe_rig_run(rig, first_us);
			for (int i = 0; i < 6; i++)
				probe_rig_click(rig, 5 * MS);
			assert_int_equal(rig->status->state, SESSION_READY);
			probe_rig_start(rig);
			probe_rig_click(rig, 7 * MS);
			assert_last_sample(rig, 1, 7 * MS);
			probe_rig_free(rig);
		}
	}
}

TEST(test_mode_left_on_by_another_program_is_ended)
{
	struct probe_rig *rig = probe_rig_new(&(struct simulator_setup){ FIRMWARE(1, 5) }, true);
	uint8_t flushed[64];

	simulator_write(rig->simulator, (const uint8_t *)"T", 1, rig->now_us);
	rig->now_us += US_PER_S;
	simulator_read(rig->simulator, flushed, sizeof(flushed), rig->now_us);
	probe_rig_run(rig, SETTLE_US);
	assert_contains(rig->received_log, "TESTMODE:OFF\n");
	probe_rig_free(rig);
}

/* Pieces of real lines, among random bytes. */
static void inject_rubbish(struct probe_rig *rig, struct random *random)
{
	static const char *const pieces[] = {
		"\r\n",
		"\r\n",
		"\r\n",
		"TRIG",
		"LAT:",
		"SYNC:",
		"DROP:OUT_OF_RANGE:",
		"CALIB_OK:",
		"LIGHT:",
		"REARM",
		"ARMED",
		"AWAIT",
		"P",
		":",
		",",
		"-",
		"4.125",
		"ffffffffffff",
		"99999999999999999999",
	};
	uint8_t byte = (uint8_t)random_next(random);

	if (random_chance(random, 0.2))
		session_receive(rig->session, &byte, 1, rig->now_us);
	else
		probe_rig_inject(rig, pieces[random_below(random, ARRAY_LEN(pieces))]);
}

TEST(random_bytes_give_no_sample)
{
	for (uint64_t seed = 0; seed < 30; seed++) {
		struct probe_rig *rig = probe_rig_ready(versions[seed % ARRAY_LEN(versions)]);
		struct random random = { seed };

		for (int i = 0; i < 3000; i++) {
			inject_rubbish(rig, &random);
			probe_rig_run(rig, random_below(&random, 5000));
		}
		probe_rig_inject(rig, "\r\n");
		probe_rig_run(rig, SETTLE_US);
		probe_rig_click(rig, 5 * MS);
		assert_last_sample(rig, 1, 5 * MS);
		probe_rig_free(rig);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_click_with_no_touch),
		cmocka_unit_test(a_touch_with_no_click),
		cmocka_unit_test(a_click_long_after_its_touch_is_flagged),
		cmocka_unit_test(only_a_left_press_is_a_click),
		cmocka_unit_test(an_old_click_is_not_matched),
		cmocka_unit_test(a_click_before_the_touch_is_kept_and_flagged),
		cmocka_unit_test(a_tip_that_bounces_as_it_lands_gives_one_sample),
		cmocka_unit_test(a_tip_that_bounces_as_it_lifts_gives_no_sample),
		cmocka_unit_test(a_switch_that_bounces_gives_one_sample),
		cmocka_unit_test(an_overrun_voids_the_touch),
		cmocka_unit_test(the_mouse_is_unplugged_during_a_touch),
		cmocka_unit_test(the_probe_is_unplugged_during_a_touch),
		cmocka_unit_test(a_reboot_during_a_touch_is_followed_by_a_new_calibration),
		cmocka_unit_test(a_reboot_between_touches_costs_nothing),
		cmocka_unit_test(a_reboot_at_any_point_of_the_preparation),
		cmocka_unit_test(an_answer_that_is_lost),
		cmocka_unit_test(noise_and_lines_out_of_turn_are_only_logged),
		cmocka_unit_test(a_mangled_figure_is_no_sample),
		cmocka_unit_test(half_a_line_does_not_spoil_a_later_one),
		cmocka_unit_test(an_endless_line_is_no_message),
		cmocka_unit_test(bytes_may_be_split_anywhere),
		cmocka_unit_test(a_silent_or_a_wrong_device_is_left_alone),
		cmocka_unit_test(a_probe_that_another_program_left_busy),
		cmocka_unit_test(clicking_from_the_start_does_not_hold_up_the_preparation),
		cmocka_unit_test(test_mode_left_on_by_another_program_is_ended),
		cmocka_unit_test(random_bytes_give_no_sample),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The logs of MouseTester and MousePlotter, and what our own CSV and evemu files add to the plain ones. */
#include "formats_fixture.h"

#define HEADER "xCount,yCount,Time (ms)"
#define TABLE HEADER "\n3,-1,0.125\n0,0,1\n-12,40,1500.375\n"
#define PLOTTER_TABLE                            \
	"xCount,yCount,eventTime (ms),userTime " \
	"(ms)\n3,1,0.125000,0.160000\n0,0,1.000000,1.900000\n-12,-40,1500.375000,1501.000000\n"
#define OUR_HEADER "time_s,dx,dy,wheel,hwheel,wheel_hires,hwheel_hires,pressed,released,mark\n"

static struct recording_info assert_is_sample(const char *text, const char *format, size_t warnings)
{
	struct outcome outcome = read_text(text);

	assert_read(outcome, 3, warnings);
	assert_string_equal(outcome.info.format, format);
	assert_report(&outcome.reports[0], 125, 3, 1, REPORT_MOTION);
	assert_report(&outcome.reports[1], 1000, 0, 0, 0);
	assert_report(&outcome.reports[2], 1500375, -12, -40, REPORT_MOTION);
	return outcome.info;
}

TEST(mousetester_counts_y_upwards_on_its_own_clock)
{
	struct recording_info info = assert_is_sample("Viper, rear port\r\n1600\r\n" TABLE, "mousetester", 0);

	assert_int_equal(info.stamper, STAMPER_PROGRAM);
	assert_string_equal(info.device.name, "Viper, rear port");
	assert_near(info.dpi, 1600, 0);
	assert_string_equal(assert_is_sample("MouseTester\n400\n" TABLE, "mousetester", 0).device.name, "");
	assert_string_equal(assert_is_sample("1000\n400\n" TABLE, "mousetester", 0).device.name, "1000");
	assert_near(assert_is_sample(TABLE, "mousetester", 0).dpi, 0, 0);
}

TEST(the_title_reads_as_locales_and_spreadsheets_write_it)
{
	static const char *const titles[] = {
		"A \"B\"\n812,5\n",
		"A \"B\"\n812.5\n",
		"A \"B\";;\n812,5;;\n;;\n",
		"Monday\nA \"B\"\n\n812,5\nValues\n",
		"\"A \"\"B\"\"\",\"\"\n\"812,5\",\"\"\n",
		"\"\",\"A \"\"B\"\"\"\n,,812.5\n",
	};

	for (size_t i = 0; i < ARRAY_LEN(titles); i++) {
		char text[256];

		TEXT_FORMAT(text, "%s" TABLE, titles[i]);

		struct recording_info info = assert_is_sample(text, "mousetester", 0);

		assert_string_equal(info.device.name, "A \"B\"");
		assert_near(info.dpi, 812.5, 0);
	}

	struct recording_info info = assert_is_sample("A\n1,600\n" TABLE, "mousetester", 1);

	assert_contains(info.warnings[0], "'1,600'");
	assert_near(info.dpi, 0, 0);
	assert_near(assert_is_sample("A\n0\n" TABLE, "mousetester", 0).dpi, 0, 0);
}

TEST(old_logs_have_decimal_commas_between_commas)
{
	assert_is_sample("A\n400\n" HEADER "\n3,-1,0,125\n0,0,1\n-12,40,1500,375\n", "mousetester", 0);
	assert_is_sample("A\n400\n" HEADER ",buttonflags\n3,-1,0,125,0\n0,0,1,2\n-12,40,1500,375,0\n",
	                 "mousetester", 0);
	assert_is_sample("TIME (MS);YCOUNT;XCOUNT;note\n0,125;-1;3;a\n1;0;0;\n1500,375;40;-12;\n",
	                 "mousetester", 0);
	assert_refused(read_text(HEADER "\n3,-1,0.125\n3,-1,12,345\n"), "line 3");
}

TEST(button_flags_become_edges)
{
	static const int pressed[] = { 1, 0, 2, 4, 8, 16, 0, 0 }, released[] = { 0, 1, 4, 2, 16, 8, 0, 0 };
	struct outcome outcome = read_text(HEADER ",buttonflags\n0,0,1,1\n0,0,2,2\n0,0,3,36\n0,0,4,24\n0,0,5,"
	                                          "576\n0,0,6,384\n0,0,7,1024\n0,0,8,1024\n");

	assert_read(outcome, 8, 1);
	assert_contains(outcome.info.warnings[0], "the wheel is not measured");
	for (size_t i = 0; i < outcome.count; i++) {
		assert_int_equal(outcome.reports[i].pressed, pressed[i]);
		assert_int_equal(outcome.reports[i].released, released[i]);
	}
	assert_refused(read_text(HEADER ",buttonflags\n0,0,1,4096\n"),
	               "line 2: '4096' in column buttonflags");
	assert_survives_cuts("A\n400\n" HEADER ",buttonflags\n3,1,0.125,16\n13,1,10.250,16\n", "3,1,0.1");
	assert_survives_mutation("\"A\"\n400\n" TABLE, 5);
}

TEST(mouseplotter_counts_y_downwards_and_has_the_kernels_times)
{
	struct recording_info info =
		assert_is_sample("G502 (MousePlotter Linux)\n800\n" PLOTTER_TABLE, "mouseplotter", 0);

	assert_int_equal(info.stamper, STAMPER_KERNEL);
	assert_string_equal(info.device.name, "G502");
	assert_near(info.dpi, 0, 0); /* its logger always writes 800 */
	assert_near(
		assert_is_sample("G502 (MousePlotter Linux)\n1600\n" PLOTTER_TABLE, "mouseplotter", 0).dpi,
		1600, 0);
	assert_survives_cuts(PLOTTER_TABLE, "3,1,0.1");
}

TEST(mouseplotter_on_windows_may_fall_back_on_its_own_clock)
{
#define SOURCES "xCount,yCount,eventTime (ms),userTime (ms),timestampSource\n1,1,0.0,0.1,interrupt\n"
	assert_int_equal(read_text(SOURCES "1,1,1.0,1.1,completion\n").info.stamper, STAMPER_KERNEL);
	assert_int_equal(read_text(SOURCES "1,1,1.0,1.0,raw\n").info.stamper, STAMPER_PROGRAM);
	assert_int_equal(assert_is_sample("G502 (MousePlotter Windows)\n800\n" HEADER
	                                  "\n3,1,0.125\n0,0,1\n-12,-40,1500.375\n",
	                                  "mouseplotter", 0)
	                         .stamper,
	                 STAMPER_PROGRAM);
}

TEST(our_csv_has_wheels_buttons_and_marks)
{
	struct outcome outcome =
		read_text(OUR_HEADER "0.000001,4,10,0,0,0,0,0,0,7\n0.000002,0,0,-1,2,-120,240,5,32768,0\n"
	                             "0.000003,0,0,0,0,0,0,0,0,1\n0.000004,3,0,,,,,,,\n0.000005,3,0,,,,,,,"
	                             "\n2.5,0,0,0,0,0,0,0,0,3\n");
	const struct report *reports = outcome.reports;

	assert_read(outcome, 5, 0);
	assert_true(reports[0].kind == REPORT_PHASE && reports[0].dx == 4 && reports[0].dy == 10 &&
	            !reports[0].flags);
	assert_true(reports[1].wheel == -1 && reports[1].hwheel == 2 && reports[1].wheel_hires == -120 &&
	            reports[1].hwheel_hires == 240);
	assert_true(reports[1].pressed == 5 && reports[1].released == 32768);
	assert_int_equal(reports[2].kind, REPORT_OVERRUN);
	assert_report(&reports[3], 4, 3, 0, REPORT_MOTION | REPORT_PARTIAL);
	assert_report(&reports[4], 5, 3, 0, REPORT_MOTION);
	assert_int_equal(outcome.info.last_event_us, 2500000);
	assert_int_equal(read_text("pressed,dy,dx,time_s\n1,0,0,0.5\n").last.pressed, 1);
	assert_read(read_text("time_s,dx,dy,mark\n0.1,1,1,0\n0.2,4,10,"), 1, 1);
	assert_refused(read_text("time_s,dx,dy,mark\n0,0,0,99\n"), "'99' in column mark");
	assert_refused(read_text("time_s,dx,dy,pressed\n0,0,0,65536\n"), "'65536' in column pressed");
}

TEST(our_comments_give_the_clock_and_mark_simulated_data)
{
#define COMMENTS "# mousebench: SIMULATED\n\"# mousebench: clock=program\",,\n# a\n# b\n# c\n# d\n# e\n"
	static const char *const marked[] = {
		COMMENTS "time_s,dx,dy\n",
		"time_s,dx,dy\n" COMMENTS,
		COMMENTS "E: 0.1 0 0 0\n",
		"# EVEMU 1.3\n# mousebench: SIMULATED clock=program\n",
		"# mousebench: SIMULATED clock=program (Demo)\n0\n" TABLE,
	};

	for (size_t i = 0; i < ARRAY_LEN(marked); i++) {
		struct outcome outcome = read_text(marked[i]);

		assert_int_equal(outcome.status, 0);
		assert_true(outcome.info.device.simulated);
		assert_int_equal(outcome.info.stamper, STAMPER_PROGRAM);
	}
	assert_int_equal(read_text("# mousebench: clock=unknown\nE: 0.1 0 0 0\n").info.stamper,
	                 STAMPER_UNKNOWN);

	struct recording_info info = assert_is_sample(
		"# mousebench: clock=kernel (not simulated (MousePlotter x))\n800\n" TABLE, "mousetester", 0);

	assert_false(info.device.simulated);
	assert_int_equal(info.stamper, STAMPER_KERNEL);
	assert_string_equal(info.device.name, "not simulated (MousePlotter x)");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scratch_test(mousetester_counts_y_upwards_on_its_own_clock),
		scratch_test(the_title_reads_as_locales_and_spreadsheets_write_it),
		scratch_test(old_logs_have_decimal_commas_between_commas),
		scratch_test(button_flags_become_edges),
		scratch_test(mouseplotter_counts_y_downwards_and_has_the_kernels_times),
		scratch_test(mouseplotter_on_windows_may_fall_back_on_its_own_clock),
		scratch_test(our_csv_has_wheels_buttons_and_marks),
		scratch_test(our_comments_give_the_clock_and_mark_simulated_data),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
